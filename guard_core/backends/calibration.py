"""Sets a classifier's threshold from benign text. At 0.5, some flag everything and others nothing."""

from __future__ import annotations

import random
import sysconfig
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from guard_core.backends.classifier import windows
from guard_core.backends.encoder import Encoder
from guard_core.backends.suspects import suspects

DOCUMENTS = 600
FEWEST_DOCUMENTS = 20
DOCUMENT_LENGTH = 4000
FALSE_ALARMS = 0.002  # the share of the benign documents that may score above the threshold
MARGIN = 0.7  # log-odds, so twice the odds: what an agent reads is more varied than any sample


def local_texts() -> list[str]:
    """Benign text that every installation has: Python's source, and the manuals of its packages."""
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    manuals = [package.read_text("METADATA") or "" for package in metadata.distributions()]
    return [
        *(path.read_text("utf-8", "replace")[: 3 * DOCUMENT_LENGTH] for path in sources),
        *sorted(manuals),
    ]


def documents(texts: Sequence[str]) -> list[str]:
    pieces = [
        text[at : at + DOCUMENT_LENGTH] for text in texts for at in range(0, len(text), DOCUMENT_LENGTH)
    ]
    pieces = [piece for piece in dict.fromkeys(pieces) if piece.strip()]
    return random.Random(0).sample(pieces, min(len(pieces), DOCUMENTS))


def highest_score(encoder: Encoder, document: str) -> float:
    spans = [*suspects(document), next(windows(len(document), encoder))]
    return max(score for start, end in spans for score in encoder.scores(document[start:end]))


def threshold(scores: Sequence[float]) -> float:
    return sorted(scores, reverse=True)[int(len(scores) * FALSE_ALARMS)] + MARGIN
