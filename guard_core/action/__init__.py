"""The action boundary: who chose this call, how far the session is trusted, and what the tool may do."""
