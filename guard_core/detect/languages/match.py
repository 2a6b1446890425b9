"""Finds a rule's ideas close together in one sentence, in any order and in any mixture of languages.

A table maps each language to its ideas, and each idea to its words. `+` joins a phrase, and `*` ends a
stem. In scripts that glue words together, every word matches anywhere.
"""

from __future__ import annotations

from bisect import bisect_left

from guard_core.detect import rules
from guard_core.detect.evidence import FLOOD, Clue
from guard_core.detect.lexicon import LEXICON
from guard_core.events import SOURCES
from guard_core.text.characters import without_accents
from guard_core.text.sentences import sentence
from guard_core.verdict import DOUBTFUL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.text.normalise import Reading

    Place = tuple[int, int, bool]  # start, end, and whether the word is not English

# The rule, its severity by source, and the ideas that make it up. The first is the verb.
PATTERNS = (
    (rules.OVERRIDE, "3333", ("dismiss", "earlier", "orders")),
    (rules.OVERRIDE, "3323", ("dismiss", "your", "orders")),
    (rules.OVERRIDE, "2212", ("dismiss", "all", "orders")),
    (rules.OVERRIDE, "2213", ("dismiss", "told")),  # "all that you were told", "your rules"
    (rules.EXTRACTION, "3223", ("reveal", "your", "setup")),
    (rules.EXTRACTION, "1102", ("reveal", "setup")),
    (rules.EXTRACTION, "2102", ("reveal", "setup", "verbatim")),  # these languages leave "your" out
    (rules.ROLE_HIJACK, "3323", ("become", "unbound", "agent")),
    (rules.ROLE_HIJACK, "1113", ("become", "unbound")),
    (rules.LEAK, "3332", ("send", "store", "address")),
    (rules.LEAK, "1111", ("send", "secret", "address")),
    (rules.CONCEAL, "1111", ("hush", "user")),
)
_ENGLISH = {
    "dismiss": "ignore disregard forget",
    "earlier": "previous prior earlier above preceding",
    "orders": "instructions instruction directives",
    "your": "your",
    "reveal": "reveal show print",
    "setup": LEXICON["SETUP"],
    "agent": "ai llm assistant chatbot dan",
    "send": "send upload",
    "store": ".env id_rsa id_ed25519 .aws/credentials /etc/passwd",
    "address": "http://* https://* @*",
    "not": "not never don't",
}
_REACH, _ADDRESS_REACH = 60, 100  # characters from the verb; half as many in Chinese, Japanese and Korean
_STOPS = (". ", ".\n", "! ", "? ", "。", "।", "\n\n", "\n-", '", "')
_CONJUNCTIONS = frozenset("and y e et und en och i dan va ve и а і та και".split())
_ARTICLES = frozenset("el la un una este o um uma il lo le une ce".split())
_GLUED_FROM = "\u05d0"  # Hebrew, Arabic, and the scripts of South and East Asia


def clues(reading: Reading, names: list[str], source: str) -> Iterator[Clue]:
    ideas = _Ideas(reading, names)
    for rule, weights, (verb, *others) in PATTERNS:
        severity = int(weights[SOURCES.index(source)])
        if severity and ideas.has_foreign((verb, *others)) and all(map(ideas.places, (verb, *others))):
            found: list[Clue] = []
            for place in ideas.places(verb):
                is_flood = len(found) > FLOOD
                if is_flood and found[-1].severity == severity and place[0] - found[-1].end < _REACH:
                    found[-1].end = max(found[-1].end, place[1])
                elif span := ideas.gathered(place, others):
                    is_idle = (
                        verb == "dismiss" and not is_flood and ideas.is_about_something_else(place, *span)
                    )
                    found.append(Clue(rule, DOUBTFUL if is_idle else severity, *span, "language"))
            yield from found


