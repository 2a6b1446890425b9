"""The Claude Code hook: one event on standard input, and at most one JSON answer on standard output."""

from __future__ import annotations

import os
import sys

from guard_core import jsonio
from guard_core.hosts.claude_code import Hook, answer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def respond(raw: bytes) -> dict[str, Any]:
    """Never raises: an error of Airlock's own is shown, and lets the host go on."""
    try:
        hook = Hook(_parse(raw.decode("utf-8-sig" if raw.startswith(b"\xef") else "utf-8", "replace")))
    except Exception as error:
        cause = f"the hook's input could not be read ({type(error).__name__})"
        return {"systemMessage": f"Airlock checked nothing here: {cause}. Run `airlock doctor`."}
    try:
        if hook.name == "UserPromptExpansion":
            from guard_core.cli import slash

            return slash.answer(hook)
        return answer(hook)
    except Exception as error:
        from guard_core.hosts.claude_code.failure import after_error

        return after_error(hook, error)


def _parse(text: str) -> dict[str, Any]:
    try:
        payload = jsonio.loads(text)
    except RecursionError:
        from guard_core.text.deep_json import loads_flattened

        payload = loads_flattened(text)
    if not isinstance(payload, dict):
        raise TypeError("the payload is not an object")
    return payload


def main() -> None:
    response = respond(sys.stdin.buffer.read())
    if response:
        sys.setrecursionlimit(5000)  # a rewritten result is as deep as the parser allowed it to be
        sys.stdout.buffer.write(jsonio.dumps(response).encode("ascii"))
        sys.stdout.buffer.flush()
    os._exit(0)  # everything is written, and an orderly shutdown takes a tenth of the hook's time
