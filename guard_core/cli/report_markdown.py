"""The audit trail. Logged text stands only in code spans, where it cannot become a link, image or tag."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from guard_core.cli.output import plural
from guard_core.text.printable import printable

Json = dict[str, Any]

_COLUMNS = {
    "checks": "Checks",
    "block": "Blocked",
    "ask": "Held",
    "warn": "Warned",
    "gap": "Gaps",
    "dismissals": "Dismissals",
}


def utc(moment: float, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return time.strftime(form, time.gmtime(moment))


def markdown(figures: Json, alerts: list[Json]) -> str:
    days, totals = figures["days"], figures["totals"]
    lines = [f"# Airlock report, {days[0]['day']} to {days[-1]['day']}", "", "Days and times are in UTC."]
    if totals["audit"]:
        lines[-1] += f" Audit mode logged {plural(totals['audit'], 'alert')} that it did not enforce."
    by_day = [(day["day"], *_counts(day), _lowest_trust([day])) for day in days]
    rules = [(_code(each["rule"]), f"{each['count']:,}") for each in figures["rules"]]
    sections = {
        "By day": _table(
            ("Day", *_COLUMNS.values(), "Lowest trust"),
            [*by_day, ("Total", *_counts(totals), _lowest_trust(days))],
        ),
        "Top rules": _table(("Rule", "Alerts"), rules),
        "Session trust": _score_history(days),
        "Dismissals": map(_dismissal, figures["dismissals"]),
        "Alerts": (line for event in alerts for line in _alert(event)),
    }
    for title, body in sections.items():
        lines += ["", f"## {title}", "", *(list(body) or ["None."])]
    return "\n".join(lines)


def _code(text: str) -> str:
    shown = printable(text).replace("`", "'")
    return f"`{shown}`" if shown else "-"


def _table(head: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = [head, ["---", *["---:"] * (len(head) - 1)], *rows] if rows else []
    return ["| " + " | ".join(cell.replace("|", "/") for cell in line) + " |" for line in lines]


def _counts(figures: Json) -> list[str]:
    return [f"{figures[name]:,}" for name in _COLUMNS]


def _lowest_trust(days: Iterable[Json]) -> str:
    return str(min((score["trust"] for day in days for score in day["scores"]), default="-"))


def _score_history(days: list[Json]) -> list[str]:
    history: dict[str, list[str]] = {}
    for day in days:
        for score in day["scores"]:
            history.setdefault(score["session"], []).append(str(score["trust"]))
    return [f"- {_code(session)}: {', '.join(scores)}" for session, scores in history.items()]


def _dismissal(entry: Json) -> str:
    start = f"- {utc(entry['time'])} {_code(entry['id'])}"
    if entry["undone"]:
        return f"{start} undone"
    where = f" in {_code(entry['repository'])}" if entry["repository"] else ""
    until = f" until {utc(entry['expires'])}" if entry["expires"] else ""
    return f"{start} {_code(entry['rule'])}: allowed {_code(entry['key'])}{where}{until}"


def _alert(event: Json) -> Iterator[str]:
    what = _code(f"{event['kind']} {event['tool']}")
    session = f" in session {_code(event['session'])}" if event["session"] else ""
    yield f"- {utc(event['time'])} **{event['outcome']}**{' (not enforced)' * event['audit']} {what}{session}"
    for finding in event["findings"]:
        yield f"  - {_code(finding['id'])} {_code(finding['rule'])}: {_code(finding['message'])}"
        for field, label in (("quote", "Passage"), ("origin", "From"), ("cause", "Caused by")):
            if finding[field]:
                yield f"    - {label}: {_code(finding[field])}"
    yield from (f"  - Gap: {_code(gap)}" for gap in event["gaps"])
