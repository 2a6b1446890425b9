"""List past events: by default those that a person was told of."""

from __future__ import annotations

import argparse
import json
import sys
import time
from typing import Any

from guard_core.cli import log_reading
from guard_core.cli.output import print_json
from guard_core.errors import InputError
from guard_core.store.event_log import EventLog, Filter, Queries
from guard_core.store.event_log.queries import END, outcomes_named
from guard_core.store.records import ALERTS, OUTCOMES
from guard_core.text.printable import printable
from guard_core.verdict import FORMAT_VERSION

_FOLLOW_SECONDS = 0.3
_FOLLOW_PAGE = 1000
_QUOTE_LENGTH = 160


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--all", action="store_true", help="also events that passed in silence")
    add("--outcome", metavar="LIST", help=f"any of {','.join(OUTCOMES)}")
    add("--session", default="", help="a session's name, or its start")
    add("--rule", default="", help="a rule id, or a boundary such as egress")
    add("--tool", default="", help="a tool's name")
    add("--component", default="", help="skill:NAME or mcp:NAME")
    add("--id", default="", help="an alert's id")
    add("--since", type=log_reading.moment, default=0, metavar="WHEN", help="such as 2h, 7d or 2030-01-31")
    add("--until", type=log_reading.moment, default=END, metavar="WHEN", help="likewise")
    add("-n", "--limit", type=int, default=20, metavar="N", help="the newest N (default 20)")
    add("-f", "--follow", action="store_true", help="go on printing events as they happen")
    add("--json", action="store_true", help="print JSON; with --follow, one event a line")


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.limit < END:
        raise InputError("--limit must be a count, from 0 up")
    wanted = _filter(args)
    with log_reading.opened() as log:
        events, last = log.read(lambda queries: (queries.events(wanted, args.limit), queries.last_seq()))
    events = log_reading.for_this_reader(events[::-1])
    if args.json and not args.follow:
        print_json({"version": FORMAT_VERSION, "events": events})
        return 0
    _print(events, args.json)
    if args.follow:
        _follow(log, wanted._replace(after=last), args.json)
    elif not events:
        print("No event matches." if last else "Nothing has been logged yet.")
        if last and wanted.outcomes == ALERTS:
            print("--all also lists those that passed in silence.")
    return 0


def _filter(args: argparse.Namespace) -> Filter:
    usual = OUTCOMES if args.all or args.id or args.rule else ALERTS
    return Filter(
        outcomes_named(args.outcome) if args.outcome else usual,
        session=args.session,
        tool=args.tool,
        component=args.component,
        rule=args.rule,
        finding=args.id.lower(),
        since=args.since,
        until=args.until,
    )


def _follow(log: EventLog, wanted: Filter, as_json: bool) -> None:
    def next_page(queries: Queries) -> tuple[list[dict[str, Any]], int]:
        return queries.events(wanted, _FOLLOW_PAGE, oldest_first=True), queries.last_seq()

    while True:
        events, last = log.read(next_page)
        _print(log_reading.for_this_reader(events), as_json)
        if len(events) == _FOLLOW_PAGE:
            last = events[-1]["seq"]
        else:
            time.sleep(_FOLLOW_SECONDS)
        wanted = wanted._replace(after=last)


def _print(events: list[dict[str, Any]], as_json: bool) -> None:
    for event in events:
        print(json.dumps({"version": FORMAT_VERSION, **event}) if as_json else "\n".join(_lines(event)))
    sys.stdout.flush()


def _lines(event: dict[str, Any]) -> list[str]:
    parts = [
        time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(event["time"])),
        f"{event['outcome']:5}",
        f"{event['kind'].replace('_', ' ')} {event['tool']}".strip(),
        event["session"] and f"session {event['session']}",
        "" if event["trust"] is None else f"trust {event['trust']}",
        "(audit mode: not enforced)" if event["audit"] else "",
    ]
    lines = ["  ".join(filter(None, parts))]
    for finding in event["findings"]:
        after = f" (after {finding['cause']})" if finding["cause"] else ""
        lines.append("    " + printable(f"{finding['id']} {finding['rule']}: {finding['message']}{after}"))
        if finding["quote"]:
            lines.append(f"      | {printable(finding['quote'], _QUOTE_LENGTH)}")
    return lines + [f"    {printable(gap)}" for gap in event["gaps"]]
