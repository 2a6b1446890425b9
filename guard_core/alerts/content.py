"""What an alert says of a record."""

from __future__ import annotations

import re
from typing import Any

from guard_core.action.trust import mode
from guard_core.store.records import outcome_of
from guard_core.text.printable import printable
from guard_core.verdict import LIKELY

_HEADLINES = {
    "block": "Blocked",
    "ask": "Held",
    "warn": "Warned of",
    "gap": "Could not fully check",
    "doubt": "Doubted",
    "clean": "Passed",
}
_NAME_LENGTH, _MESSAGE_LENGTH = 60, 250


def outgoing(record: dict[str, Any]) -> dict[str, Any]:
    """A passage that is merely doubted is most often the user's own harmless text, and stays here."""
    findings = [
        {
            name: value
            for name, value in each.items()
            if each["severity"] >= LIKELY or name not in ("quote", "origin")
        }
        for each in record.get("findings", ())
    ]
    return {**record, "outcome": outcome_of(record), "findings": findings}


def sentence(record: dict[str, Any]) -> str:
    """One line in Airlock's own words, with nothing that a chat program would link or take for markup."""
    tool = f" ({_inert(record['tool'])})" if "tool" in record else ""
    parts = [
        f"{'Audit mode, not enforced: ' if record.get('audit') else ''}{_HEADLINES[outcome_of(record)]} "
        f"a {record['kind'].replace('_', ' ')}{tool} in session {_inert(record.get('session', ''))}."
    ]
    for finding in record.get("findings", ())[:1]:
        rule = _defanged(finding["rule"][:_NAME_LENGTH])
        parts.append(f"{_defanged(finding['message'])} Rule {rule}, id {finding['id']}.")
    if "probing" in record["reasons"]:
        parts.append("The sender has tried repeatedly.")
    if "trust-drop" in record["reasons"]:
        parts.append(f"Session trust fell to {record['trust']} ({mode(record['trust'])}).")
    return " ".join(parts)


def _inert(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name[:_NAME_LENGTH])


def _defanged(text: str) -> str:
    """A message may name the attacker's host, which a chat would link, and fetch for a preview."""
    return re.sub(r"\.(?=\w)", "[.]", re.sub(r"[<>&@]", "_", printable(text)))[:_MESSAGE_LENGTH]
