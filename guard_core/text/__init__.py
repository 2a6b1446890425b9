"""Unicode, decoding and URLs."""
