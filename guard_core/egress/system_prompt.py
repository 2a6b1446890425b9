"""Recognises a long verbatim leak of the system prompt, from fingerprints of its runs of words."""

from __future__ import annotations

from guard_core.session import Fact
from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context

RUN = 8
STRIDE = 4
SHORTEST_LEAK = 40  # words; an agent may well repeat one of its rules
REMOVED = "(system prompt removed by Airlock)"
_DIGITS = 8


def remember_system_prompt(context: Context) -> Iterator[Fact]:
    prompt = context.event.system_prompt
    key = context.fingerprint(prompt)
    if not context.session.has("system-prompt", key):
        words = [word for word, _, _ in _words(prompt)]
        marks = {_mark(words, index, context) for index in range(0, len(words) - RUN + 1, STRIDE)}
        # A prompt that holds the time differs on every turn, but only a little.
        yield Fact("system-prompt", key, " ".join(sorted(marks - _known(context))))


def find_leaks(context: Context) -> Iterator[Finding]:
    known = _known(context)
    located = _words(context.event.text)
    words = [word for word, _, _ in located]
    stretches: list[list[int]] = []
    for index in range(len(words) - RUN + 1):
        if _mark(words, index, context) in known:
            if stretches and index <= stretches[-1][1] + RUN:
                stretches[-1][1] = index + RUN
            else:
                stretches.append([index, index + RUN])
    for first, last in stretches:
        if last - first >= SHORTEST_LEAK:
            start, end = located[first][1], located[last - 1][2]
            message = "It repeated a long part of the system prompt."
            yield Finding("egress.system-prompt", LIKELY, message, start=start, end=end, replacement=REMOVED)


def _known(context: Context) -> set[str]:
    return {mark for fact in context.session.facts("system-prompt") for mark in fact.data.split()}


def _mark(words: list[str], index: int, context: Context) -> str:
    return context.fingerprint(" ".join(words[index : index + RUN]))[:_DIGITS]


def _words(text: str) -> list[tuple[str, int, int]]:
    """Words with their spans, less case and markup. In scripts without spaces, each character is one."""
    import re

    words = re.finditer(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text)
    return [(word[0].lower(), word.start(), word.end()) for word in words]
