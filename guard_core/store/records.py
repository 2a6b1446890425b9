"""An event as the log and the alerts hold it: no arguments, no results, and no secret."""

from __future__ import annotations

import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from guard_core.events import Event
    from guard_core.session import Fact
    from guard_core.verdict import Finding, Verdict

RECORD_VERSION = 1
MOST_FINDINGS = 8
QUOTE_LENGTH = 400
_NAME_LENGTH = 120


def record_of(event: Event, verdict: Verdict, facts: Sequence[Fact]) -> dict[str, Any]:
    """Fields with nothing to say are left out, since most events are quiet."""
    record = {
        "version": RECORD_VERSION,
        "id": os.urandom(8).hex(),
        "time": round(time.time(), 3),
        "session": event.session[:_NAME_LENGTH],
        "kind": event.kind,
        "action": verdict.intended,
        "audit": verdict.intended != verdict.action,
        "tool": event.tool[:_NAME_LENGTH],
        "component": _component(event)[:_NAME_LENGTH],
        "findings": [_summary(finding) for finding in verdict.findings[:MOST_FINDINGS]],
        "gaps": [str(gap) for gap in verdict.gaps],
        "trust": next((fact.data for fact in facts if fact.kind == "trust"), None),
    }
    return {name: value for name, value in record.items() if value}


def _summary(finding: Finding) -> dict[str, Any]:
    summary = {**finding.to_dict(), "quote": finding.quote[:QUOTE_LENGTH], "cause": finding.cause}
    return {name: value for name, value in summary.items() if value != ""}


def _component(event: Event) -> str:
    """The skill or MCP server behind a call, for the trust board."""
    server, separator, _ = event.tool.removeprefix("mcp__").partition("__")
    return f"skill:{event.skill}" if event.skill else f"mcp:{server}" if separator else ""
