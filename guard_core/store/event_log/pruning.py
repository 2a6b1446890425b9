"""Keeps the log within its days and its rows."""

from __future__ import annotations

import sqlite3

from guard_core.store.event_log.database import DAY, transaction
from guard_core.store.records import OUTCOMES

# Each outcome has a limit of its own, so that a flood of harmless events cannot push a block out.
MOST_ROWS = dict.fromkeys(OUTCOMES, 100_000) | {"clean": 1_000_000}
MOST_NAMES = 100_000  # sessions, and components
ROWS_BETWEEN_LOOKS = 10_000


def prune(connection: sqlite3.Connection, days: int, now: float) -> bool:
    """Whether it was time to look. Whole days go, so that totals agree with the events behind them."""
    oldest = int(now // DAY - days) * DAY
    last_seq, pruned = connection.execute("SELECT last_seq, pruned FROM state").fetchone()
    mark = f"{oldest} {-(-last_seq // ROWS_BETWEEN_LOOKS)}"
    if mark == pruned:
        return False
    with transaction(connection):
        if _drop_old_events(connection, oldest) + _drop_surplus_events(connection):
            connection.execute(
                "DELETE FROM labels WHERE NOT EXISTS (SELECT 1 FROM events WHERE events.seq = labels.seq)"
            )
        for table in ("periods", "rules"):
            connection.execute(f"DELETE FROM {table} WHERE start < ?", (oldest,))
        for table in ("sessions", "components"):
            surplus = f"SELECT name FROM {table} ORDER BY last DESC LIMIT -1 OFFSET {MOST_NAMES}"
            connection.execute(f"DELETE FROM {table} WHERE last < ? OR name IN ({surplus})", (oldest,))
        connection.execute("UPDATE state SET pruned = ?", (mark,))
    return True


def _drop_old_events(connection: sqlite3.Connection, oldest: int) -> int:
    last = "SELECT max(last_seq) FROM periods WHERE start < :oldest"
    return connection.execute(
        f"DELETE FROM events WHERE seq <= ({last}) AND time < :oldest", {"oldest": oldest}
    ).rowcount


def _drop_surplus_events(connection: sqlite3.Connection) -> int:
    last = "SELECT seq FROM events WHERE outcome = :outcome ORDER BY seq DESC LIMIT 1 OFFSET :most"
    return connection.executemany(
        f"DELETE FROM events WHERE outcome = :outcome AND seq <= ({last})",
        [{"outcome": outcome, "most": MOST_ROWS[name]} for outcome, name in enumerate(OUTCOMES)],
    ).rowcount
