"""The linear models: the screen on words, each head's regression on phrases, and the one for intents."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from guard_core.detect.learned.model import INTENT_SLOTS
from training.sources import QUOTES_ATTACKS

if TYPE_CHECKING:
    from training.dataset import Dataset

SCREEN_C, PHRASES_C = 1.0, (6.0, 6.0, 20.0)
INTENTS_C = 10.0
SCREEN_ATTACK_WEIGHT, PHRASES_ATTACK_WEIGHT = 12.0, (6.0, 6.0, 1.5)


@dataclass
class Regression:
    weights: np.ndarray  # int8
    scale: float
    bias: float

    def logits(self, matrix) -> np.ndarray:
        return matrix @ self.weights * self.scale + self.bias


def fit_screen(dataset: Dataset) -> Regression:
    return _fit(dataset, dataset.words, 0, SCREEN_C, SCREEN_ATTACK_WEIGHT)


def fit_phrases(dataset: Dataset, head: int) -> Regression:
    return _fit(dataset, dataset.phrases, head, PHRASES_C[head], PHRASES_ATTACK_WEIGHT[head])


def fit_intents(dataset: Dataset) -> np.ndarray:
    """A row of int8 weights for each intent."""
    named = dataset.intent >= 0
    phrases = dataset.phrases[named].tocoo()
    shape = (phrases.shape[0], INTENT_SLOTS)
    folded = sparse.csr_matrix((phrases.data, (phrases.row, phrases.col % INTENT_SLOTS)), shape)
    model = LogisticRegression(C=INTENTS_C, fit_intercept=False, class_weight="balanced", max_iter=500)
    weights = model.fit(folded, dataset.intent[named]).coef_
    return np.rint(weights / np.abs(weights).max() * 127).astype(np.int8)


def _fit(dataset: Dataset, matrix, head: int, freedom: float, attack_weight: float) -> Regression:
    weights = dataset.weights[:, head] * np.where(dataset.attack, attack_weight, 1.0)
    # Only its surroundings make a quoted attack harmless, and a regression does not see them.
    keep = (weights > 0) & ~np.isin(dataset.origin, QUOTES_ATTACKS)
    model = LogisticRegression(C=freedom, solver="liblinear", dual=True, tol=0.1, random_state=0)
    model.fit(matrix[keep], dataset.attack[keep], sample_weight=weights[keep])
    scale = float(np.abs(model.coef_).max()) / 127
    return Regression(np.rint(model.coef_[0] / scale).astype(np.int8), scale, float(model.intercept_[0]))
