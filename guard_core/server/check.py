"""`POST /v1/check`: one event in, one verdict out, for any host."""

from __future__ import annotations

from typing import Any, TypeVar

from guard_core import events
from guard_core.errors import InputError
from guard_core.events import Event
from guard_core.server.guards import current_guard, current_settings
from guard_core.server.messages import Request, Response, json_response
from guard_core.text.strings import Strings
from guard_core.verdict import Gap

T = TypeVar("T")

KINDS = (events.PROMPT, events.TOOL_CALL, events.TOOL_RESULT, events.REPLY)
_TYPE_NAMES = {str: "a string", bool: "true or false", dict: "an object"}


def check(request: Request) -> Response:
    body = request.json()
    strings = Strings(body["content"]) if "content" in body else None
    event = _event(body, strings)
    verdict = current_guard(event.cwd).check(event)
    verdict.gaps += [Gap("settings", problem) for problem in current_settings(event.cwd).problems]
    answer = {**verdict.to_dict(), "notice": verdict.notice}
    if strings:
        answer["content"] = strings.edited(verdict.edits) if verdict.edits else body["content"]
    return json_response(answer)


def _event(body: dict[str, Any], strings: Strings | None) -> Event:
    kind = _choice(body, "event", KINDS, "")
    if kind == events.TOOL_CALL:
        if not body.get("tool"):
            raise InputError('a tool_call needs "tool"')
    elif (body.get("text") is None) == (strings is None):
        raise InputError(f'a {kind} needs either "text" or "content"')
    return Event(
        kind,
        text=strings.text if strings else _field(body, "text", ""),
        session=_field(body, "session", "default"),
        source="user" if kind == events.PROMPT else _choice(body, "source", events.SOURCES, "tool"),
        speaker=events.OWNER if _field(body, "owner", True) else events.STRANGER,
        tool=_field(body, "tool", ""),
        arguments=_field(body, "arguments", {}),
        call_id=_field(body, "call_id", ""),
        cwd=_field(body, "cwd", ""),
        skill=_field(body, "skill", ""),
        attended=_field(body, "attended", True),
        system_prompt=_field(body, "system_prompt", ""),
    )


def _field(body: dict[str, Any], name: str, default: T) -> T:
    value = body.get(name)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        raise InputError(f'"{name}" must be {_TYPE_NAMES[type(default)]}')
    return value


def _choice(body: dict[str, Any], name: str, choices: tuple[str, ...], default: str) -> str:
    value = _field(body, name, default)
    if value not in choices:
        raise InputError(f'unknown {name}: "{name}" must be one of {", ".join(choices)}')
    return value
