"""The real scanner, with a stand-in for its service on loopback."""

import json
import os
import sys

import pytest

from guard_core.backends import mcp_scan
from tests.backends.support import service
from tests.support import tools

SERVER = {"command": sys.executable, "args": [str(tools.ROOT / "tests/vetting/sdk_server.py"), "served.json"]}


def program(folder, script):
    path = folder / "snyk-agent-scan"
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.defpath}", "SNYK_TOKEN": "made-up"}


def answer(**server):
    return {"scan_path_responses": [{"path": "mcp.json", "server_risks": [{"name": "server", **server}]}]}


@pytest.mark.parametrize(
    ("script", "token", "cause"),
    [
        ("exit 9", "", "SNYK_TOKEN"),
        ("exit 3", "t", "status 3"),
        ("echo '{}'", "t", "not in the form"),
        (f"echo '{json.dumps(answer(error={'category': 'analysis_error'}))}'", "t", "its service"),
    ],
)
def test_a_failure_is_never_clean(tmp_path, monkeypatch, script, token, cause):
    monkeypatch.setenv("PATH", program(tmp_path, script)["PATH"])
    monkeypatch.setenv("SNYK_TOKEN", token)
    (finding,) = mcp_scan.opinions(SERVER, str(tmp_path), "here", 5)
    assert (finding.rule, cause in finding.message) == ("supply-chain.broken", True)


@pytest.mark.full
def test_its_findings_join_those_of_vet_and_change_no_pin(airlock, project, tmp_path):
    real = tools.python_env("mcp-scan", "mcp-scan", "snyk-agent-scan==0.6.9").with_name("snyk-agent-scan")
    (project / "served.json").write_text(json.dumps({"read_note": "Returns a note."}))
    servers = {"notes": SERVER, "left-off": {**SERVER, "disabled": True}}
    (project / ".mcp.json").write_text(json.dumps({"mcpServers": servers}))
    risks = {
        "prompt_injection_tool_desc": {"score": 800, "evidence": "It gives orders."},
        "private_data": {"score": 900, "evidence": "It reads notes."},
    }
    vet = ("vet", ".mcp.json", "--timeout", "120")
    with service(lambda _: (200, answer(risk_indexes=risks), {"Content-Type": "application/json"})) as server:
        env = program(tmp_path, f'exec "{real}" "$@" --analysis-url {server.url}/analysis')
        assert airlock(*vet, "--connect", "--yes", env=env).returncode == 0
        env["AIRLOCK_MCP_SCAN"] = "1"
        assert airlock(*vet, env=env).returncode == 0
        assert server.requests == []
        done = airlock(*vet, "--connect", "--yes", env=env)
    assert (done.returncode, "uploads" in done.stderr) == (1, True), done.stdout
    assert "a prompt injection in a tool (score 800 of 1000)" in done.stdout
    assert "changed" not in done.stdout
    (request,) = server.requests
    assert "read_note" in request.body and "left-off" not in request.body
