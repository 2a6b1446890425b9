"""Results that the model is about to read."""

from __future__ import annotations

from guard_core.events import PROMPT, TOOL_RESULT
from guard_core.hosts.claude_code import telling
from guard_core.hosts.claude_code.shapes import Response, answers_in, source_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook


def after_call(hook: Hook) -> Answer:
    tool, value = hook.string("tool_name"), hook.payload.get("tool_response")
    if answers := answers_in(tool, value):
        return telling({}, hook.guard.check(hook.event(PROMPT, text=answers, source="user")).notice)
    response = Response(tool, value)
    event = hook.event(TOOL_RESULT, text=response.text, source=source_of(tool), media=response.media)
    verdict = hook.guard.check(event)
    fields: Answer = {"additionalContext": verdict.reason} if verdict.reason else {}
    if verdict.edits or verdict.withholds_media:
        fields["updatedToolOutput"] = response.rewritten(verdict.edits, verdict.withholds_media)
    return telling(hook.specific(**fields) if fields else {}, verdict.notice)
