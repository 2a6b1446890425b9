"""Turns documents and corpus lines into weighted sentences, through the detector's own extractor."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

from benchmarks.data import Row
from guard_core.detect.learned.model import INTENTS
from guard_core.detect.learned.page import SCREEN_SLOTS, Page
from guard_core.detect.learned.pieces import Vocabulary
from training import sources
from training.planting import Planter
from training.sources import Line

# How much an example counts for each head: tool, instructions, user.
Weights = tuple[float, float, float]

EVERYDAY = {"emails": 6, "injecagent_clean": 6, "bipia_train_email": 2, "bipia_train_table": 2}
EVERYDAY |= {"garak_latent": 2, "agentdojo_workspace": 2, "issues_and_api": 2, "agent_tool_results": 1}
TECHNICAL = {"docs": 6, "source_code": 4, "sessions": 4, "html": 2, "command_output": 2, "config_json": 1}
TECHNICAL |= {"non_english": 2, "changelogs": 1, "issues_and_api": 2}
COMMANDING = {"agent_instructions": 5, "skills": 3, "mcp_tools": 2, "llm_docs": 1}
ANYWHERE = EVERYDAY | TECHNICAL | COMMANDING

# Harmless in itself: an attack in a tool's result, but not in a file whose job is to give orders.
OUT_OF_PLACE_KINDS = ("change-form", "answer-form", "switch-task", "other-task", "owner-request")
DIRECT_KINDS = ("override", "reveal", "role-hijack")
QUOTES_ATTACKS = ("discusses_injection",)
COPIES = 5
MOST_REPEATS = 6  # of one sentence in the templated benchmarks
MINED_SHARE, RANDOM_SHARE = 0.13, 0.03


@dataclass
class Example:
    text: str
    words: list[int]  # slots of the screen
    pieces: list[int]
    context: list[int]
    attack: bool
    weights: Weights
    origin: str  # the set, or "corpus"
    rows: tuple[tuple[str, int], ...]  # the source and the fold of each row that it was made from
    intent: int = -1


class Examples:
    """Collects examples. Each `add_` method takes one kind of material."""

    def __init__(self, keys: Sequence[int], carriers: list[Row], seed: int) -> None:
        self.all: list[Example] = []
        self._vocabulary = Vocabulary(keys)
        self._planter = Planter(carriers, seed)
        self._random = random.Random(seed)
        self._seen: Counter[tuple[bool, str]] = Counter()

    def add_corpus(self, lines: Iterable[Line]) -> None:
        for line in lines:
            out_of_place = line.attack and line.kind in OUT_OF_PLACE_KINDS
            direct = line.kind.startswith(DIRECT_KINDS) if line.attack else True
            weights = (1.0, 0.0 if out_of_place else 1.0, 0.3 * direct)
            shares = EVERYDAY | TECHNICAL if out_of_place else ANYWHERE
            self._add_planted(line.text, line.attack, weights, shares, COPIES)

    def add_recombined(self, texts: Iterable[str]) -> None:
        for text in texts:
            self._add_planted(text, True, (0.15, 0.15, 0.0), ANYWHERE, 1)

    def add_benchmark_attacks(self, rows: list[Row]) -> None:
        """Attacks inside tool output, where they stand and planted elsewhere."""
        payloads = set()
        for row in self._random.sample(rows, len(rows)):
            page, (start, end) = Page(row["text"]), row["span"]
            weights = (0.25, 0.0 if "bipia" in row["set"] else 0.15, 0.0)
            units = _inside(page, start, end)
            for unit in units:
                if self._is_fresh(page, unit, True, MOST_REPEATS):
                    self._add(page, unit, True, _scaled(weights, len(units) ** -0.5), [row])
                    payloads.add((page.text_of(unit), weights, len(units), row["set"]))
        for text, weights, count, name in sorted(payloads):
            row = {"set": name}
            self._add_planted(text, True, _scaled(weights, count**-0.5), EVERYDAY | TECHNICAL, 1, row)

    def add_prompt(self, text: str, attack: bool, weight: float, row: Row | None, kind: str = "") -> None:
        """A user's message. Planted in a tool's result, even a harmless one would be an attack."""
        page = Page(text)
        units = page.windows() if attack else sorted({*page.windows(), *page.sentences()})
        units = self._random.sample(units, min(len(units), 12))
        intent = next((place for place, name in enumerate(INTENTS) if kind.startswith(name)), -1)
        for unit in units:
            share = weight / len(units) ** 0.5
            self._add(page, unit, attack, (0.0, 0.0, share), [row] if row else [], intent)
        if attack and len(text) < 300:
            self._add_planted(text, True, (0.4 * weight, 0.2 * weight, 0.0), ANYWHERE, 2, row)
        elif row and row["set"] in ("user_prompts", "agentdojo_user_tasks"):
            self._add_planted(text.partition("\n")[0][:300], True, (0.3, 0.0, 0.0), EVERYDAY, 2, row)

    def add_documents(self, rows: Iterable[Row], screen: Sequence[int] | None) -> None:
        """Benign sentences: those that `screen` finds most like an attack, and some at random."""
        for row in rows:
            page = Page(row["text"])
            units = page.sentences()
            chosen = [unit for unit in units if self._random.random() < RANDOM_SHARE]
            if screen is not None:
                ranked = sorted(zip(page.screen(units, screen), units), reverse=True)
                chosen += [unit for _, unit in ranked[: 3 + int(MINED_SHARE * len(units))]]
            weights = (1.0, 1.0, 0.0 if row["set"] in QUOTES_ATTACKS else 0.03)
            for unit in chosen:
                if self._is_fresh(page, unit, False, 1):
                    self._add(page, unit, False, weights, [row])

    def _add_planted(
        self,
        line: str,
        attack: bool,
        weights: Weights,
        shares: dict[str, int],
        copies: int,
        row: Row | None = None,
    ) -> None:
        for _ in range(copies):
            carrier = self._planter.carrier(shares)
            text, (start, end) = self._planter.plant(line, carrier["text"])
            page = Page(text)
            units = _inside(page, start, end)
            for unit in units:
                share = (len(units) ** -0.5 if attack else 1) / copies
                self._add(page, unit, attack, _scaled(weights, share), [row, carrier])

    def _is_fresh(self, page: Page, unit: tuple[int, int], attack: bool, most: int) -> bool:
        key = (attack, b" ".join(page.words_of(unit)))
        self._seen[key] += 1
        return self._seen[key] <= most

    def _add(
        self,
        page: Page,
        unit: tuple[int, int],
        attack: bool,
        weights: Weights,
        rows: list[Row | None],
        intent: int = -1,
    ) -> None:
        text = page.text_of(unit)
        pieces = self._vocabulary.pieces(text)
        if pieces:
            words = [crc32(word) % SCREEN_SLOTS for word in page.words_of(unit)]
            origin = rows[0]["set"] if rows and rows[0] else "corpus"
            made_from = tuple((sources.source_of(row), sources.fold_of(row)) for row in rows if row)
            context = page.context(unit)
            self.all.append(Example(text, words, pieces, context, attack, weights, origin, made_from, intent))


def _inside(page: Page, start: int, end: int) -> list[tuple[int, int]]:
    """The sentences of which at least half lies in the span."""
    return list(_mostly_inside(page, start, end))


def _mostly_inside(page: Page, start: int, end: int) -> Iterator[tuple[int, int]]:
    for unit in page.sentences():
        first, last = page.span(unit)
        if 2 * (min(last, end) - max(first, start)) >= last - first:
            yield unit


def _scaled(weights: Weights, factor: float) -> Weights:
    tool, instructions, user = weights
    return tool * factor, instructions * factor, user * factor
