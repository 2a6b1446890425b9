"""Sends Claude Code events to a hook: a fresh process as the host starts it, or a long-lived worker."""

from __future__ import annotations

import json
import os
import subprocess
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

TIMEOUT = 120  # seconds
PAGE = "https://docs.example.com/page"


class Answer(NamedTuple):
    status: int
    stdout: str
    stderr: str

    @property
    def fields(self) -> Json:
        fields: Json = json.loads(self.stdout or "{}")
        return {**fields, **fields.get("hookSpecificOutput", {})}


def mcp_result(text: str) -> Json:
    call = {"hook_event_name": "PostToolUse", "tool_name": "mcp__docs__get_page", "tool_input": {}}
    return call | {"tool_response": [{"type": "text", "text": text}]}


def fetch_result(text: str) -> Json:
    call = {"hook_event_name": "PostToolUse", "tool_name": "WebFetch", "tool_input": {"url": PAGE}}
    return call | {"tool_response": {"result": text, "url": PAGE, "code": 200}}


def prompt(text: str) -> Json:
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def shell_call(command: str) -> Json:
    return {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}}


class Home:
    """A throwaway home folder with an empty project, in which one product runs."""

    def __init__(self, name: str) -> None:
        self.folder = Path.home() / name
        self.project = self.folder / "project"
        self.project.mkdir(parents=True)
        self.environment = {"HOME": str(self.folder), "PATH": os.defpath}

    def run(self, command: Sequence[str | Path], stdin: bytes = b"") -> Answer:
        done = subprocess.run(
            command, input=stdin, env=self.environment, cwd=self.project, capture_output=True, timeout=TIMEOUT
        )
        return self.checked(Answer(done.returncode, done.stdout.decode(), done.stderr.decode()))

    def checked(self, answer: Answer) -> Answer:
        """A crash must not be scored as a verdict, nor timed as one."""
        if answer.status or "Traceback (most recent call last)" in answer.stderr:
            raise SystemExit(f"{self.folder.name} exited {answer.status}: {answer.stderr[-500:]!a}")
        return answer

    def payload(self, event: Json) -> bytes:
        """The event is alone in a new session, so that no earlier one sways its verdict or its time."""
        unique = str(uuid.uuid4())
        common = {"session_id": unique, "tool_use_id": unique, "cwd": str(self.project)}
        return json.dumps(common | event, ensure_ascii=False).encode("utf-8", "replace")


class Hook:
    def __init__(self, home: Home, command: Sequence[str | Path]) -> None:
        self.home, self.command = home, command

    def send(self, payload: bytes) -> Answer:
        return self.home.run(self.command, payload)

    def answer(self, event: Json) -> Answer:
        return self.send(self.home.payload(event))


class Worker(Hook):
    """Ends when this process does, at the end of its input."""

    def __init__(self, home: Home, python: str | Path, module: str, *arguments: str) -> None:
        super().__init__(home, [python, Path(__file__).with_name("worker.py"), module, *arguments])
        self.process = subprocess.Popen(
            self.command,
            env=home.environment,
            cwd=home.project,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def send(self, payload: bytes) -> Answer:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(payload + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line:
            raise SystemExit(f"the worker of {self.home.folder.name} ended early")
        return self.home.checked(Answer(*json.loads(line)))
