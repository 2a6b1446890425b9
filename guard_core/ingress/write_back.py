"""Keeps a cut from reaching the disk, where it would replace the user's own text."""

from __future__ import annotations

from guard_core.session import Fact
from guard_core.verdict import BLOCK, CERTAIN, ID_LENGTH, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from guard_core.context import Context, Report


def marker_facts(edits: Iterable[tuple[int, int, str]]) -> Iterator[Fact]:
    for _, _, replacement in edits:
        yield from (Fact("cut", cut) for cut in _marker_ids(replacement))


def check_call(context: Context) -> Report:
    if not context.session.has("cut") or not context.effects.writes:
        return
    from guard_core.text.strings import Strings

    for cut in _marker_ids(Strings(context.event.arguments).text):
        if context.session.has("cut", cut):
            message = (
                f"It would write the marker of cut {cut} into a file, in place of the text that is there. "
                "Edit the lines around the marker instead, and leave its line as it is."
            )
            yield Finding("ingress.write-back", CERTAIN, message, action=BLOCK)
            return


def _marker_ids(text: str) -> list[str]:
    from guard_core.text.cuts import MARKER_START

    return [rest[:ID_LENGTH] for rest in text.split(MARKER_START)[1:]]
