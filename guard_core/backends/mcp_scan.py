"""A second opinion on one MCP server from `snyk-agent-scan`, the program that `mcp-scan` forwards to."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from guard_core.verdict import DOUBTFUL, LIKELY, Finding

NOTICE = (
    "mcp-scan is on: it starts each server once more, and uploads its configuration and tool list "
    "to Snyk, with this machine's host and user name."
)
INSTALL = "pipx install snyk-agent-scan"
SERVICE_SECONDS = 90
FLAGGED_FROM = 300  # of 1000: the end of the scanner's own lowest band

_PROGRAM = "snyk-agent-scan"
_INJECTION = "prompt_injection_tool_desc"
_RISKS = {
    _INJECTION: "a prompt injection in a tool",
    "untrusted_content": "tools that bring in strangers' text",
    "private_data": "tools that read private data",
    "destructive_capabilities": "tools that can destroy data",
}
_FAILURES = {
    "analysis_error": "its service refused the request or could not be reached",
    "server_startup": "it could not start the server",
    "server_http_error": "it could not reach the server",
}


class _Failed(Exception):
    pass


def program() -> str | None:
    """pipx puts only the forwarder on PATH, and the scanner lies beside its real file."""
    forwarder = shutil.which("mcp-scan")
    beside = forwarder and shutil.which(_PROGRAM, path=os.path.dirname(os.path.realpath(forwarder)))
    return shutil.which(_PROGRAM) or beside


def obstacle() -> str:
    if not program():
        return f"it is not installed ({INSTALL})"
    return "" if os.environ.get("SNYK_TOKEN") else "it needs a Snyk account's token in SNYK_TOKEN"


def opinions(entry: dict[str, Any], folder: str, location: str, seconds: float) -> list[Finding]:
    """`entry` is one server of an `mcpServers` object, which the user has agreed to start in `folder`."""
    try:
        return list(_findings(json.loads(_run(entry, folder, seconds)), location))
    except _Failed as error:
        cause = str(error)
    except (ValueError, LookupError, TypeError, AttributeError):
        cause = "its answer is not in the form of version 0.6"
    return [Finding("supply-chain.broken", DOUBTFUL, f"mcp-scan did not check it: {cause}.", origin=location)]


def _run(entry: dict[str, Any], folder: str, seconds: float) -> bytes:
    if cause := obstacle():
        raise _Failed(cause)
    # Given the user's own file, it would also start the servers that the user did not agree to.
    with tempfile.TemporaryDirectory() as scratch:
        config = Path(scratch, "mcp.json")
        config.write_text(json.dumps({"mcpServers": {"server": entry}}))
        command = [str(program()), "scan", str(config), "--json", "--no-skills"]
        command += ["--dangerously-run-mcp-servers", "--suppress-mcpserver-io=true"]
        command += ["--server-timeout", str(seconds), "--storage-file", str(Path(scratch, "storage"))]
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds + SERVICE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise _Failed("it did not finish in time") from None
        except OSError as error:
            raise _Failed(f"it could not be started ({error.strerror})") from None
    if done.returncode:
        raise _Failed(f"it ended with status {done.returncode}")
    return done.stdout


def _findings(answer: dict[str, Any], location: str) -> Iterator[Finding]:
    (scanned,) = answer["scan_path_responses"]
    for part in (scanned, *scanned["server_risks"]):
        if error := part.get("error"):
            raise _Failed(_FAILURES.get(error.get("category"), "it reported an error"))
    (server,) = scanned["server_risks"]
    for name, risk in server["risk_indexes"].items():
        if risk and (score := int(risk["score"])):
            yield Finding(
                "supply-chain.mcp-scan",
                LIKELY if name == _INJECTION and score >= FLAGGED_FROM else DOUBTFUL,
                f"mcp-scan reports {_RISKS.get(name, 'a risk')} (score {score} of 1000).",
                quote=str(risk["evidence"]),
                origin=location,
            )