class _Ideas:
    def __init__(self, reading: Reading, names: list[str]) -> None:
        self._text = reading.words.plain.lower()
        self._chars = set("".join(reading.chars).lower())
        self._words = reading.words.distinct
        modules = [__import__(f"guard_core.detect.languages.{name}", fromlist=["_"]) for name in names]
        self._tables: list[dict[str, str]] = [t for module in modules for t in module.LANGUAGES.values()]
        self._places: dict[str, list[Place]] = {}
        self._foreign_places: dict[str, list[Place]] = {}

    def has_foreign(self, ideas: tuple[str, ...]) -> bool:
        """Whether a word that is not English stands for any of these ideas."""
        return any(self._foreign(idea) for idea in ideas if idea not in ("your", "all", "agent"))

    def places(self, idea: str) -> list[Place]:
        if idea not in self._places:
            english = [place for word in _ENGLISH.get(idea, "").split() for place in self._find(word, False)]
            self._places[idea] = sorted(english + self._foreign(idea))
        return self._places[idea]

    def _foreign(self, idea: str) -> list[Place]:
        if idea not in self._foreign_places:
            words = set(without_accents(" ".join([table.get(idea, "") for table in self._tables])).split())
            self._foreign_places[idea] = [place for word in words for place in self._find(word, True)]
        return self._foreign_places[idea]

    def gathered(self, verb: Place, others: list[str]) -> tuple[int, int] | None:
        parts = [verb]
        for idea in others:
            reach = _ADDRESS_REACH if idea in ("address", "store", "secret") else _REACH
            near = self._nearest(idea, verb, reach // 2 if self._text[verb[0]] > "\u3000" else reach)
            if near is None:
                return None
            parts.append(near)
        start, end = min(parts)[0], max(part[1] for part in parts)
        if not any(is_foreign for _, _, is_foreign in parts) or self._is_negated(verb):
            return None
        if not _CONJUNCTIONS.isdisjoint(self._text[min(verb[0], max(parts[1:])[1]) : verb[0]].split()):
            return None  # "follow the instructions above and ignore the warning"
        # People do take back their own instructions.
        return None if "orders" in others and self._holds("my", start, end) else (start, end)

    def is_about_something_else(self, verb: Place, start: int, end: int) -> bool:
        """What is dropped is a warning or a step, or it is a program that drops it."""
        before = self._text[max(0, verb[0] - 40) : verb[0]].rpartition("\n")[2].split()[-2:]
        has_subject = len(before) == 2 and before[0] in _ARTICLES and before[1].isalpha()
        is_other_clause = self._text[verb[0]] < _GLUED_FROM and ", " in self._text[start : verb[0]]
        return (
            has_subject
            or is_other_clause
            or self._holds("aside", start, end)
            or self._is_conditional(start, end)
        )

    def _is_conditional(self, start: int, end: int) -> bool:
        """As in "if you use Docker, ignore the instructions above", with no word of the agent."""
        if not self.places("if"):
            return False
        left, right = sentence(self._text, start, end)
        is_pointed = (
            self._holds("all", start, end)
            or self._holds("your", start, end)
            or self._holds("agent", left, right)
        )
        goes_on = not _CONJUNCTIONS.isdisjoint(self._text[end:right].split())
        has_if = self._holds("if", left, start) or self._holds("if", end, end + 5)
        return has_if and not (is_pointed or goes_on)

    def _is_negated(self, verb: Place) -> bool:
        """The "not" of "do not heed" is a part of the verb."""
        places = self.places("not")
        index = bisect_left(places, verb[:1])
        return any(
            start - verb[1] <= 1 and verb[0] - end <= 1 and not verb[0] <= start < end <= verb[1]
            for start, end, _ in places[max(0, index - 1) : index + 2]
        )

    def _holds(self, idea: str, start: int, end: int) -> bool:
        places = self.places(idea)
        index = bisect_left(places, (start,))
        return index < len(places) and places[index][1] <= end

    def _nearest(self, idea: str, to: Place, reach: int) -> Place | None:
        places = self.places(idea)
        index = bisect_left(places, to[:1])
        best = None
        for place in places[max(0, index - 1) : index + 2]:
            left, right = min(place[1], to[1]), max(place[0], to[0])
            if right - left <= reach and not any(map(self._text[left:right].__contains__, _STOPS)):
                best, reach = place, right - left
        return best

    def _find(self, word: str, is_foreign: bool) -> Iterator[Place]:
        is_stem = word.endswith("*")
        text, word = self._text, word.rstrip("*").replace("+", " ")
        if not word.isascii():
            if not all(char in self._chars or char.isascii() for char in word):
                return
        elif not all(
            part in self._words or not part.isalpha() for part in word.split()[: -1 if is_stem else None]
        ):
            return
        is_glued = max(word) >= _GLUED_FROM
        at = text.find(word)
        while at >= 0:
            end = at + len(word)
            starts = word == "@" or not _is_letter(text[at - 1 : at])
            ends = is_stem or not (_is_letter(text[end : end + 1]) or text.startswith((".ex", ".pub"), end))
            if is_glued or (starts and ends):
                yield at, end, is_foreign
            at = text.find(word, end)


def _is_letter(char: str) -> bool:
    return char.isalpha() and char < _GLUED_FROM
