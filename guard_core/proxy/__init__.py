"""The API proxy. Only `server.py` and `upstream.py` need the extra; the rest takes and gives bytes."""
