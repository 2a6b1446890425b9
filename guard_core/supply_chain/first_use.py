"""Asks before the first call to a server, tool or skill that vetting flagged.

A flag is a session fact. Its key is a tool name, `skill:NAME` or `agent:NAME`, and may end in `*`.
"""

from __future__ import annotations

from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report
    from guard_core.events import Event

FLAG = "flagged"


def check_call(context: Context) -> Report:
    for flag in context.session.facts(FLAG):
        if any(_covers(flag.key, name) for name in _names_of(context.event)):
            message, quote, origin, subject = flag.data[:4]
            yield Finding(
                "supply-chain.first-use", LIKELY, message, quote=quote, origin=origin, subject=subject
            )


def _covers(pattern: str, name: str) -> bool:
    return name.startswith(pattern[:-1]) if pattern.endswith("*") else name == pattern


def _names_of(event: Event) -> list[str]:
    arguments = event.arguments
    used = {"skill": event.skill}
    if event.tool == "Skill":
        used["skill"] = str(arguments.get("skill", "")).strip().lstrip("/")
    elif event.tool in ("Agent", "Task"):
        used["agent"] = str(arguments.get("subagent_type", ""))
    names = [event.tool]
    if event.tool == "ReadMcpResourceTool":
        names.append(server_prefix(str(arguments.get("server", ""))))
    for kind, name in used.items():
        if name:
            names += (f"{kind}:{name}", f"{kind}:{name.rpartition(':')[2]}")
    return names


def server_prefix(server: str) -> str:
    """How Claude Code begins the names of a server's tools."""
    return "mcp__" + "".join([c if c.isascii() and (c.isalnum() or c == "-") else "_" for c in server]) + "__"
