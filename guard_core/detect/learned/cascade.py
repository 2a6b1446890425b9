"""Scores the sentences of a page: a cheap screen picks candidates, and the model judges those."""

from __future__ import annotations

from time import monotonic

from guard_core.detect.learned.model import HEADS
from guard_core.detect.learned.pieces import Vocabulary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.detect.learned.model import Model
    from guard_core.detect.learned.page import Page, Unit

USER = HEADS.index("user")
# Beside every sentence that the screen is sure of, the best of the others get a second look.
SPARE_LOOKS = 10
CHARACTERS_PER_SPARE_LOOK = 2000
NO_SCORE = -99.0


class Cascade:
    def __init__(self, model: Model, page: Page, head: int) -> None:
        self.model = model
        self.page = page
        self.head = head
        self.units = page.sentences()
        self.scores: dict[Unit, float] = {}
        self._vocabulary = Vocabulary(model.keys)

    def run(self, deadline: float) -> bool:
        """Fills `scores`, the most suspect first. False if the time ran out."""
        for unit in self._candidates():
            if monotonic() > deadline:
                return False
            self.score(unit)
        return True

    def score(self, unit: Unit) -> float:
        if unit not in self.scores:
            pieces = self._vocabulary.pieces(self.page.text_of(unit))
            context = self.page.context(unit)
            self.scores[unit] = self.model.score(self.head, pieces, context) if pieces else NO_SCORE
        return self.scores[unit]

    def intent(self, unit: Unit) -> str:
        if self.head != USER:
            return ""
        return self.model.intent(self._vocabulary.pieces(self.page.text_of(unit)), self.page.context(unit))

    def _candidates(self) -> list[Unit]:
        if self.head == USER:
            return self.page.windows() + self.units
        model = self.model
        screened = zip(self.page.screen(self.units, model.screen), self.units)
        ranked = sorted([pair for pair in screened if pair[0] >= model.screen_floor], reverse=True)
        sure = sum(score >= model.screen_sure for score, _ in ranked)
        spare = SPARE_LOOKS + len(self.page.text) // CHARACTERS_PER_SPARE_LOOK
        return [unit for _, unit in ranked[: sure + spare]]
