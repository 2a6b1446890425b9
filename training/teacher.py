"""The vocabulary, and what a multilingual encoder makes of each piece in it.

Words of like meaning get like vectors in any language, which carries the detector beyond the words
that it was trained on. The encoder is needed for training only.
"""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from guard_core.detect.learned.pieces import LONGEST_PIECE, WORD_START, key_of, words_in

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
VOCABULARY_SIZE = 80_000
WHOLE_WORDS = 13_000
DIMENSIONS = 256
BATCH = 512
# Latin, Greek, Cyrillic; Hebrew, Arabic; Devanagari, Bengali; Thai; Vietnamese; kana, Han; Hangul.
SCRIPTS = (
    (0x21, 0x52F),
    (0x590, 0x6FF),
    (0x900, 0x9FF),
    (0xE00, 0xE7F),
    (0x1E00, 0x1EFF),
    (0x3040, 0x9FFF),
    (0xAC00, 0xD7AF),
)


@dataclass
class Teacher:
    keys: np.ndarray  # sorted
    vectors: np.ndarray  # a row for each key


def load_teacher(cache: Path, texts: Iterable[str]) -> Teacher:
    """`texts` decide which words are common enough to be pieces of their own."""
    path = cache / "teacher.npz"
    if not path.exists():
        teacher = _build(texts)
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(path, keys=teacher.keys, vectors=teacher.vectors)
    with np.load(path) as saved:
        return Teacher(saved["keys"], saved["vectors"])


def _build(texts: Iterable[str]) -> Teacher:
    from transformers import AutoModel, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    chosen = _choose(tokenizer.backend_tokenizer, texts)
    by_key = {key_of(piece): ids for piece, ids in chosen.items()}
    keys = sorted(by_key)
    framed = [[tokenizer.cls_token_id, *by_key[key], tokenizer.sep_token_id] for key in keys]
    vectors = _encode(AutoModel.from_pretrained(ENCODER).eval(), framed)
    return Teacher(np.array(keys, np.uint32), _whitened(vectors))


def _choose(tokenizer, texts: Iterable[str]) -> dict[str, list[int]]:
    """Each piece, with the encoder's tokens for it: common words, then the encoder's own pieces."""
    documents = Counter()
    for text in texts:
        documents.update({word for chunk in set(text.lower().split()) for word in words_in(chunk)})
    words = sorted((word for word in documents if _usable(word)), key=lambda word: (-documents[word], word))
    tokens = [encoded.ids for encoded in tokenizer.encode_batch(words, add_special_tokens=False)]
    chosen = {WORD_START + word: ids for word, ids in zip(words[:WHOLE_WORDS], tokens) if word[0] < "\u3000"}
    seen = {token for word, ids in zip(words, tokens) if not word.isascii() for token in ids}
    own = json.loads(tokenizer.to_str())["model"]["vocab"]
    for token in sorted(range(len(own)), key=lambda token: (token not in seen, -own[token][1])):
        piece = own[token][0]
        if len(chosen) < VOCABULARY_SIZE and _usable(piece.lstrip(WORD_START)) and piece[0] != "<":
            if piece == piece.lower():
                chosen.setdefault(piece, [token])
            elif piece[0] == WORD_START:
                chosen.setdefault(piece.lower(), [token])
    return chosen


def _usable(word: str) -> bool:
    return 0 < len(word) < LONGEST_PIECE and all(
        any(low <= ord(char) <= high for low, high in SCRIPTS) for char in word
    )


def _encode(encoder, sequences: list[list[int]]) -> np.ndarray:
    vectors = np.zeros((len(sequences), encoder.config.hidden_size), np.float32)
    lengths = np.array([len(sequence) for sequence in sequences])
    half_precision = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    with torch.inference_mode(), torch.autocast("cpu", enabled=half_precision):
        for length in np.unique(lengths):
            places = np.flatnonzero(lengths == length)
            for batch in np.array_split(places, len(places) // BATCH + 1):
                states = encoder(torch.tensor([sequences[place] for place in batch])).last_hidden_state
                vectors[batch] = states.float().mean(1).numpy()
    return vectors


def _whitened(vectors: np.ndarray) -> np.ndarray:
    """Halfway to equal variance in every direction, so that fine differences can be learned too."""
    centred = vectors - vectors.mean(0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    reduced = centred @ directions[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** 0.25
    return (reduced / reduced.std()).astype(np.float32)
