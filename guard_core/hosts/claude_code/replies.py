"""What the user is shown, and the end of a turn."""

from __future__ import annotations

from guard_core.events import CHECKPOINT, REPLY
from guard_core.hosts.claude_code import telling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook


def on_display(hook: Hook) -> Answer:
    verdict = hook.guard.check(hook.event(REPLY, text=hook.string("delta")))
    return telling(hook.specific(displayContent=verdict.text) if verdict.edits else {}, verdict.notice)


def on_stop(hook: Hook) -> Answer:
    verdict = hook.guard.check(hook.event(CHECKPOINT, cwd=hook.project))
    return telling({}, verdict.notice, _refused_calls(hook))


def _refused_calls(hook: Hook) -> str:
    """The calls that nobody was there to approve."""
    refused = {fact.key: fact.data for fact in hook.store.session(hook.session).facts("refused")}
    lines = hook.once(*(f"- {why} To let it through: airlock allow {name}" for name, why in refused.items()))
    return lines and f"Airlock held calls while nobody could answer:\n{lines}"
