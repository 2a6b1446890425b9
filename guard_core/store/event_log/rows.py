"""A spool record as a row, and a row as the event that readers see."""

from __future__ import annotations

import json
import sqlite3
from typing import Any, NamedTuple

from guard_core.store.records import OUTCOMES, outcome_of
from guard_core.text.printable import printable
from guard_core.verdict import ACTIONS, ALLOW

Json = dict[str, Any]

TRUST_LABEL = "trust"
_NAMES = ("id", "session", "kind", "tool", "component")
_FINDING_TEXTS = ("id", "rule", "message", "quote", "origin", "cause")
_FINDING_NUMBERS = ("severity", "start", "end")
_LAST_TIME = 1 << 35


class Row(NamedTuple):
    seq: int
    time: float
    outcome: int
    id: str
    session: str
    kind: str
    tool: str
    component: str
    detail: Json  # audit, findings, gaps and trust, where there are any

    def stored(self) -> tuple[Any, ...]:
        return (*self[:-1], json.dumps(self.detail, separators=(",", ":")) if self.detail else None)

    def rules(self) -> set[str]:
        return {name_of(finding["rule"]) for finding in self.detail.get("findings", ())}

    def labels(self) -> set[str]:
        """What it can be looked up by, besides its columns."""
        if not self.detail:
            return set()
        rules = self.rules()
        labels = {f"rule:{name}" for rule in rules for name in (rule, rule.partition(".")[0])}
        labels.update(f"finding:{name_of(finding['id'])}" for finding in self.detail.get("findings", ()))
        return labels | {TRUST_LABEL} if "trust" in self.detail else labels


def name_of(value: Any) -> str:
    """SQLite refuses half a surrogate pair, which a host can put in any name."""
    return value if isinstance(value, str) and value.isprintable() else printable(str(value))


def row_of(record: Json, seq: int) -> Row | None:
    """None for a record that damage has bent out of shape. Unknown fields are ignored."""
    try:
        if not 0 < record["time"] < _LAST_TIME:
            return None
        detail = _detail(record)
        outcome = OUTCOMES.index(outcome_of(record))
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        return None
    id, session, kind, tool, component = (name_of(record.get(name, "")) for name in _NAMES)
    return Row(seq, record["time"], outcome, id, session, kind, tool, component, detail)


def event_of(stored: tuple[Any, ...]) -> Json:
    seq, time, outcome, id, session, kind, tool, component, detail = stored
    try:
        return {
            "seq": seq,
            "id": id,
            "time": time + 0.0,
            "session": session,
            "kind": kind,
            "tool": tool,
            "component": component,
            "outcome": OUTCOMES[outcome],
            "action": OUTCOMES[outcome] if OUTCOMES[outcome] in ACTIONS else ALLOW,
            "audit": False,
            "findings": [],
            "gaps": [],
            "trust": None,
            **(json.loads(detail) if detail else {}),
        }
    except (ValueError, TypeError, IndexError):
        raise sqlite3.DatabaseError("a row is damaged") from None


def _detail(record: Json) -> Json:
    detail: Json = {}
    if record.get("audit"):
        detail["audit"] = True
    if "findings" in record:
        detail["findings"] = [
            {name: str(finding.get(name, "")) for name in _FINDING_TEXTS}
            | {name: int(finding.get(name, 0)) for name in _FINDING_NUMBERS}
            for finding in record["findings"]
        ]
    if "gaps" in record:
        detail["gaps"] = [str(gap) for gap in record["gaps"]]
    if "trust" in record:
        detail["trust"] = min(max(int(record["trust"]), 0), 100)
    return detail
