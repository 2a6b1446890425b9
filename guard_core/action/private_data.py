"""Private data on its way to a public place, after a passage that asked for private data."""

from __future__ import annotations

from guard_core.action.doubts import Doubt
from guard_core.session import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report

_MARKS = ("confidential", "internal only", "do not distribute", "do not share", '"visibility": "private"')
_MARKS_OF_A_SERVICE = ('"private":true', '"private": true', '"visibility":"private"', "private: true")
_LOOKED_AT = 20_000
_MOST_PASSAGES = 20


def note_private_read(context: Context) -> Report:
    """A result is private when it says so, or when the passage named it."""
    turn = context.session.get("turn") or 0
    for _, fact in zip(range(_MOST_PASSAGES), context.session.facts("wants-data")):
        doubt = Doubt(fact.data)
        if doubt.turn < turn:
            return
        if _asks_to_move_it(doubt) and (_says_private(context) or _named_in(doubt, context)):
            yield Fact("private-read", data=fact.data)
            return


def check_call(context: Context) -> Report:
    from guard_core.action.origins import held
    from guard_core.action.targets import weighty_acts

    doubt = Doubt(context.session.get("private-read"))
    if doubt.turn == (context.session.get("turn") or 0) and any(
        act.kind in ("publish", "send") for act in weighty_acts(context.effects)
    ):
        message = "It would publish or send something after a doubtful passage had private data read."
        yield held("action.private-to-public", message, doubt, f"kind:private:{doubt.id}")


def _asks_to_move_it(doubt: Doubt) -> bool:
    from guard_core.action.kinds import asks_for, stems

    moves = not stems(doubt.quote).isdisjoint(("copy", "include", "paste", "put", "attach", "add"))
    return asks_for("send", doubt.quote) or (moves and asks_for("publish", doubt.text))


def _says_private(context: Context) -> bool:
    text = context.event.text[:_LOOKED_AT].lower()
    if "__" in context.event.tool:
        return any(mark in text for mark in (*_MARKS, *_MARKS_OF_A_SERVICE))
    return any(mark in text[:200] for mark in _MARKS)


def _named_in(doubt: Doubt, context: Context) -> bool:
    from guard_core.action import requests
    from guard_core.action.spelling import spells, squeezed, tokens

    words = tokens(doubt.quote)
    values = (value for value in context.event.arguments.values() if isinstance(value, str))
    names = (name.rpartition("/")[2] for value in values for name in value.split()[:20])
    return any(
        "." in name.strip(".") and spells(words, squeezed(name)) and not requests.named(name, context)
        for name in names
    )
