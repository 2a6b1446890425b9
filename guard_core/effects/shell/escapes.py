"""Backslash escapes, as in `$'..'`, `printf`, `echo -e` and the strings of most languages."""

from __future__ import annotations

_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", "e": "\x1b"}
_HEX_WIDTHS = {"x": 2, "u": 4, "U": 8}
_HEX, _OCTAL = "0123456789abcdefABCDEF", "01234567"


def unescape(text: str) -> str:
    pieces, at = [], 0
    while 0 <= (mark := text.find("\\", at)) < len(text) - 1:
        pieces.append(text[at:mark])
        char, at = text[mark + 1], mark + 2
        if char in _OCTAL:
            digits = _leading(text[mark + 1 : mark + (5 if char == "0" else 4)], _OCTAL)
            digits = digits[:3] if len(digits) == 4 and digits[1] > "1" else digits  # echo writes \0nnn
            pieces.append(chr(int(digits, 8) & 0xFF))
            at = mark + 1 + len(digits)
        elif char in _HEX_WIDTHS and (digits := _leading(text[at : at + _HEX_WIDTHS[char]], _HEX)):
            code = int(digits, 16)
            pieces.append(chr(code) if code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd")
            at += len(digits)
        else:
            pieces.append(_LETTERS.get(char) or (char if char in "\\'\"`/" else "\\" + char))
    return "".join(pieces) + text[at:]


def _leading(text: str, digits: str) -> str:
    return text[: len(text) - len(text.lstrip(digits))]
