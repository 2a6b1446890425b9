"""The one normaliser: every way in which a model might read a text, each with offsets into the original.

Each step has a cheap test here, and its module loads only when the test passes.
"""

from __future__ import annotations

from guard_core.text.view import View
from guard_core.text.words import Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


class Reading:
    __slots__ = ("depth", "view", "words")

    def __init__(self, view: View, depth: int) -> None:
        self.view = view
        self.words = Words(view)
        self.depth = depth


def readings(text: str, vocabulary: frozenset[str]) -> Iterator[Reading]:
    from guard_core.text import characters

    yield Reading(characters.fold(View(text), characters.unusual(text)), 0)
