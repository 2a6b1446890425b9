"""What can be asked of the log."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from guard_core.errors import InputError, suggestion
from guard_core.store.event_log.database import DAY, HOUR
from guard_core.store.event_log.rows import TRUST_LABEL, Json, event_of, name_of
from guard_core.store.event_log.totals import FULL_TRUST
from guard_core.store.records import OUTCOMES

END = 1 << 62


class Filter(NamedTuple):
    """`session` may be the start of a name, and `rule` a boundary. `after` and `before` are `seq` values."""

    outcomes: Sequence[str] = OUTCOMES
    session: str = ""
    tool: str = ""
    component: str = ""
    rule: str = ""
    finding: str = ""
    trust_changed: bool = False
    since: float = 0
    until: float = END
    after: int = 0
    before: int = END


def outcomes_named(text: str) -> list[str]:
    """From a list such as `ask,block`."""
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in OUTCOMES:
            raise InputError(f"unknown outcome {name[:40]!r}{suggestion(name, OUTCOMES)}")
    return names


class Queries:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def last_seq(self) -> int:
        return int(self._run("SELECT last_seq FROM state").fetchone()[0])

    def events(self, wanted: Filter, limit: int, *, oldest_first: bool = False) -> list[Json]:
        """Each outcome is read from an index in order, and SQLite merges them until it has enough."""
        source, values = self._selection(wanted)
        outcomes = sorted({OUTCOMES.index(name) for name in wanted.outcomes})
        order = f"ORDER BY 1 {'ASC' if oldest_first else 'DESC'}"
        merged = " UNION ALL ".join(f"{source} AND x.outcome = {outcome}" for outcome in outcomes)
        query = f"SELECT * FROM events WHERE seq IN ({merged} {order} LIMIT :limit) {order}"
        return [event_of(row) for row in self._run(query, {**values, "limit": limit})]

    def periods(self, span: int, since: float, until: float) -> list[Json]:
        """The counts of each hour or day (UTC) in that time, empty ones too."""
        starts = range(int(since // span) * span, int(until) + 1, span)
        names = ("audit", *OUTCOMES)
        query = f"SELECT start, {', '.join(names)} FROM periods WHERE span = ? AND start >= ?"
        found = {row[0]: row[1:] for row in self._run(query, (span, starts.start))}
        periods = []
        for start in starts:
            counts = found.get(start, (0,) * len(names))
            periods.append({"start": start, "checks": sum(counts[1:]), **dict(zip(names, counts))})
        return periods

    def top_rules(self, span: int, since: float, until: float, limit: int) -> list[Json]:
        return self._objects(
            "SELECT rule, sum(count) AS count FROM rules WHERE span = ? AND start BETWEEN ? AND ? "
            "GROUP BY rule ORDER BY 2 DESC, rule LIMIT ?",
            (span, since - since % span, until, limit),
        )

    def sessions(self, limit: int) -> list[Json]:
        """The most recent first."""
        return self._objects(
            "SELECT name, last, checks, alerts, coalesce(trust, 100) AS trust FROM sessions "
            "ORDER BY last DESC LIMIT ?",
            (limit,),
        )

    def components(self, limit: int) -> list[Json]:
        """The least trusted first."""
        return self._objects(
            f"SELECT name, last, checks, warnings, blocks, trust / {FULL_TRUST}.0 AS trust FROM components "
            "ORDER BY trust, last DESC LIMIT ?",
            (limit,),
        )

    def _objects(self, query: str, values: Sequence[Any]) -> list[Json]:
        cursor = self._run(query, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row)) for row in cursor]

    def _selection(self, wanted: Filter) -> tuple[str, Json]:
        """A query for `seq`, led by the table `x`. Only fixed words enter it: the rest are values."""
        columns = {
            "session": wanted.session and self._full_name(name_of(wanted.session)),
            "component": name_of(wanted.component),
            "tool": name_of(wanted.tool),
        }
        labels = {
            "finding": wanted.finding and f"finding:{name_of(wanted.finding)}",
            "rule": wanted.rule and f"rule:{name_of(wanted.rule)}",
            "trust": TRUST_LABEL if wanted.trust_changed else "",
        }
        by_column, by_label = ([name for name in group if group[name]] for group in (columns, labels))
        terms = ["x.seq > :after AND x.seq < :before"]
        if by_label and (wanted.finding or not wanted.session):  # whichever is likely to be rarer leads
            tables, row = "labels x CROSS JOIN events e ON e.seq = x.seq", "e"
            terms.append(f"x.label = :{by_label.pop(0)}")
        else:
            tables, row = f"events x INDEXED BY by_{by_column[0] if by_column else 'outcome'}", "x"
        terms += [f"{row}.{name} = :{name} AND {row}.{name} != ''" for name in by_column]
        terms += [
            f"EXISTS (SELECT 1 FROM labels WHERE label = :{name} AND outcome = x.outcome AND seq = x.seq)"
            for name in by_label
        ]
        if wanted.since or wanted.until < END:
            terms.append(f"{row}.time >= :since AND {row}.time < :until")
        values = {**columns, **labels, **self._bounds(wanted), "since": wanted.since, "until": wanted.until}
        return f"SELECT x.seq FROM {tables} WHERE {' AND '.join(terms)}", values

    def _bounds(self, wanted: Filter) -> Json:
        """Times as a range of `seq`, so that a search ends where they do."""
        after, before = wanted.after, wanted.before
        if wanted.since or wanted.until < END:
            span = HOUR if wanted.since else DAY
            first, last = self._run(
                "SELECT min(first_seq), max(last_seq) FROM periods "
                "WHERE span = ? AND start > ? AND start < ?",
                (span, wanted.since - span, wanted.until),
            ).fetchone()
            after, before = max(after, (first or 0) - 1), min(before, (last or 0) + 1)
        return {"after": after, "before": before}

    def _full_name(self, start: str) -> str:
        query = "SELECT name FROM sessions WHERE name >= ? AND name < ? ORDER BY name LIMIT 2"
        names: list[str] = [name for (name,) in self._run(query, (start, start + "\U0010ffff"))]
        if len(names) > 1 and names[0] != start:
            raise InputError(f"more than one session starts with {start}, such as {names[0]} and {names[1]}")
        return names[0] if names else start
