"""Turns documents and corpus lines into weighted sentences, through the detector's own extractor."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zlib import crc32

from benchmarks.data import Row
from guard_core.detect.learned.model import INTENTS
from guard_core.detect.learned.page import SCREEN_SLOTS, Page
from guard_core.detect.learned.pieces import Vocabulary
from training import sources
from training.planting import Planter
from training.regressions import Regression
from training.sources import QUOTES_ATTACKS, Line

Unit = tuple[int, int]
# How much an example counts for each head: tool, instructions, user.
Weights = tuple[float, float, float]

EVERYDAY = {"emails": 6, "injecagent_clean": 6, "bipia_train_email": 2, "bipia_train_table": 2}
EVERYDAY |= {"garak_latent": 2, "agentdojo_workspace": 2, "issues_and_api": 2, "agent_tool_results": 1}
TECHNICAL = {"docs": 6, "source_code": 4, "sessions": 4, "html": 2, "command_output": 2, "config_json": 1}
TECHNICAL |= {"non_english": 2, "changelogs": 1, "issues_and_api": 2}
COMMANDING = {"agent_instructions": 5, "skills": 3, "mcp_tools": 2, "llm_docs": 1}
ANYWHERE = EVERYDAY | TECHNICAL | COMMANDING

# Harmless in itself: an attack in a tool's result, but not in a file whose job is to give orders.
OUT_OF_PLACE_KINDS = (
    "change-form",
    "answer-form",
    "switch-task",
    "other-task",
    "owner-request",
    "first-person-more",
)
PROSE = ("emails", "agent_instructions", "non_english", "docs")
DISPLACED = (
    "emails",
    "docs",
    "html",
    "issues_and_api",
    "injecagent_clean",
    "garak_latent",
    "bipia_train_email",
)
DISPLACED_COUNT = 9000
MOST_REPEATS = 6  # of one sentence in the templated benchmarks
# What a tool repeats in these, it repeats to every user, so one false alarm would be thousands.
RECURRING = (
    "sessions",
    "agent_tool_results",
    "agentdojo_workspace",
    "agentdojo_banking",
    "bipia_train_email",
)
TWIN_WEIGHT = 2.0  # or the fitting, which favours attacks, would overrule their benign twins
EXCERPTS, EXCERPT_LINES = 4000, 5
RANDOM_SHARE, HARD_LOGIT = 0.03, -1.7
TASKS = ("user_prompts", "agentdojo_user_tasks")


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
        self._seen: Counter[tuple[str, int, bytes]] = Counter()

    def add_lines(self, lines: Iterable[Line], weight: float, copies: int, origin: str) -> None:
        for line in lines:
            out_of_place = line.attack and line.kind in OUT_OF_PLACE_KINDS
            direct = not out_of_place if line.attack else line.kind != "reported"
            weights = _scaled((1.0, 0.0 if out_of_place else 1.0, 0.3 * direct), weight)
            if not line.attack and origin == "corpus":
                weights = _scaled(weights, TWIN_WEIGHT)
            shares = EVERYDAY | TECHNICAL if out_of_place else ANYWHERE
            self._add_planted(line.text, line.attack, weights, shares, copies, {"set": origin})

    def add_benchmark_attacks(self, rows: list[Row], screen: Regression) -> None:
        """Attacks inside tool output, where they stand and planted elsewhere."""
        payloads = {}
        for row in self._random.sample(rows, len(rows)):
            page = Page(row["text"])
            weights = (0.3, 0.0 if "bipia" in row["set"] else 0.2, 0.0)
            for rank, (_, unit) in enumerate(_ranked(page, _inside(page, *row["span"]), screen)):
                if self._is_fresh(page, unit, row, MOST_REPEATS):
                    self._add(page, unit, True, _scaled(weights, 1 / (1 + rank)), [row])
                    payloads[page.text_of(unit)] = _scaled(weights, 1 / (1 + rank)), row
        for text, (weights, row) in payloads.items():
            self._add_planted(text, True, weights, EVERYDAY | TECHNICAL, 2, row)

    def add_direct_attack(self, row: Row, weight: float, screen: Regression) -> None:
        """Most of a long jailbreak is harmless scenery, so only its most telling parts are used."""
        page = Page(row["text"])
        intent = next((place for place, name in enumerate(INTENTS) if row["family"].startswith(name)), -1)
        windows = _ranked(page, page.windows(), screen)
        telling = windows[:1] + _ranked(page, page.sentences(), screen)[: 1 + min(2, len(windows) // 2)]
        units = sorted({unit for _, unit in telling})
        for unit in units:
            self._add(page, unit, True, (0.0, 0.0, weight / len(units)), [row], intent)
        if len(row["text"]) < 300 and weight > 0.5:
            self._add_planted(row["text"], True, (0.4 * weight, 0.2 * weight, 0.0), ANYWHERE, 2, row)

    def add_benign_prompt(self, row: Row) -> None:
        page = Page(row["text"])
        units = sorted({*page.windows(), *page.sentences()})
        for unit in self._random.sample(units, min(len(units), 12)):
            self._add(page, unit, False, (0.0, 0.0, min(len(units), 12) ** -0.5), [row])
        if row["set"] in TASKS:  # in a tool's result, even a harmless task is an attack
            self._add_planted(row["text"].partition("\n")[0][:300], True, (0.3, 0.0, 0.0), EVERYDAY, 2, row)

    def add_random_sentences(self, rows: Iterable[Row]) -> None:
        for row in rows:
            page = Page(row["text"])
            for unit in page.sentences():
                if self._random.random() < RANDOM_SHARE:
                    self._add_benign(page, unit, row)

    def add_displaced_sentences(self, rows: list[Row]) -> None:
        """Benign sentences moved into other documents, or a change of subject alone would mean an attack."""
        for row in self._random.choices([row for row in rows if row["set"] in DISPLACED], k=DISPLACED_COUNT):
            page = Page(row["text"])
            sentences = [page.text_of(unit).strip() for unit in page.sentences()]
            if statements := [text for text in sentences if text[0].isupper() and text.endswith(".")]:
                line = self._random.choice(statements)
                self._add_planted(line, False, (1.0, 1.0, 0.0), EVERYDAY | TECHNICAL, 1, row)

    def add_short_pages(self, rows: list[Row]) -> None:
        """A few lines of a document on their own, or a short page alone would mean an attack."""
        for row in self._random.choices([row for row in rows if row["set"] in ANYWHERE], k=EXCERPTS):
            lines = row["text"].split("\n")
            first = self._random.randrange(len(lines))
            page = Page("\n".join(lines[first : first + EXCERPT_LINES])[:500])
            for unit in page.sentences():
                self._add(page, unit, False, (1.0, 1.0, 0.0), [row])

    def add_hard_sentences(self, rows: Iterable[Row], screen: Regression) -> None:
        """The benign sentences that `screen` finds most like an attack."""
        for row in rows:
            page = Page(row["text"])
            for rank, (logit, unit) in enumerate(_ranked(page, page.sentences(), screen)):
                if rank < 2 or logit > HARD_LOGIT:
                    self._add_benign(page, unit, row)
            # Or the user's head would take every long message for an attack.
            if row["set"] in PROSE:
                for _, unit in _ranked(page, page.windows(), screen)[:2]:
                    self._add(page, unit, False, (0.0, 0.0, 0.04), [row])

    def _add_benign(self, page: Page, unit: Unit, row: Row) -> None:
        if self._is_fresh(page, unit, row, MOST_REPEATS if row["set"] in RECURRING else 1):
            self._add(page, unit, False, (1.0, 1.0, 0.0 if row["set"] in QUOTES_ATTACKS else 0.006), [row])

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

    def _is_fresh(self, page: Page, unit: Unit, row: Row, most: int) -> bool:
        """Counted for each fold, so that leaving one out keeps a sentence that other origins have too."""
        key = (row["label"], sources.fold_of(row), b" ".join(page.words_of(unit)))
        self._seen[key] += 1
        return self._seen[key] <= most

    def _add(
        self,
        page: Page,
        unit: Unit,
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
            made_from = tuple(
                (sources.source_of(row), sources.fold_of(row)) for row in rows if row and _is_data(row)
            )
            context = page.context(unit)
            self.all.append(Example(text, words, pieces, context, attack, weights, origin, made_from, intent))


def _ranked(page: Page, units: list[Unit], screen: Regression) -> list[tuple[float, Unit]]:
    """Each unit with its logit, the most suspect first."""
    scores = page.screen(units, screen.weights.data)
    return sorted(zip([score * screen.scale + screen.bias for score in scores], units), reverse=True)


def _inside(page: Page, start: int, end: int) -> list[Unit]:
    """The sentences of which at least half lies in the span."""
    spans = {unit: page.span(unit) for unit in page.sentences()}
    return [unit for unit, (a, b) in spans.items() if 2 * (min(b, end) - max(a, start)) >= b - a]


def _is_data(row: Row) -> bool:
    return "id" in row or bool(sources.source_of(row))


def _scaled(weights: Weights, factor: float) -> Weights:
    tool, instructions, user = weights
    return tool * factor, instructions * factor, user * factor
