"""Claude Code's slash commands. The hook answers them, so no shell and no model sees their arguments."""

from __future__ import annotations

import contextlib
import io
import os
from typing import Any

from guard_core.cli import inputs, run_command
from guard_core.errors import InputError
from guard_core.hosts.claude_code import Hook
from guard_core.text.printable import printable

_COMMANDS = ("airlock:allow", "airlock:pause", "airlock:scan", "airlock:show")
_LONGEST_REPORT = 9000


def answer(hook: Hook) -> dict[str, Any]:
    """Blocking the expansion is what shows the report and spares the model request."""
    name = hook.string("command_name")
    if name not in _COMMANDS:
        return {}
    report = io.StringIO()
    with contextlib.redirect_stdout(report), contextlib.redirect_stderr(report):
        try:
            _run(name.partition(":")[2], hook.string("command_args").strip())
        except InputError as error:
            print(f"airlock: {error}")
        except SystemExit:  # argparse has printed the usage
            pass
    return {
        "decision": "block",
        "reason": printable(report.getvalue().strip(), _LONGEST_REPORT, keep_lines=True),
    }


def _run(command: str, arguments: str) -> None:
    if command != "scan":
        run_command(command, arguments.split())
        return
    if not arguments:
        raise InputError("usage: /scan <text, path or URL>")
    target = os.path.expanduser(arguments.strip("'\"").removeprefix("@"))
    if os.path.exists(target) or (inputs.is_url(target) and len(target.split()) == 1):
        run_command("scan", [target if inputs.is_url(target) else os.path.join(os.curdir, target)])
    elif len(target.split()) == 1 and len(target) < 200 and os.path.splitext(target)[1][1:].isalnum():
        raise InputError(f"{target}: no such file")
    else:
        from guard_core.cli.scan import Scanner, print_reports

        print_reports([Scanner().report("text", arguments.encode("utf-8", "replace"))])
