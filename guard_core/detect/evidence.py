"""What the detectors notice in one reading of a text, before it is weighed."""

from __future__ import annotations

from guard_core.detect.lexicon import LEXICON
from guard_core.detect.matcher import Matcher
from guard_core.detect.rules import RULES, VOCABULARY
from guard_core.events import SOURCES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.detect.rules import Rule
    from guard_core.text.normalise import Reading

FLOOD = 500  # more clues than this in one reading are no longer judged one by one


class Clue:
    """A span of a reading. `kind` says who noticed it: words, mark, language or learned; or flood."""

    __slots__ = ("end", "kind", "rule", "severity", "start")

    def __init__(self, rule: Rule, severity: int, start: int, end: int, kind: str) -> None:
        self.rule = rule
        self.severity = severity
        self.start = start
        self.end = end
        self.kind = kind


def rule_clues(reading: Reading, source: str) -> Iterator[Clue]:
    column = SOURCES.index(source)
    words = reading.words
    matcher = Matcher(words, LEXICON, VOCABULARY)
    for rule in RULES:
        for pattern in rule.patterns:
            if pattern[column] != "0":
                steps, *conditions = pattern[len(SOURCES) :].split(" ?")
                for first, last in matcher.find(steps):
                    start, end = words.span(first, last)
                    if _passes(conditions, reading.view.text, start, end):
                        yield Clue(rule, int(pattern[column]), start, end, "words")
        for marks in rule.marks:
            for mark in marks.encode().split()[1:]:
                at = words.lowered.find(mark)
                while at >= 0:
                    yield Clue(rule, int(marks[column]), at, at + len(mark), "mark")
                    at = words.lowered.find(mark, at + len(mark))


def _passes(conditions: list[str], text: str, start: int, end: int) -> bool:
    if not conditions:
        return True
    from guard_core.detect.conditions import CONDITIONS

    return all(CONDITIONS[name](text, start, end) for name in conditions)
