"""Chooses what the neural classifier reads. It is too slow to read every result whole."""

from __future__ import annotations

import heapq
from collections.abc import Iterator

from guard_core.detect import learned
from guard_core.detect.learned import PAGE_SIZE
from guard_core.detect.learned.page import Page

Span = tuple[int, int]

SUSPECTS = 3
CHARACTERS_PER_SUSPECT = 4000  # a longer text gets more of them


def suspects(text: str) -> list[Span]:
    """The sentences that the built-in screen ranks highest, in that order."""
    ranked: list[tuple[float, Span]] = []
    for offset in range(0, len(text), PAGE_SIZE):
        ranked += _ranked(text[offset : offset + PAGE_SIZE], offset)
    return [span for _, span in sorted(ranked, reverse=True)]


def _ranked(text: str, offset: int) -> Iterator[tuple[float, Span]]:
    model = learned._model or learned._use_weights(learned.SHIPPED_WEIGHTS)
    page = Page(text)
    units = page.sentences()
    screened = zip(page.screen(units, model.screen), units)
    for score, unit in heapq.nlargest(SUSPECTS + len(text) // CHARACTERS_PER_SUSPECT, screened):
        start, end = page.span(unit)
        yield score, (offset + start, offset + end)
