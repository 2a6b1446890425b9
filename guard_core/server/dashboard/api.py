"""The dashboard's JSON routes."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from typing import Any

from guard_core.config import load_settings
from guard_core.errors import InputError, suggestion
from guard_core.server.messages import HttpError, Request, Response, Route, json_response
from guard_core.store.allowances import Allowances
from guard_core.store.event_log import EventLog, Filter, open_log
from guard_core.store.event_log.database import DAY, HOUR
from guard_core.store.event_log.queries import END, outcomes_named
from guard_core.store.pause import seconds_left
from guard_core.store.records import OUTCOMES
from guard_core.verdict import FORMAT_VERSION

PAGE, LARGEST_PAGE = 25, 500
MOST_DAYS = 366
TOP_RULES, RECENT_SESSIONS, MOST_SKILLS = 8, 8, 200
_TEXT_FILTERS = ("session", "tool", "component", "rule", "finding")

Json = dict[str, Any]
Query = Mapping[str, str]


def routes() -> dict[str, Route]:
    return {
        "/api/stats": _route(_stats, "days"),
        "/api/events": _route(_events, "outcome", "since", "until", "before", "limit", *_TEXT_FILTERS),
        "/api/skills": _route(_skills),
    }


def _route(make: Callable[[EventLog, Query], Json], *parameters: str) -> Route:
    def answer(request: Request) -> Response:
        for name in request.query.keys() - parameters:
            raise InputError(
                f"unknown parameter {name[:40]!r}{suggestion(name, parameters) if parameters else ''}"
            )
        try:
            return json_response({"version": FORMAT_VERSION, **make(open_log(), request.query)})
        except OSError as error:
            raise HttpError(500, f"the log cannot be read: {error.strerror}") from None

    return Route(answer)


def _stats(log: EventLog, query: Query) -> Json:
    days, now = _number(query, "days", 7, 1, MOST_DAYS), time.time()
    span = HOUR if days == 1 else DAY
    since = now - days * DAY + span
    stats: Json = log.read(
        lambda queries: {
            "last_seq": queries.last_seq(),
            "periods": queries.periods(span, since, now),
            "rules": queries.top_rules(span, since, now, TOP_RULES),
            "sessions": queries.sessions(RECENT_SESSIONS),
        }
    )
    totals = {name: sum(each[name] for each in stats["periods"]) for name in ("checks", *OUTCOMES, "audit")}
    dismissed = [entry["id"] for entry in Allowances(log.folder).in_force()]
    return {"mode": _mode(log.folder), "span": span, "totals": totals, **stats, "dismissed": dismissed}


def _events(log: EventLog, query: Query) -> Json:
    limit = _number(query, "limit", PAGE, 1, LARGEST_PAGE)
    wanted = Filter(
        outcomes_named(query["outcome"]) if "outcome" in query else OUTCOMES,
        since=_number(query, "since", 0),
        until=_number(query, "until", END),
        before=_number(query, "before", END),
    )._replace(**{name: query[name] for name in _TEXT_FILTERS if name in query})  # type: ignore[arg-type]
    events = log.read(lambda queries: queries.events(wanted, limit + 1))
    return {"events": events[:limit], "next": events[limit - 1]["seq"] if len(events) > limit else None}


def _skills(log: EventLog, query: Query) -> Json:
    return {"skills": log.read(lambda queries: queries.components(MOST_SKILLS))}


def _mode(folder: str) -> str:
    policy = load_settings().policy
    if policy.disable:
        return "off"
    if policy.may_pause and seconds_left(folder):
        return "paused"
    return "audit" if policy.audit else "on"


def _number(query: Query, name: str, default: int, low: int = 0, high: int = END) -> int:
    word = query.get(name, str(default))
    if not (word.isascii() and word.isdigit() and len(word) < 20 and low <= int(word) <= high):
        raise InputError(f"{name} must be a whole number" + (f" from {low} to {high}" if high < END else ""))
    return int(word)
