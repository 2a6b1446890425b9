"""Short names for content. `hashlib` would load OpenSSL into every hook."""

from __future__ import annotations

try:
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def digest(content: str | bytes, key: bytes = b"") -> str:
    """32 hex digits. With a key, the content cannot be guessed from them."""
    data = content.encode("utf-8", "surrogatepass") if isinstance(content, str) else content
    return blake2b(data, digest_size=16, key=key).hexdigest()
