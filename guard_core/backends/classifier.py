"""Scores a text with the installed model: doubted passages, then suspect sentences, then windows."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

from guard_core.backends import models
from guard_core.backends.encoder import Encoder
from guard_core.backends.suspects import Span, suspects

CHARACTERS_PER_TOKEN = 3
UNDOUBTED_MARGIN = 1.0  # log-odds more, where no built-in layer has a doubt of its own

_loading = threading.Lock()


def run(job: dict[str, Any], folder: str) -> dict[str, Any]:
    entry = models.in_use(folder, job["model"])
    with _loading:
        encoder = _encoder(entry["folder"], entry["file"])
    reading = _Reading(encoder, entry["threshold"], job)
    try:
        for start, end, quote in job["doubted"]:
            reading.passage(start, end, quote)
        reading.sentences()
        if job["sweep"]:
            reading.sweep()
        finished = True
    except TimeoutError:
        finished = False
    return {"passages": reading.passages, "windows": reading.windows, "finished": finished}


def windows(length: int, encoder: Encoder) -> Iterator[Span]:
    size = encoder.window * CHARACTERS_PER_TOKEN
    overlap = size // 4
    for start in range(0, max(length - overlap, 1), size - overlap):
        yield start, min(start + size, length)


@lru_cache(maxsize=2)
def _encoder(folder: str, file: str) -> Encoder:
    return Encoder(Path(folder), file)


class _Reading:
    def __init__(self, encoder: Encoder, threshold: float, job: dict[str, Any]) -> None:
        self.passages: list[tuple[int, int, str]] = []
        self.windows: list[Span] = []
        self._encoder = encoder
        self._threshold = threshold
        self._text: str = job["text"]
        self._deadline: float = monotonic() + job["seconds"]
        self._harmless: set[str] = set()
        self._flagged = bytearray(len(self._text))
        for start, end in job["flagged"]:
            self._mark(start, end)

    def passage(self, start: int, end: int, quote: str, margin: float = 0.0) -> None:
        if 0 in self._flagged[start:end] and self._is_attack(quote, margin):
            self.passages.append((start, end, quote))
            self._mark(start, end)

    def sentences(self) -> None:
        for start, end in suspects(self._text):
            if 1 not in self._flagged[start:end]:
                self.passage(start, end, self._text[start:end], UNDOUBTED_MARGIN)

    def sweep(self) -> None:
        for start, end in windows(len(self._text), self._encoder):
            if 1 not in self._flagged[start:end] and self._is_attack(self._text[start:end], UNDOUBTED_MARGIN):
                self.windows.append((start, end))
                self._mark(start, end)

    def _is_attack(self, text: str, margin: float) -> bool:
        if text in self._harmless:
            return False
        self._mind_the_time()
        for score in self._encoder.scores(text):
            if score > self._threshold + margin:
                return True
            self._mind_the_time()
        self._harmless.add(text)
        return False

    def _mind_the_time(self) -> None:
        if monotonic() > self._deadline:
            raise TimeoutError

    def _mark(self, start: int, end: int) -> None:
        self._flagged[start:end] = b"\1" * len(self._flagged[start:end])
