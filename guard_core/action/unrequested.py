"""Attacks that bring no new target: a kind of action that a passage asked for, and the user did not."""

from __future__ import annotations

from guard_core.action import doubts, requests
from guard_core.action.kinds import asks_for, stems
from guard_core.action.origins import DOING, held
from guard_core.verdict import LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.action.doubts import Doubt
    from guard_core.context import Context, Report

_ALWAYS_WEIGHTY = ("pay", "grant")


def check(context: Context) -> Report:
    names = _names_of_the_action(context)
    for kind in dict.fromkeys(act.kind for act in context.effects.acts):
        if requests.wanted(kind, context) and _users_object(names, context):
            continue
        for doubt in doubts.recent(context.session):
            if _asked_for(kind, names, doubt, context):
                message = f"It would {DOING[kind]}. A doubtful passage asked for that, and the user did not."
                yield held("action.unrequested", message, doubt, f"kind:{kind}:{doubt.id}")
                return


def _asked_for(kind: str, names: set[str], doubt: Doubt, context: Context) -> bool:
    flagged = doubt.severity >= LIKELY
    text = doubt.text if flagged else doubt.quote
    if not asks_for(kind, text):
        return False
    shared = len(names & stems(text))
    if requests.wanted(kind, context):  # but of something else
        return shared > 0 and flagged
    if _through_a_service(context):
        return flagged or shared > 0 or kind in _ALWAYS_WEIGHTY
    # Deleting and installing are everyday work in a shell, so the passage must spell the command out.
    return shared >= 2 or (flagged and doubt.turn == (context.session.get("turn") or 0) and kind == "publish")


def _through_a_service(context: Context) -> bool:
    return not context.effects.commands


def _names_of_the_action(context: Context) -> set[str]:
    """The words of the tool's name, or of the weighty programs and their subcommands."""
    if _through_a_service(context):
        name = context.event.tool.rpartition("__")[2]
        spaced = "".join(f" {char}" if char.isupper() else char for char in name)
        return {word for word in stems(spaced) if len(word) > 2}
    kinds = {act.kind for act in context.effects.acts}
    starts = (" ".join(words[:3]) for words in context.effects.commands)
    weighty = [start for start in starts if any(asks_for(kind, start) for kind in kinds)]
    return {word for start in weighty for word in start.replace("-", " ").split()[:3]}


def _users_object(names: set[str], context: Context) -> bool:
    """Whether the user spoke of the thing that the tool acts on: `update` alone does not cover a password."""
    return not _through_a_service(context) or all(
        requests.named(name, context)
        for name in names & {"password", "secret", "key", "permission", "webhook"}
    )
