"""A sentence as the second stage sees it: pieces of words, from one vocabulary for all languages.

Addresses and numbers become one piece for each kind, so that no particular one can be learned.
"""

from __future__ import annotations

from bisect import bisect_left
from itertools import chain
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

WORD_START = "▁"
LONGEST_PIECE = 16
MOST_PIECES = 160
PHRASE_SLOTS = 262_139  # a prime
URL, MAIL, NUMBER, IDENTIFIER = "http", "mailto", "0", "id"

_KEPT_MARKS = '?!:"`=({[<$|/_'
_MARKS = {code: " " for code in range(128) if not chr(code).isalnum()}
_MARKS.update({ord(mark): f" {mark} " for mark in _KEPT_MARKS})
_MARKS.update({ord(mark): ' " ' for mark in "“”„«»「」"})
_MARKS.update({ord(mark): " " for mark in "‘’，、：；（）—–…→•"})
_EDGES = "\"'`()[]{}<>.,;:!?*\\"
_LEADERS = " \t\"'#/*->+•0123456789.→"
_TOP_LEVEL_DOMAINS = (".com", ".net", ".org", ".io", ".example", ".test", ".dev", ".co", ".ai", ".invalid")


def key_of(piece: str) -> int:
    return crc32(piece.encode("utf-8", "replace"))


class Vocabulary:
    """A piece's number is the place of its key among the sorted `keys`."""

    __slots__ = ("_keys", "_known")

    def __init__(self, keys: Sequence[int]) -> None:
        self._keys = keys
        self._known: dict[str, list[int]] = {}

    def pieces(self, sentence: str) -> list[int]:
        known = self._known
        chunks = sentence.lstrip(_LEADERS).rstrip("\"' ").lower().split()
        for chunk in chunks:
            if chunk not in known:
                known[chunk] = [piece for word in words_in(chunk) for piece in self._split(word)]
        return list(chain.from_iterable(map(known.__getitem__, chunks)))[:MOST_PIECES]

    def _split(self, word: str) -> list[int]:
        """The longest known piece first. Characters that the vocabulary lacks are dropped."""
        keys, rest, found = self._keys, WORD_START + word, []
        last = len(keys) - 1
        longest = 5 if word[0] >= "\u3000" else LONGEST_PIECE
        while rest:
            for length in range(min(longest, len(rest)), 0, -1):
                key = key_of(rest[:length])
                place = bisect_left(keys, key, 0, last)
                if keys[place] == key:
                    found.append(place)
                    break
            rest = rest[length:]
        return found


def words_in(chunk: str) -> list[str]:
    """The words and telling marks in lower-case text that has no space in it."""
    if chunk.isalpha():
        return [chunk]
    if not chunk.isascii() and ("@" in chunk or "/" in chunk):
        address = "".join(char if char.isascii() else " " for char in chunk).split()
        rest = "".join(" " if char.isascii() else char for char in chunk).translate(_MARKS).split()
        return rest + [word for part in address for word in words_in(part)]
    bare = chunk.strip(_EDGES)
    if "://" in bare or bare.startswith("www."):
        return [URL]
    if "." in bare.partition("@")[2] and bare[0] != "@":
        return [MAIL]
    if bare.partition("/")[0].endswith(_TOP_LEVEL_DOMAINS):
        return [URL]
    return [_kind_of(word) for word in chunk.translate(_MARKS).split()]


def _kind_of(word: str) -> str:
    if not word.isascii():
        return word
    if len(word) > 24 or (len(word) > 7 and not word.isalpha()):
        return IDENTIFIER
    return NUMBER if word.isdigit() else word


def phrases(pieces: list[int]) -> set[int]:
    """The slots of each piece, of each pair, of each pair with one piece between, and of the opening."""
    slots = set(pieces)
    slots.update([(a * 92_821 + b * 31 + 7) % PHRASE_SLOTS for a, b in zip([-1, *pieces], pieces)])
    slots.update([(a * 48_271 + b * 613 + 11) % PHRASE_SLOTS for a, b in zip(pieces, pieces[2:])])
    return slots
