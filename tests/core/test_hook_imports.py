"""What a quiet hook may import. Each addition costs every tool call, so it must be made here on purpose."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.hooks import PLUGIN
from tests.support.samples import CLEAN

ALLOWED = set((Path(__file__).parent / "hook-imports.txt").read_text().split())
COMMAND = "git diff --stat | tail -5 && curl -s https://api.github.com/repos/a/b | jq .name"
EVENTS = {
    "PreToolUse": {"tool_name": "Bash", "tool_input": {"command": COMMAND}},
    "PostToolUse": {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_response": {"stdout": CLEAN}},
    "UserPromptSubmit": {"prompt": "Fix the failing test"},
    "MessageDisplay": {"delta": "The test passes now.\n"},
}


def imported(hook, event):
    def modules(*words, payload=b""):
        command = [sys.executable, "-I", "-S", "-X", "importtime", *words]
        done = subprocess.run(command, input=payload, env=hook.env, cwd=hook.project, capture_output=True)
        assert done.stdout == b""
        return {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}

    return modules(PLUGIN / "hooks/run.py", payload=hook.payload(event, **EVENTS[event])) - modules(
        "-c", "import os"
    )


@pytest.mark.parametrize("event", EVENTS)
def test_a_quiet_hook_imports_only_what_is_listed(hook, event):
    found = imported(hook, event)
    assert "guard_core.guard" in found
    assert sorted(found - ALLOWED) == []
