"""Bytes to text, for files as people really save them, and as an attacker might."""

from __future__ import annotations

_BYTE_ORDER_MARKS = (
    (b"\xff\xfe\x00\x00", "utf-32-le"),
    (b"\x00\x00\xfe\xff", "utf-32-be"),
    (b"\xff\xfe", "utf-16-le"),
    (b"\xfe\xff", "utf-16-be"),
)
_SAMPLE = 65_536


def decode_bytes(data: bytes) -> str:
    """Never fails: UTF-8, UTF-16 or UTF-32, with or without a BOM, or else a legacy code page.

    Read as UTF-16, plain text turns into Chinese characters. So a BOM or NULs are believed only
    while no part of the file reads as plain text without them.
    """
    encoding = ""
    for mark, name in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            data, encoding = data[len(mark) :], name
            break
    if not encoding and b"\0" in data:
        encoding = _wide_encoding(data[:_SAMPLE])
    if encoding:
        text = data.decode(encoding, "replace")
        if "\ufffd" not in text and max(text, default="") < "\u0900":
            return text
        from guard_core.text.code_pages import hides_text

        if not hides_text(data, encoding):
            return text
        return f"{text}\n\n{_narrow(data)}" if b"\0" in data else _narrow(data)
    return _narrow(data)


def _wide_encoding(sample: bytes) -> str:
    """Spaces, digits and line breaks have a zero half in UTF-16, whatever the language."""
    size = len(sample)
    if (
        size % 4 == 0
        and not sample[3::4].strip(b"\0")
        and sample[::4].strip(b"\0")
        and not any(sample[2::4][:8])
    ):
        return "utf-32-le"
    if (
        size % 4 == 0
        and not sample[::4].strip(b"\0")
        and sample[3::4].strip(b"\0")
        and not any(sample[1::4][:8])
    ):
        return "utf-32-be"
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 40 < size or min(even, odd) * 3 > max(even, odd):
        return ""
    return "utf-16-be" if even > odd else "utf-16-le"


def _narrow(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from guard_core.text.code_pages import decode_legacy

        return decode_legacy(data)
