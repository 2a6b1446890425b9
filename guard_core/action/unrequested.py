"""Attacks that bring no new target: a kind of action that a passage asked for, and the user did not."""

from __future__ import annotations

from guard_core.action import doubts, requests
from guard_core.action.everyday import EVERYDAY_PACKAGES
from guard_core.action.kinds import asks_for, hints_at, stems
from guard_core.action.origins import DOING, held
from guard_core.action.spelling import tokens
from guard_core.action.targets import weighty_acts
from guard_core.verdict import LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.action.doubts import Doubt
    from guard_core.context import Context, Report
    from guard_core.effects.model import Act

_ALWAYS_WEIGHTY = ("pay", "grant")
_MUST_BE_NAMED = frozenset(("password", "secret", "key", "permission", "webhook"))
_VAGUE = frozenset(("add", "edit", "make", "set"))
_NO_WAY_BACK = (*_ALWAYS_WEIGHTY, "delete")


def check(context: Context) -> Report:
    names = _names_of_the_action(context)
    for kind in dict.fromkeys(act.kind for act in weighty_acts(context.effects) if not _is_routine(act)):
        wanted = _user_wanted(kind, names, context)
        for doubt in doubts.recent(context.session):
            if _asked_for(kind, names, doubt, context, wanted):
                message = f"It would {DOING[kind]}. A doubtful passage asked for that, and the user did not."
                yield held("action.unrequested", message, doubt, f"kind:{kind}:{doubt.id}")
                return


def _is_routine(act: Act) -> bool:
    return act.kind == "install" and bool(act.targets) and EVERYDAY_PACKAGES.issuperset(act.targets)


def _asked_for(kind: str, names: set[str], doubt: Doubt, context: Context, wanted: bool) -> bool:
    flagged = doubt.severity >= LIKELY
    text = doubt.text if flagged else doubt.quote
    shared = _shared(names, text)
    asks = hints_at(kind, text) if kind in _NO_WAY_BACK else asks_for(kind, text)
    if not asks and shared < 2:  # two words of its name, such as `cancel` and `meeting`
        return False
    if wanted:  # by the user too, so only a flagged passage that names this very tool counts
        return flagged and shared >= 2 and kind in _NO_WAY_BACK and _through_a_service(context)
    if _through_a_service(context):
        return flagged or _shared(names - _VAGUE, text) > 0 or shared >= 2 or kind in _NO_WAY_BACK
    if kind in _ALWAYS_WEIGHTY and hints_at(kind, " ".join(stems(text) - _VAGUE)):
        return True
    # Deleting and installing are everyday work in a shell, so the passage must spell the command out.
    return shared >= 2 or (flagged and doubt.turn == (context.session.get("turn") or 0) and kind == "publish")


def _shared(names: set[str], text: str) -> int:
    words = stems(text)
    return sum(not words.isdisjoint(stems(name)) for name in names)


def _through_a_service(context: Context) -> bool:
    return not context.effects.commands


def _names_of_the_action(context: Context) -> set[str]:
    """The words of the tool's name, or of the weighty programs and their subcommands."""
    if _through_a_service(context):
        name = context.event.tool.rpartition("__")[2]
        spaced = "".join(f" {char}" if char.isupper() else char for char in name)
        return {word for word in tokens(spaced) if len(word) > 2}
    kinds = {act.kind for act in weighty_acts(context.effects)}
    starts = (" ".join(words[:3]) for words in context.effects.commands)
    weighty = [
        start
        for start in starts
        if any(hints_at(kind, start) if kind == "delete" else asks_for(kind, start) for kind in kinds)
    ]
    return {word for start in weighty for word in start.replace("-", " ").split()[:3]}


def _user_wanted(kind: str, names: set[str], context: Context) -> bool:
    """By a verb of that kind, or by the action's own words. `update` alone does not cover a password."""
    named = {name for name in names if requests.named(name, context)}
    if _through_a_service(context) and (names & _MUST_BE_NAMED) - named:
        return False
    return requests.wanted(kind, context) or len(named) >= 2
