"""Base64 as it is met in the wild: in either alphabet, with any padding, and perhaps cut short."""

from __future__ import annotations

from binascii import a2b_base64

_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_"
_OTHERS = bytes(range(256)).translate(None, _ALPHABET)


def base64_bytes(run: bytes) -> bytes:
    """What `run` decodes to. Characters outside the alphabets are skipped."""
    run = run.translate(_FROM_URL_SAFE, _OTHERS)
    return a2b_base64(run[: len(run) - (len(run) % 4 == 1)] + b"==")
