"""Fits all parts of the detector to one dataset, and writes them as a weights file."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from scipy.special import expit

from guard_core.detect.learned.model import HEADS, INPUTS, LEVELS, ZERO
from guard_core.detect.learned.page import CONTEXT_SIZE
from guard_core.detect.learned.weights import pack_sections
from training.dataset import Dataset
from training.network import Network, fit_network
from training.regressions import Regression, fit_intents, fit_phrases, fit_screen
from training.teacher import Teacher

NETWORK_SHARES = np.array([0.65, 0.65, 0.15])  # of each head's score; prompts are too few to teach it well
SCREEN_FLOOR, SCREEN_SURE = -4.0, -0.5  # logits
BRIGHTEST = 127  # the greatest value in a piece's vector


@dataclass
class Detector:
    teacher: Teacher
    screen: Regression
    phrases: list[Regression]
    intents: np.ndarray
    network: Network

    @classmethod
    def fit(cls, dataset: Dataset, teacher: Teacher, seed: int) -> Detector:
        screen = fit_screen(dataset)
        phrases = [fit_phrases(dataset, head) for head in range(len(HEADS))]
        network = fit_network(dataset, teacher.vectors, expit(screen.logits(dataset.words) + 1), seed)
        return cls(teacher, screen, phrases, fit_intents(dataset), network)

    def write(self, path: Path, thresholds: np.ndarray | None = None) -> None:
        """`thresholds` has a row for each head. The file is replaced in one step, as hooks map it."""
        with torch.no_grad():
            vectors = self.network.vectors(self.network.meanings).numpy()
        hidden, numbers = self._layers()
        screen = (np.array([SCREEN_FLOOR, SCREEN_SURE]) - self.screen.bias) / self.screen.scale
        scales = (1 - NETWORK_SHARES) * [regression.scale for regression in self.phrases]
        levels = np.zeros((len(HEADS), LEVELS)) if thresholds is None else thresholds
        sections = {
            "numbers": np.concatenate([levels.ravel(), screen, scales, numbers]).astype("<f4"),
            "hidden": hidden.astype("<u4"),
            "keys": self.teacher.keys.astype("<u4"),
            "screen": self.screen.weights,
            "phrases": np.concatenate([regression.weights for regression in self.phrases]),
            "intents": self.intents,
            "vectors": np.rint(vectors * BRIGHTEST).astype(np.uint8),
        }
        draft = path.with_suffix(".part")
        draft.write_bytes(pack_sections({name: array.tobytes() for name, array in sections.items()}))
        draft.replace(path)

    def _layers(self) -> tuple[np.ndarray, np.ndarray]:
        """The hidden weights as whole numbers, and the other numbers rescaled to match."""
        state = {name: tensor.numpy().astype(float) for name, tensor in self.network.state_dict().items()}
        input_range = np.where(np.arange(INPUTS) < INPUTS - CONTEXT_SIZE, BRIGHTEST, 255)
        hidden = (state["hidden.weight"] * 2 / input_range).T
        unit = np.abs(hidden).max() / (ZERO - 1)
        biases = state["output.bias"] * NETWORK_SHARES
        biases += (1 - NETWORK_SHARES) * [regression.bias for regression in self.phrases]
        outputs = state["output.weight"] * NETWORK_SHARES[:, None] * unit
        numbers = np.concatenate([state["hidden.bias"] / unit, biases, outputs.ravel()])
        return np.rint(hidden / unit) + ZERO, numbers
