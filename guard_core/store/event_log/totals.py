"""The running totals: by hour and day, by rule, by session, and by skill or MCP server."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from guard_core.events import PROMPT, TOOL_CALL, TOOL_RESULT
from guard_core.store.event_log.database import DAY, HOUR
from guard_core.store.event_log.rows import Row
from guard_core.store.records import ALERTS, FAULT, OUTCOMES
from guard_core.verdict import ASK, BLOCK, WARN

# A component's trust, in hundredths.
FULL_TRUST, CLEAN_CALL = 100, 10
_COST = {BLOCK: 80, ASK: 15, WARN: 15}

Key = TypeVar("Key")

_ADD_TO_PERIOD = f"""
    INSERT INTO periods VALUES (?, ?, ?, ?, ?, {", ".join("?" for _ in OUTCOMES)}) ON CONFLICT (span, start)
    DO UPDATE SET first_seq = min(first_seq, excluded.first_seq), last_seq = max(last_seq, excluded.last_seq),
        {", ".join(f"{name} = {name} + excluded.{name}" for name in ("audit", *OUTCOMES))}"""
_ADD_TO_RULE = """
    INSERT INTO rules VALUES (?, ?, ?, ?) ON CONFLICT (span, start, rule)
    DO UPDATE SET count = count + excluded.count"""
_ADD_TO_SESSION = """
    INSERT INTO sessions VALUES (?, ?, ?, ?, ?) ON CONFLICT (name)
    DO UPDATE SET last = max(last, excluded.last), checks = checks + excluded.checks,
        alerts = alerts + excluded.alerts, trust = coalesce(excluded.trust, trust)"""


def add(connection: sqlite3.Connection, rows: Sequence[Row]) -> None:
    for hour, group in _grouped(rows, lambda row: int(row.time // HOUR) * HOUR).items():
        _add_to_periods(connection, hour, group)
    for session, group in _grouped(
        [row for row in rows if row.kind != FAULT], lambda row: row.session
    ).items():
        trust = next((row.detail["trust"] for row in reversed(group) if "trust" in row.detail), None)
        alerts = sum(OUTCOMES[row.outcome] in ALERTS for row in group)
        connection.execute(_ADD_TO_SESSION, (session, group[-1].time, len(group), alerts, trust))
    for component, group in _grouped(
        [row for row in rows if row.component], lambda row: row.component
    ).items():
        _add_to_component(connection, component, group)


def _grouped(rows: Sequence[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _add_to_periods(connection: sqlite3.Connection, hour: int, rows: list[Row]) -> None:
    outcomes = Counter(row.outcome for row in rows)
    counts = [sum("audit" in row.detail for row in rows), *(outcomes[each] for each in range(len(OUTCOMES)))]
    # Mere doubt is raised by one harmless document in five, and would top the list for ever.
    rules = Counter(rule for row in rows if OUTCOMES[row.outcome] in _COST for rule in row.rules())
    for span in (HOUR, DAY):
        start = hour - hour % span
        connection.execute(_ADD_TO_PERIOD, (span, start, rows[0].seq, rows[-1].seq, *counts))
        connection.executemany(_ADD_TO_RULE, [(span, start, rule, count) for rule, count in rules.items()])


def _add_to_component(connection: sqlite3.Connection, name: str, rows: list[Row]) -> None:
    known = connection.execute(
        "SELECT checks, warnings, blocks, trust FROM components WHERE name = ?", (name,)
    )
    checks, warnings, blocks, trust = known.fetchone() or (0, 0, 0, FULL_TRUST)
    # A call to a server is clean only once its result is. A skill is invoked, and calls are made under it.
    earning = (TOOL_RESULT,) if name.startswith("mcp:") else (PROMPT, TOOL_CALL)
    for row in rows:
        outcome = OUTCOMES[row.outcome]
        if outcome in _COST:
            trust = max(trust - _COST[outcome], 0)
            blocks += outcome == BLOCK
            warnings += outcome != BLOCK
        elif row.kind in earning and outcome not in ALERTS:
            trust = min(trust + CLEAN_CALL, FULL_TRUST)
    connection.execute(
        "REPLACE INTO components VALUES (?, ?, ?, ?, ?, ?)",
        (name, rows[-1].time, checks + len(rows), warnings, blocks, trust),
    )
