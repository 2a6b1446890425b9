"""The egress boundary: secrets and private data on their way out, and code on its way in."""
