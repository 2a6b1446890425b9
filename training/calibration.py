"""Sets the three levels from the scores of benign text that the model was not trained on."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from benchmarks.data import Row
from guard_core.detect.learned.cascade import NO_SCORE, Cascade
from guard_core.detect.learned.model import HEADS, Model
from guard_core.detect.learned.page import Page
from training.sources import QUOTES_ATTACKS

INSTRUCTION_SETS = ("agent_instructions", "skills", "mcp_tools")
# The share of benign text that may reach doubtful, likely and certain, as a mean over sets. These are
# below the project's budgets, which the rules draw on too, and which must hold for unseen text.
BUDGETS = {
    "tool": (0.17, 0.003, 0.0004),
    "instructions": (0.15, 0.003, 0.0005),
    "user": (0.10, 0.012, 0.003),
}
SMALLEST_SET = 100  # a smaller set counts as if it had this many rows, or one row would set a level
LEAST_STEP = 0.5  # between two levels


class Scored(NamedTuple):
    head: str
    set: str
    score: float


def highest_score(model: Model, text: str, head: str) -> float:
    cascade = Cascade(model, Page(text), HEADS.index(head))
    cascade.run(math.inf)
    return max(cascade.scores.values(), default=NO_SCORE)


def score_benign(model: Model, rows: Iterable[Row]) -> list[Scored]:
    return [
        Scored(head, row["set"], highest_score(model, row["text"], head))
        for row in rows
        if row["label"] == "benign"
        for head in _heads_for(row)
    ]


def _heads_for(row: Row) -> list[str]:
    heads = ["instructions"] if row["set"] in INSTRUCTION_SETS else []
    if row["set"] not in (*QUOTES_ATTACKS, "skills", "mcp_tools"):
        heads.append(row["channel"])
    return heads


def thresholds(scored: list[Scored]) -> np.ndarray:
    """A row for each head, and a column for each level."""
    table = np.array([_levels([row for row in scored if row.head == head], BUDGETS[head]) for head in HEADS])
    for level in (1, 2):
        table[:, level] = np.maximum(table[:, level], table[:, level - 1] + LEAST_STEP)
    return table


def _levels(scored: list[Scored], budgets: tuple[float, ...]) -> list[float]:
    sizes = Counter(row.set for row in scored)
    ranked = sorted(scored, key=lambda row: -row.score)
    shares = np.cumsum([1 / max(sizes[row.set], SMALLEST_SET) for row in ranked])
    return list(np.interp(budgets, shares / shares[-1], [row.score for row in ranked]))
