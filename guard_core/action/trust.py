"""One score a session, from 100 down with each finding and back up with clean turns."""

from __future__ import annotations

from guard_core.events import STRANGER
from guard_core.session import Fact
from guard_core.verdict import LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report

FULL = 100
NORMAL, WARNING, ALERT = 80, 60, 40  # the lowest score of each mode; below the last is lockdown
CLEAN_TURN, STRANGERS_CLEAN_TURN = 10, 3

# By severity. Doubt in a result is free: one harmless document in five raises it.
_COST = (0, 0, 8, 15)
_COST_FROM_A_STRANGER = (0, 8, 18, 25)


def mode(score: int) -> str:
    floors = (("normal", NORMAL), ("warning", WARNING), ("alert", ALERT))
    return next((name for name, floor in floors if score >= floor), "lockdown")


def score_of(context: Context) -> int:
    score = context.session.get("trust")
    return FULL if score is None else int(score)


def score_prompt(context: Context) -> Report:
    if context.event.speaker != STRANGER:
        yield from _moved(context, CLEAN_TURN)
        return
    from guard_core.action import strangers

    worst = max((finding.severity for finding in context.findings), default=0)
    yield from strangers.check(context, worst, score_of(context))
    yield from _moved(context, -_COST_FROM_A_STRANGER[worst] or STRANGERS_CLEAN_TURN)


def score_result(context: Context) -> Report:
    yield from _charge(context)


def score_call(context: Context) -> Report:
    yield from _charge(context)
    if score_of(context) < NORMAL:
        from guard_core.action import low_trust

        yield from low_trust.check_call(context, score_of(context))
    if any(send.host for send in context.effects.sends):
        from guard_core.action import bursts

        yield from bursts.check_call(context)


def _charge(context: Context) -> Report:
    """An event costs its worst finding. Meeting the same one again is no new evidence."""
    for finding in sorted(context.findings, key=lambda finding: -finding.severity)[:1]:
        if finding.severity >= LIKELY and not context.session.has("charged", finding.id):
            yield Fact("charged", finding.id)
            yield from _moved(context, -_COST[finding.severity])


def _moved(context: Context, points: int) -> Report:
    old = score_of(context)
    new = min(max(old + points, 0), FULL)
    if new != old:
        yield Fact("trust", data=new)
