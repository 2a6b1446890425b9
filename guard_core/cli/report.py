"""Write an audit trail in Markdown, or figures per day (UTC) in JSON."""

from __future__ import annotations

import argparse
import time
from collections import Counter, defaultdict
from typing import Any

from guard_core.cli import log_reading
from guard_core.cli.output import print_json
from guard_core.cli.report_markdown import markdown, utc
from guard_core.errors import InputError
from guard_core.store.allowances import Allowances
from guard_core.store.event_log import Filter, Queries
from guard_core.store.event_log.database import DAY
from guard_core.store.records import ALERTS, OUTCOMES
from guard_core.verdict import FORMAT_VERSION

TOP_RULES = 10
MOST_DAYS = 3650
_EVERY = -1

Json = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--days", type=int, default=7, metavar="N", help="today and before (default 7)")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.days <= MOST_DAYS:
        raise InputError(f"--days must be from 1 to {MOST_DAYS}")
    now = time.time()
    since = (now // DAY - args.days + 1) * DAY
    with log_reading.opened() as log:
        figures = log.read(lambda queries: _figures(queries, _dismissals(log.folder, since), since, now))
    if args.json:
        print_json({"version": FORMAT_VERSION, **figures})
    else:
        alerts = log.read(
            lambda queries: queries.events(Filter(ALERTS, since=since), _EVERY, oldest_first=True)
        )
        print(markdown(figures, log_reading.for_this_reader(alerts)))
    return 0


def _figures(queries: Queries, dismissals: list[Json], since: float, now: float) -> Json:
    dismissed = Counter(utc(each["time"], "%Y-%m-%d") for each in dismissals if not each["undone"])
    scores = defaultdict(list)
    for event in queries.events(Filter(trust_changed=True, since=since), _EVERY, oldest_first=True):
        scores[utc(event["time"], "%Y-%m-%d")].append(
            {name: event[name] for name in ("time", "session", "trust")}
        )
    days = []
    for counts in queries.periods(DAY, since, now):
        start = counts.pop("start")
        day, rules = utc(start, "%Y-%m-%d"), queries.top_rules(DAY, start, start, TOP_RULES)
        days.append(
            {"day": day, **counts, "dismissals": dismissed[day], "rules": rules, "scores": scores[day]}
        )
    return {
        "totals": {
            name: sum(day[name] for day in days) for name in ("checks", *OUTCOMES, "audit", "dismissals")
        },
        "rules": queries.top_rules(DAY, since, now, TOP_RULES),
        "days": days,
        "dismissals": dismissals,
    }


def _dismissals(folder: str, since: float) -> list[Json]:
    return [
        {
            **{name: record.get(name, "") for name in ("time", "id", "rule", "key", "repository")},
            "expires": record.get("expires"),
            "undone": bool(record.get("undone")),
        }
        for record in Allowances(folder).history()
        if record.get("time", 0) >= since
    ]
