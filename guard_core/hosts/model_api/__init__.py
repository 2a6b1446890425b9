"""What the providers' APIs have in common. `hosts/anthropic.py` and `hosts/openai_*.py` fill it in."""
