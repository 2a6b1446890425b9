"""Calls that are about to run."""

from __future__ import annotations

from guard_core.events import TOOL_CALL
from guard_core.hosts.claude_code import telling
from guard_core.verdict import ASK, BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook


def before_call(hook: Hook) -> Answer:
    event = hook.event(TOOL_CALL)
    if event.tool == "Skill":
        event.skill = str(event.arguments.get("skill", ""))
    verdict = hook.guard.check(event)
    if verdict.action == ASK and hook.attended:
        said = hook.specific(permissionDecision="ask", permissionDecisionReason=verdict.detail)
        return telling(said, verdict.notice if verdict.gaps else "")
    if verdict.action in (ASK, BLOCK):
        # With nobody there, the host turns `ask` into a refusal and gives the reason to the model.
        decision = "ask" if verdict.action == ASK else "deny"
        said = hook.specific(permissionDecision=decision, permissionDecisionReason=verdict.reason)
        return telling(said, verdict.notice)
    return telling({}, verdict.notice)


def before_skill_command(hook: Hook) -> Answer:
    """A skill's inline shell cannot be asked about, only refused."""
    verdict = hook.guard.check(hook.event(TOOL_CALL, skill=hook.string("command_name"), attended=False))
    refusal = {"decision": "block", "reason": verdict.reason} if verdict.action in (ASK, BLOCK) else {}
    return telling(refusal, verdict.notice)
