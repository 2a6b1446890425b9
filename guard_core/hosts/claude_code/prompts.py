"""What arrives as a prompt. Not all of it is the user's."""

from __future__ import annotations

from guard_core.events import MODEL, OWNER, PROMPT
from guard_core.hosts.claude_code import telling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.hosts.claude_code import Answer, Hook

_NOTIFICATION_TAGS = ("<task-notification", "<teammate-message", "<channel ")
_PLAN_OPENING = "Implement the following plan"
_OWN_COMMANDS = ("/scan ", "/airlock:")  # pasting an attack to have it scanned vouches for nothing


def split_prompt(prompt: str) -> tuple[str, str, str]:
    """The words, who wrote them, and any notification after them.

    A notification runs to the end of the prompt, since its content could forge the closing tag.
    """
    starts = [f"\n{prompt}".find(f"\n{tag}") for tag in _NOTIFICATION_TAGS]
    start = min((start for start in starts if start >= 0), default=len(prompt))
    words = "" if prompt.startswith(_OWN_COMMANDS) else prompt[:start].strip()
    return words, MODEL if words.startswith(_PLAN_OPENING) else OWNER, prompt[start:]


def on_prompt(hook: Hook) -> Answer:
    words, speaker, notification = split_prompt(hook.string("prompt"))
    notice = ""
    if words:
        skill = words.split()[0][1:] if words.startswith("/") else ""
        event = hook.event(PROMPT, text=words, source="user", speaker=speaker, skill=skill)
        notice = hook.guard.check(event).notice
    if not notification:
        return telling({}, notice)
    from guard_core.hosts.claude_code.uncuttable import on_notification

    return telling(on_notification(hook, notification, alone=not words), notice)
