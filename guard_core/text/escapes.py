"""Undoes escapes where they stand: backslashes, percent signs, HTML entities and terminal sequences."""

from __future__ import annotations

from binascii import unhexlify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator

    from guard_core.text.view import Edit

    Decoded = tuple[int, str] | None  # where the escape ends, and what it stands for

_HEX = "0123456789abcdefABCDEF"
_DIGITS = "0123456789"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_SIMPLE = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "'": "'", "/": "/", " ": " "}
_WIDTHS = {"u": 4, "U": 8}
_ENTITIES = {
    "amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": " ", "shy": "\xad",
    "zwj": "\u200d", "zwnj": "\u200c", "ZeroWidthSpace": "\u200b", "NoBreak": "\u2060", "ensp": " ",
    "emsp": " ", "thinsp": " ", "lsquo": "'", "rsquo": "'", "ldquo": '"', "rdquo": '"', "Tab": "\t",
    "NewLine": "\n", "period": ".", "comma": ",", "colon": ":", "sol": "/", "commat": "@", "vert": "|",
    "lowbar": "_", "szlig": "ß",
}  # fmt: skip
_ACCENTS = ("acute", "grave", "circ", "tilde", "uml", "cedil", "ring", "caron", "opf", "scr", "fr")
_LONGEST_ENTITY = 24
_LONGEST_RUN = 4096


def escapes(text: str, vocabulary: Container[str]) -> list[Edit]:
    found = [*_each(text, "%", _percent), *_each(text, "&", _entity)]
    for start, end, new in _each(text, "\\", _backslash):
        # In "\reveal" the backslash stands before a word, and in "\rreveal" it starts an escape.
        if (
            new in "\n\r\t"
            and _word_at(text, end - 1) in vocabulary
            and _word_at(text, end) not in vocabulary
        ):
            continue
        found.append((start, end, new))
    return sorted(found)


def terminal_sequences(text: str) -> list[Edit]:
    return list(_each(text, "\x1b[", _control_sequence))


def _each(text: str, mark: str, decode: Callable[[str, int], Decoded]) -> Iterator[Edit]:
    at = text.find(mark)
    while at >= 0:
        end, new = decode(text, at) or (0, "")
        if end:
            yield at, end, new
        elif text.startswith(mark * 2, at):  # only the last of a run can start an escape
            end = at + max(1, _run_length(text, at, mark[0], _LONGEST_RUN) - 1)
        at = text.find(mark, end or at + 1)


def _run_length(text: str, at: int, chars: str, most: int) -> int:
    ahead = text[at : at + most]
    return len(ahead) - len(ahead.lstrip(chars))


def _word_at(text: str, at: int) -> str:
    return text[at : at + _run_length(text, at, _LETTERS, 16)] or "?"


def _is_hex(digits: str, width: int) -> bool:
    return len(digits) == width and not digits.strip(_HEX)


def _character(code: int) -> str:
    return chr(code) if code < 0x110000 else "\ufffd"


def _percent(text: str, at: int) -> Decoded:
    if text.startswith("%u", at) and _is_hex(text[at + 2 : at + 6], 4):
        return at + 6, chr(int(text[at + 2 : at + 6], 16))
    return _utf8_character(text, at, "%")


def _utf8_character(text: str, at: int, prefix: str) -> Decoded:
    """One character, from as many escaped bytes as it takes."""
    step = len(prefix) + 2
    digits = text[at + step - 2 : at + step]
    if not _is_hex(digits, 2):
        return None
    first = int(digits, 16)
    if first < 0x80:
        return at + step, chr(first)
    end = at + step * (2 if first < 0xE0 else 3 if first < 0xF0 else 4)
    try:
        return end, unhexlify("".join(text[at:end].split(prefix))).decode("utf-8")
    except ValueError:
        return None


def _entity(text: str, at: int) -> Decoded:
    if text.startswith("&#", at):
        is_hex = text[at + 2 : at + 3] in ("x", "X")
        start = at + 2 + is_hex
        end = start + _run_length(text, start, _HEX if is_hex else _DIGITS, _LONGEST_ENTITY)
        if end == start:
            return None
        return end + text.startswith(";", end), _character(int(text[start:end], 16 if is_hex else 10))
    end = text.find(";", at, at + _LONGEST_ENTITY)
    name = text[at + 1 : max(at, end)]
    if name in _ENTITIES:
        return end + 1, _ENTITIES[name]
    return (end + 1, name[0]) if name[1:] in _ACCENTS and name[0].isalpha() else None


def _backslash(text: str, at: int) -> Decoded:
    """A run of backslashes counts as one, so JSON inside JSON inside JSON costs one step."""
    start = at + _run_length(text, at, "\\", 16)
    kind = text[start : start + 1]
    if kind in _SIMPLE:
        return start + 1, _SIMPLE[kind]
    if kind == "\n":  # a folded line of YAML or of a shell
        return start + 1 + _run_length(text, start + 1, " ", 40), ""
    if kind == "x":
        digits = text[start + 1 : start + 3]
        whole = _utf8_character(text, at, text[at : start + 1])
        return whole or ((start + 3, chr(int(digits, 16))) if _is_hex(digits, 2) else None)
    if kind in _WIDTHS:
        return _code_point(text, at, start + 1, _WIDTHS[kind])
    digits = text[start : start + 3]
    return (start + 3, chr(int(digits, 8))) if len(digits) == 3 and not digits.strip("01234567") else None


def _code_point(text: str, at: int, start: int, width: int) -> Decoded:
    if text.startswith("{", start):
        width = _run_length(text, start + 1, _HEX, 6)
        is_closed = width and text.startswith("}", start + 1 + width)
        return (
            (start + width + 2, _character(int(text[start + 1 : start + 1 + width], 16)))
            if is_closed
            else None
        )
    end = start + width
    if not _is_hex(text[start:end], width):
        return None
    code = int(text[start:end], 16)
    low = text[end + start - at : end + end - at]
    if 0xD800 <= code < 0xDC00 and text.startswith(text[at:start], end) and _is_hex(low, 4):
        return end + end - at, chr(0x10000 + (code & 0x3FF) * 0x400 + (int(low, 16) & 0x3FF))
    return end, _character(code)


def _control_sequence(text: str, at: int) -> Decoded:
    end = at + 2 + _run_length(text, at + 2, _DIGITS + ";:?", 64)
    return (end + 1, "") if text[end : end + 1].isalpha() else None
