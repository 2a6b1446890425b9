"""Hostile text, made safe to show to a person."""

from __future__ import annotations

_JOINERS = "\u200c\u200d"  # part of Persian, Indic scripts and emoji


def printable(text: str, limit: int | None = None, *, keep_lines: bool = False) -> str:
    """Spell out control and invisible characters, so that the text cannot drive or fool a terminal."""
    if not keep_lines:
        text = " ".join(text.split())
    if limit is not None and len(text) > limit:
        text = text[:limit] + "..."
    if text.isprintable():
        return text
    return "".join([_spell(char) for char in text.replace("\r\n", "\n")])


def _spell(char: str) -> str:
    if char.isprintable() or char in "\n\t" or char in _JOINERS:
        return char
    return f"<U+{ord(char):04X}>"
