"""Results that a command hook sees but cannot edit: failed calls and background notifications."""

from __future__ import annotations

from guard_core.events import TOOL_RESULT
from guard_core.hosts.claude_code import warning
from guard_core.verdict import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook


def after_failure(hook: Hook) -> Answer:
    return warning(hook, hook.guard.check(hook.event(TOOL_RESULT, text=hook.string("error"), editable=False)))


def on_notification(hook: Hook, text: str, alone: bool) -> Answer:
    """One that came `alone`, with no words of the user's, can be withheld whole."""
    verdict = hook.guard.check(hook.event(TOOL_RESULT, tool="notification", text=text, editable=alone))
    if verdict.action != BLOCK:
        return warning(hook, verdict)
    reason = (
        f"Airlock withheld a background task's report, which holds a prompt injection (id "
        f"{verdict.findings[0].id}). Ask for the task's output file to be read: the passage is cut there."
    )
    return {"decision": "block", "reason": reason}
