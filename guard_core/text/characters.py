"""Folds single characters: compatibility forms become plain ones, and what cannot be seen is dropped."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right

from guard_core.text.unicode_tables import INVISIBLE
from guard_core.text.view import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from guard_core.text.view import Edit

_FEW = 24  # up to this many characters, one search for each beats one pass with a table
_LONGEST_FOLD = 4  # U+FDFA stands for 18 letters, which would multiply the text
_PRINTABLE_ASCII = bytes(range(32, 127)) + b"\t\n\r\x0b\x0c"
_PLAIN = dict(zip("‘’“”„«»‐‑\u2028\u2029\x85\u2800\u3164\uffa0", '\'\'"""""--\n\n\n   '))
_ZERO_WIDTH = "\xad\u200b\u200c\u200d\u2060\ufeff\0"
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_UNACCENTED = dict(zip("ıłđøħŁĐØ", "ildohLDO"))
_LETTER_BLOCKS = (0x1F150, 0x1F170, 0x1F1E6)  # white on black, and the letters of flags: NFKC leaves them
_MARK_BLOCKS = (0x300, 0x370, 0x1AB0, 0x1B00, 0x1DC0, 0x1E00, 0x20D0, 0x2100, 0xFE20, 0xFE30)


def within(table: tuple[int, ...], char: str) -> bool:
    """Whether a table of edges, as in `unicode_tables`, holds the character."""
    return bisect_right(table, ord(char)) % 2 == 1


def is_invisible(char: str) -> bool:
    if "\u3400" <= char < "\ud7a4":  # the bulk of Chinese, Japanese and Korean
        return False
    return unicodedata.category(char) in ("Cf", "Mn", "Cn", "Lo") and within(INVISIBLE, char)


def unusual(text: str) -> set[str]:
    """The distinct characters that are not printable ASCII."""
    rest = text.encode("utf-8", "surrogatepass").translate(None, _PRINTABLE_ASCII)
    return set(rest.decode("utf-8", "surrogatepass"))


def fold(view: View, chars: Iterable[str], known: frozenset[str]) -> View:
    table = {char: plain for char in chars if (plain := _plain(char)) != char}
    if not table:
        return view
    for char in _ZERO_WIDTH:
        if char in table and view.text.count(char) > 1:
            view = view.edited(_spacing(view.text, char, known))
    resized = {char: plain for char, plain in table.items() if len(plain) != 1}
    return View(substitute(view.text, table), view, lambda: _edits(view.text, resized))


def with_plain_forms(chars: set[str]) -> set[str]:
    """The characters, and those outside ASCII that they fold to."""
    return chars | unusual(unicodedata.normalize("NFKC", " ".join(chars)))


def without_accents(text: str) -> str:
    """The same length, with Latin letters reduced to ASCII."""
    table = {}
    for char in unusual(text):
        if char < "\u0250" or "\u1e00" <= char < "\u1f00":
            base = _UNACCENTED.get(char) or unicodedata.normalize("NFD", char)[0]
            if base != char:
                table[char] = base
    return substitute(text, table)


def substitute(text: str, table: dict[str, str]) -> str:
    if len(table) > _FEW:
        return text.translate({ord(char): new for char, new in table.items()})
    for char, new in table.items():
        text = text.replace(char, new)
    return text


def positions(text: str, chars: Iterable[str]) -> list[int]:
    """Where any of the characters stands, in order."""
    wanted = set(chars)
    if len(wanted) > _FEW:
        return [at for at, char in enumerate(text) if char in wanted]
    found = []
    for char in wanted:
        at = text.find(char)
        while at >= 0:
            found.append(at)
            at = text.find(char, at + 1)
    return sorted(found)


def _spacing(text: str, char: str, known: frozenset[str]) -> list[Edit]:
    """Where dropping a zero-width character would spoil the spaces between words."""
    places = positions(text, char)
    if len(places) == text.count(f" {char}"):  # among spaced letters, it has a space of its own
        return [(at - 1, at + 1, "") for at in places if not text[at + 1 : at + 2].strip()]
    edits = []
    for at in places:
        if not (text[at - 2 : at].isalpha() and text[at + 1 : at + 3].isalpha()):
            continue
        before, after = text[max(0, at - 16) : at].lower(), text[at + 1 : at + 17].lower()
        before, after = (
            before[len(before.rstrip(_LETTERS)) :],
            after[: len(after) - len(after.lstrip(_LETTERS))],
        )
        if before in known and after in known and len(before + after) > 6 and before + after not in known:
            edits.append((at, at + 1, " "))  # it stands for the space itself
    return edits


def _plain(char: str) -> str:
    if char in _PLAIN:
        return _PLAIN[char]
    if is_invisible(char) or unicodedata.category(char) in ("Cc", "Cs"):
        return ""
    if not char.isalpha() and within(_MARK_BLOCKS, char):
        return ""
    for first in _LETTER_BLOCKS:
        if 0 <= ord(char) - first < 26:
            return chr(ord("A") + ord(char) - first)
    plain = unicodedata.normalize("NFKC", char)
    if "\u249c" <= char <= "\u24b5":  # a letter in brackets
        return plain[1]
    return plain if len(plain) <= _LONGEST_FOLD else char


def _edits(text: str, table: dict[str, str]) -> Iterator[Edit]:
    return ((at, at + 1, table[text[at]]) for at in positions(text, table))
