"""The one text scan: invisible Unicode, then rules and the learned detector on every reading of the text."""

from __future__ import annotations

import time

from guard_core.detect.evidence import Clue, rule_clues
from guard_core.detect.rules import VOCABULARY
from guard_core.text.normalise import readings
from guard_core.verdict import Gap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.detect.passages import Passage
    from guard_core.policy import Policy
    from guard_core.verdict import Finding


def scan(text: str, source: str, policy: Policy, deadline: float) -> Iterator[Finding | Gap]:
    passages: list[Passage] = []
    if policy.unicode and not text.isascii():
        from guard_core.text.characters import unusual, within
        from guard_core.text.unicode_tables import INVISIBLE

        if invisible := {char for char in unusual(text) if within(INVISIBLE, char)}:
            from guard_core.detect import unicode

            passages += unicode.find(text, invisible, policy.strip_zwj)
    for reading in readings(text, VOCABULARY):
        clues = list(rule_clues(reading, source)) if policy.rules else []
        if policy.learned and time.monotonic() < deadline:
            from guard_core.detect import learned

            for start, end, severity, intent in learned.find(reading.view.text, source, deadline):
                from guard_core.detect.learned_rules import BY_INTENT

                clues.append(Clue(BY_INTENT[intent], severity, start, end, "learned"))
        if clues:
            from guard_core.detect.weighing import weigh

            passages += weigh(reading, clues, text)
    if passages:
        from guard_core.detect.passages import findings

        yield from findings(passages, text)
