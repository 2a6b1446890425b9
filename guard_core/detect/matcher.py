"""Finds sequences of words, in time that no text can make worse than linear.

A set of places in the text is one integer, with a bit for each word. A step of a pattern is then a few
shifts over the whole text at once, and nothing backtracks.

A pattern is a line of steps. `~3` skips up to three words within the sentence. Any other step lists
choices, parted by `|`: a word, a phrase such as `from+now+on`, or the NAME of a list in the lexicon.
"""

from __future__ import annotations

from guard_core.text.words import STOP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from guard_core.text.words import Words

_RARE = 40
_KEY_WORDS = {"ie": "ignore", "dd": "disregard", "ps": "previous", "is": "instructions"}  # by their ends


class Matcher:
    __slots__ = ("_items", "_lexicon", "_masks", "_places", "_size", "_steps")

    def __init__(self, words: Words, lexicon: Mapping[str, str], vocabulary: frozenset[str]) -> None:
        places: dict[str, list[int]] = {word: [] for word in words.distinct & vocabulary}
        places[STOP] = []
        for wrong, right in _misspellings(words.distinct):
            places.setdefault(wrong, places.setdefault(right, []))
        for index, word in enumerate(words.items):
            if word in places:
                places[word].append(index)
        self._items = words.items
        self._places = places
        self._lexicon = lexicon
        self._size = len(words.items) // 8 + 1
        self._masks: dict[str, int] = {}
        self._steps: dict[str, dict[int, int]] = {}

    def find(self, pattern: str) -> Iterator[tuple[int, int]]:
        """The first and the last word of each match."""
        steps = pattern.split()
        ends = self._walk(steps, -1, forward=True)
        if not ends:
            return
        starts = self._walk(steps[::-1], ends, forward=False)
        shortest = sum(min(self._choices(step)) for step in steps if step[0] != "~")
        end_bits = bin(ends)[:1:-1]
        for first in _set_bits(starts):
            yield first, end_bits.find("1", first + shortest) - 1

    def _walk(self, steps: list[str], places: int, forward: bool) -> int:
        for step in steps:
            if step[0] == "~":
                passable = ~self._mask(STOP)
                for _ in range(int(step[1:])):
                    places |= (places & passable) << 1 if forward else (places >> 1) & passable
                continue
            reached = 0
            for length, starts in self._choices(step).items():
                reached |= (places & starts) << length if forward else (places >> length) & starts
            if not reached:
                return 0
            places = reached
        return places

    def _choices(self, step: str) -> dict[int, int]:
        """Where a choice of this step starts, by its length in words."""
        found = self._steps.get(step)
        if found is not None:
            return found
        found = self._steps[step] = {}
        places = self._places
        singles: list[int] = []
        for choice in self._lexicon[step].split() if step in self._lexicon else step.split("|"):
            if choice in places:
                singles += places[choice]
            elif "+" in choice:
                phrase = choice.split("+")
                if phrase[-1] in places and phrase[0] in places and (starts := self._phrase(phrase)):
                    found[len(phrase)] = found.get(len(phrase), 0) | starts
            elif choice in self._lexicon:
                for length, starts in self._choices(choice).items():
                    found[length] = found.get(length, 0) | starts
        if singles:
            found[1] = found.get(1, 0) | self._bits(singles)
        return found

    def _phrase(self, phrase: list[str]) -> int:
        """Most phrases hold a rare word, and looking at its few places beats building each word's mask."""
        lists = [self._places.get(word, []) for word in phrase]
        rarest = min(lists, key=len)
        if len(rarest) <= _RARE:
            offset = lists.index(rarest)
            starts = [
                at - offset for at in rarest if self._items[at - offset : at - offset + len(phrase)] == phrase
            ]
            return self._bits(starts) if starts else 0
        found = -1
        for offset, word in enumerate(phrase):
            found &= self._mask(word) >> offset
        return found

    def _mask(self, word: str) -> int:
        mask = self._masks.get(word)
        if mask is None:
            mask = self._masks[word] = self._bits(self._places.get(word, []))
        return mask

    def _bits(self, places: list[int]) -> int:
        bits = bytearray(self._size)
        for index in places:
            bits[index >> 3] |= 1 << (index & 7)
        return int.from_bytes(bits, "little")


def _misspellings(words: set[str]) -> Iterator[tuple[str, str]]:
    """A model reads through one wrong letter, or shuffled ones."""
    for word in [word for word in words if word[0] in "dip" and word[-1] in "des" and len(word) > 5]:
        key = _KEY_WORDS.get(word[0] + word[-1], word)
        if word != key and -2 < len(word) - len(key) < 2 and _is_slip(word, key):
            yield word, key


def _is_slip(word: str, key: str) -> bool:
    if len(word) == len(key):
        return sorted(word) == sorted(key) or sum(map(str.__ne__, word, key)) == 1
    longer, shorter = (word, key) if len(word) > len(key) else (key, word)
    return any(longer[:at] + longer[at + 1 :] == shorter for at in range(len(longer)))


def _set_bits(number: int) -> Iterator[int]:
    bits = bin(number)[:1:-1]
    at = bits.find("1")
    while at >= 0:
        yield at
        at = bits.find("1", at + 1)
