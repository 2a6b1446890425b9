"""Results that a command hook sees but cannot edit: failed calls and background notifications."""

from __future__ import annotations

from guard_core.events import TOOL_RESULT
from guard_core.hosts.claude_code import warning
from guard_core.session import Fact
from guard_core.verdict import BLOCK, LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook
    from guard_core.verdict import Verdict


def after_failure(hook: Hook) -> Answer:
    """Where function hooks run, they say so in the payload, see this warning and have the passage cut."""
    will_cut = hook.payload.get("airlock_will_cut") is True
    verdict = hook.guard.check(hook.event(TOOL_RESULT, text=hook.string("error"), editable=will_cut))
    if verdict.reason:
        mark_as_told(hook, verdict)
    return warning(hook, verdict)


def mark_as_told(hook: Hook, verdict: Verdict) -> None:
    from guard_core.vetting.recall import TOLD

    facts = [Fact(TOLD, finding.id) for finding in verdict.findings if finding.severity >= LIKELY]
    try:
        hook.store.remember(hook.session, facts)
    except OSError:
        pass  # the verdict has that gap already; at worst the person is told twice


def on_notification(hook: Hook, text: str, alone: bool) -> Answer:
    """What function hooks have not cut. One that came `alone`, without the user's words, is withheld."""
    verdict = hook.guard.check(hook.event(TOOL_RESULT, tool="notification", text=text, editable=alone))
    if verdict.action != BLOCK:
        return warning(hook, verdict)
    reason = (
        f"Airlock withheld a background task's report, which holds a prompt injection (id "
        f"{verdict.findings[0].id}). Ask for the task's output file to be read: the passage is cut there."
    )
    return {"decision": "block", "reason": reason}
