"""OpenClaw's own command line, through which every change to it is made."""

from __future__ import annotations

import json
import shutil
import subprocess
from typing import Any

from guard_core.errors import InputError
from guard_core.text.printable import printable

PLUGIN_ID = "airlock"
COMMAND_SECONDS = 600
_NO_SUCH_THING = ("valid but unset", "Plugin not found")  # its errors carry no code


def is_present() -> bool:
    return shutil.which("openclaw") is not None


def run(*words: str, stdin: str = "") -> str:
    done = _run(words, stdin)
    if done.returncode:
        said = printable((done.stderr.strip() or done.stdout.strip())[-1500:], keep_lines=True)
        raise InputError(f"`openclaw {' '.join(words)}` failed:\n{said}")
    return done.stdout


def query(*words: str) -> Any:
    """The command's JSON answer, or None when OpenClaw says that there is no such thing."""
    done = _run((*words, "--json"), "")
    try:
        answer = json.loads(done.stdout)
    except ValueError:
        said = printable(done.stderr.strip()[-1500:], keep_lines=True)
        raise InputError(f"`openclaw {' '.join(words)}` gave no JSON:\n{said}") from None
    if not done.returncode:
        return answer
    cause = str(at(answer, "error.message") or answer)
    if any(sign in cause for sign in _NO_SUCH_THING):
        return None
    raise InputError(f"`openclaw {' '.join(words)}` failed: {printable(cause, 1500)}")


def patch_config(patch: dict[str, Any]) -> None:
    """Objects merge, lists replace, and None deletes."""
    run("config", "patch", "--stdin", stdin=json.dumps(patch))


def at(value: Any, path: str) -> Any:
    for name in path.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _run(words: tuple[str, ...], stdin: str) -> subprocess.CompletedProcess[str]:
    program = shutil.which("openclaw")
    if program is None:
        raise InputError("openclaw is not on PATH; install it first, with `npm install -g openclaw`")
    try:
        return subprocess.run(
            [program, *words],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=COMMAND_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise InputError(f"`openclaw {' '.join(words)}` did not run: {error}") from None
