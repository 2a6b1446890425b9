"""One recorded session, through the library, the Claude Code hook and both routes of the sidecar."""

import json
import re
from pathlib import Path

import pytest

from guard_core import Event, Guard
from guard_core.backends.sidecar_client import ask

STEPS = [json.loads(line) for line in Path(__file__).with_name("session.jsonl").read_text().splitlines()]
OPENCLAW_NAMES = {
    "Bash": "exec",
    "Read": "read",
    "Write": "write",
    "WebFetch": "web_fetch",
    "file_path": "path",
}


def by_library(project):
    guard = Guard()
    for step in STEPS:
        fields = {name: value for name, value in step.items() if name not in ("event", "expect")}
        verdict = guard.check(Event(step["event"], cwd=str(project), **fields))
        assert verdict.action == step["expect"], step
        yield verdict


def by_hook(hook):
    for step in STEPS:
        call = {
            "tool_name": step.get("tool"),
            "tool_input": step.get("arguments"),
            "tool_use_id": step.get("call_id"),
        }
        if step["event"] == "prompt":
            yield hook("UserPromptSubmit", prompt=step["text"]).get("decision", step["text"])
        elif step["event"] == "tool_call":
            said = hook("PreToolUse", **call)
            rules = re.findall(r"\[([a-z-]+\.[a-z-]+), id", said.get("permissionDecisionReason", ""))
            yield said.get("permissionDecision", "allow"), rules[:1]
        elif step["event"] == "tool_result":
            yield hook("PostToolUse", tool_response=step["text"], **call).get(
                "updatedToolOutput", step["text"]
            )
        else:
            yield hook("MessageDisplay", delta=step["text"]).get("displayContent", step["text"])


def by_openclaw(sidecar, project):
    def relay(hook, **event):
        request = {"hook": hook, "event": event, "context": {"sessionKey": "s", "workspaceDir": str(project)}}
        return ask("/internal/openclaw", request, sidecar.port, 60, start=False)["result"] or {}

    for step in STEPS:
        text = step.get("text")
        arguments = {
            OPENCLAW_NAMES.get(name, name): value for name, value in step.get("arguments", {}).items()
        }
        call = {
            "toolName": OPENCLAW_NAMES.get(step.get("tool"), step.get("tool")),
            "toolCallId": step.get("call_id"),
        }
        if step["event"] == "prompt":
            yield relay("before_agent_run", prompt=text, senderIsOwner=True).get("outcome", text)
        elif step["event"] == "tool_call":
            said = relay("before_tool_call", params=arguments, **call)
            yield "ask" if "requireApproval" in said else "block" if said else "allow"
        elif step["event"] == "tool_result":
            said = relay(
                "tool_result", args=arguments, result={"content": [{"type": "text", "text": text}]}, **call
            )
            yield said["result"]["content"][0]["text"] if said else text
        else:
            yield relay("message_sending", content=text).get("content", text)


@pytest.fixture
def verdicts(project):
    return list(by_library(project))


def test_the_sidecar_agrees_field_for_field(verdicts, sidecar, project):
    def comparable(answer):
        """An id that covers a secret is keyed, and each store has its own key."""
        findings = [(f["rule"], f["severity"], f["start"], f["end"], f["quote"]) for f in answer["findings"]]
        return answer["action"], answer["text"], answer["reason"], answer["gaps"], findings

    answers = [comparable(sidecar.check(**step, cwd=str(project))) for step in STEPS]
    assert answers == [comparable(verdict.to_dict()) for verdict in verdicts]


def test_the_claude_code_hook_agrees(verdicts, hook):
    assert list(by_hook(hook)) == [
        (v.action, [f.rule for f in v.findings if f.severity > 1][:1])
        if step["event"] == "tool_call"
        else v.text
        for step, v in zip(STEPS, verdicts)
    ]


def test_the_openclaw_route_agrees(verdicts, sidecar, project):
    assert list(by_openclaw(sidecar, project)) == [
        verdict.action if step["event"] == "tool_call" else verdict.text
        for step, verdict in zip(STEPS, verdicts)
    ]
