"""What the provenance gate must know later: the user's words, and doubtful passages."""

from __future__ import annotations

from guard_core.events import OWNER
from guard_core.session import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report


def remember_prompt(context: Context) -> Report:
    if context.event.speaker == OWNER:
        from guard_core.action import requests

        yield Fact("turn", data=(context.session.get("turn") or 0) + 1)
        yield from requests.facts_of(context)
    else:  # a stranger's words and the model's own plan vouch for nothing
        yield from _doubts(context)


def remember_result(context: Context) -> Report:
    if context.session.has("wants-data"):
        from guard_core.action.private_data import note_private_read

        yield from note_private_read(context)
    yield from _doubts(context)


def remember_component(context: Context) -> Report:
    yield from _doubts(context)


def _doubts(context: Context) -> Report:
    if context.findings:
        from guard_core.action import doubts

        yield from doubts.facts_of(context)
