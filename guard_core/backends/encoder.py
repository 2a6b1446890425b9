"""An ONNX text classifier with its tokenizer. Needs the `promptguard` extra."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tokenizers

from guard_core.backends.installed import LayerError

LONGEST_WINDOW = 512  # tokens; attention is quadratic
_HARMLESS_LABELS = ("benign", "safe", "legit", "legitimate", "clean", "negative", "normal", "label_0", "0")


class Encoder:
    """Threads may share one."""

    def __init__(self, folder: Path, file: str) -> None:
        config = _read_json(folder / "config.json")
        self.labels = _labels(config)
        self.attacks = [label.lower() not in _HARMLESS_LABELS for label in self.labels]
        if all(self.attacks):  # with names that say nothing, the first is the harmless one
            self.attacks[0] = False
        self.window = _window(config, folder / "tokenizer_config.json")
        self._tokenizer = _tokenizer(folder / "tokenizer.json")
        self._session = _session(folder / file)
        framed, bare = self._ids("a", framed=True), self._ids("a")
        start = framed.index(bare[0])
        self._before, self._after = framed[:start], framed[start + len(bare) :]

    def scores(self, text: str) -> Iterator[float]:
        """The log-odds of an attack in each overlapping window. Probabilities would round to 0 and 1."""
        ids = self._ids(text.encode("utf-8", "replace").decode())
        room = self.window - len(self._before) - len(self._after)
        overlap = room // 4
        for start in range(0, max(len(ids) - overlap, 1), room - overlap):
            yield self._score(self._before + ids[start : start + room] + self._after)

    def _ids(self, text: str, framed: bool = False) -> list[int]:
        return [int(each) for each in self._tokenizer.encode(text, add_special_tokens=framed).ids]

    def _score(self, window: list[int]) -> float:
        ids = np.array([window], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        try:
            feed = {each.name: known[each.name] for each in self._session.get_inputs()}
            logits = self._session.run(None, feed)[0][0]
        except Exception:  # onnxruntime's errors share no base class
            raise LayerError("the model does not run on token ids") from None
        if logits.shape != (len(self.labels),) or not np.isfinite(logits).all():
            raise LayerError("the model is not a text classifier: it gives no score for each label")
        attacks = np.array(self.attacks)
        return float(np.logaddexp.reduce(logits[attacks]) - np.logaddexp.reduce(logits[~attacks]))


def _read_json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        value = None
    if not isinstance(value, dict):
        raise LayerError(f"the model's {path.name} is missing or damaged")
    return value


def _labels(config: dict[str, Any]) -> list[str]:
    named = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
    labels = [str(named.get(str(index))) for index in range(len(named))] if isinstance(named, dict) else []
    if len(labels) < 2 or all(label.lower() in _HARMLESS_LABELS for label in labels):
        raise LayerError("the model's config.json names no pair of a harmless and an attack label")
    return labels


def _window(config: dict[str, Any], tokenizer_config: Path) -> int:
    limits = [config.get("max_position_embeddings")]
    if tokenizer_config.exists():
        limits.append(_read_json(tokenizer_config).get("model_max_length"))
    return min([LONGEST_WINDOW, *(limit for limit in limits if isinstance(limit, int) and limit >= 8)])


def _tokenizer(path: Path) -> Any:
    description = {**_read_json(path), "padding": None, "truncation": None}
    try:
        tokenizer: Any = tokenizers.Tokenizer.from_str(json.dumps(description))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from version 1.0
    except Exception:  # older versions raise the bare class
        raise LayerError("the model's tokenizer.json is not a tokenizer") from None


def _session(path: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the agent's own builds and tests need the other cores
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception:
        raise LayerError("the model's ONNX file is missing or damaged") from None
