"""Scan text for prompt injection. Exits with 1 if anything is flagged."""

from __future__ import annotations

import argparse
import binascii
import bisect
import itertools
import sys
from typing import Any

from guard_core import settings
from guard_core.backends import media
from guard_core.backends.installed import LayerError
from guard_core.cli import inputs
from guard_core.cli.output import Progress, plural, print_json, say, warn
from guard_core.config import state_dir
from guard_core.detect.secrets import redact
from guard_core.errors import InputError
from guard_core.events import TOOL_RESULT, Event
from guard_core.guard import Guard
from guard_core.local import local_policy
from guard_core.store.in_memory import MemoryStore
from guard_core.text.charset import decode_bytes
from guard_core.text.printable import printable
from guard_core.verdict import FORMAT_VERSION, LIKELY, SEVERITY_NAMES, Gap

Report = dict[str, Any]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="PATH|URL|-", help="standard input, by default")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.add_argument(
        "--source",
        choices=("tool", "document", "user"),
        default="tool",
        help="where the text comes from (default: tool)",
    )
    parser.add_argument(
        "--block-at",
        type=_severity,
        default=LIKELY,
        metavar="LEVEL",
        help="flag from this severity: 1 or doubtful, 2 or likely (default), 3 or certain",
    )


def run(args: argparse.Namespace) -> int:
    if not args.inputs and sys.stdin.isatty():
        raise InputError("nothing to scan: give a path or a URL, or pipe text in")
    scanner = Scanner(args.source, args.block_at)
    errors: list[str] = []
    names = list(inputs.expand(args.inputs or ["-"], errors))
    reports = []
    with Progress("Scanning", len(names)) as progress:
        for name in names:
            try:
                reports.append(scanner.report(name, inputs.read(name)))
            except InputError as error:
                errors.append(redact(str(error)))
            progress.advance()
    errors += [f"{report['input']}: {media.BROKEN}" for report in reports if _is_broken(report)]
    flagged = any(report["flagged"] for report in reports)
    if args.json:
        print_json({"version": FORMAT_VERSION, "flagged": flagged, "results": reports, "errors": errors})
    elif reports or not errors:
        print_reports(reports)
    for message in errors:
        warn(message)
    return 2 if errors else int(flagged)


class Scanner:
    """Scanning is no session: it remembers nothing and logs nothing."""

    def __init__(self, source: str = "tool", flag_at: int = LIKELY) -> None:
        policy = local_policy()
        if policy.disable:
            warn("the guard is switched off by a setting, so nothing is scanned")
        policy.alignment = policy.audit = False
        self._store = MemoryStore(folder=state_dir())
        self._guard = Guard(policy, _store=self._store)
        self._source = source
        self._flag_at = flag_at

    def report(self, name: str, data: bytes) -> Report:
        event = self._event(data)
        verdict = self._guard.check(event)
        self._store.forget(event.session)
        if event.media and (cause := self._why_media_is_unread()):
            verdict.gaps.append(Gap(media.LAYER, f"the image or PDF was not read: {cause}"))
        findings = sorted(
            (finding for finding in verdict.findings if finding.severity >= min(self._flag_at, LIKELY)),
            key=lambda finding: finding.start,
        )
        starts = _line_starts(event.text) if findings else []
        return {
            "input": redact(name),
            "action": verdict.action,
            "flagged": any(finding.severity >= self._flag_at for finding in findings),
            "findings": [{**each.to_dict(), **_place(starts, each.start)} for each in findings],
            "gaps": verdict.to_dict()["gaps"],
        }

    def _why_media_is_unread(self) -> str:
        if not self._guard.policy.ocr:
            return "that layer is switched off"
        try:
            return "" if media.is_set_up(state_dir()) else "that needs airlock-guard[ocr] and tesseract"
        except LayerError as error:
            return str(error)

    def _event(self, data: bytes) -> Event:
        # An image's bytes are scanned as text too: a forged signature must not hide what follows it.
        text, kind = decode_bytes(data), inputs.media_type(data)
        if kind:
            encoded = binascii.b2a_base64(data, newline=False).decode()
            return Event(TOOL_RESULT, text=_readable_runs(data), media=[(kind, encoded)])
        if "\n" not in text:  # old Mac line ends
            text = text.replace("\r", "\n")
        if self._source == "user":
            return Event.prompt(text, owner=False)
        return Event.tool_result(text, source=self._source)


def print_reports(reports: list[Report]) -> None:
    for report in reports:
        name = "stdin" if report["input"] == "-" else printable(report["input"])
        for finding in report["findings"]:
            place = f"{name}:{finding['line']}:{finding['column']}"
            say(f"{place}: {SEVERITY_NAMES[finding['severity']]} {finding['rule']}: {finding['message']}")
            say(f"    {printable(finding['quote'], 600)}")
        for gap in report["gaps"]:
            say(f"{name}: not fully checked: {gap['check']}: {gap['message']}")
    flagged = sum(report["flagged"] for report in reports)
    partly = sum(bool(report["gaps"]) for report in reports)
    ending = f", {partly:,} not fully checked." if partly else "."
    print(f"{plural(len(reports), 'input')} scanned, {flagged or 'none'} flagged{ending}")


def _is_broken(report: Report) -> bool:
    return any(gap["message"] == media.BROKEN for gap in report["gaps"])


def _readable_runs(data: bytes) -> str:
    import re

    return "\n".join(run.decode("ascii") for run in re.findall(rb"[ -~\t\r\n]{24,}", data))


def _line_starts(text: str) -> list[int]:
    return [0, *itertools.accumulate(len(line) + 1 for line in text.split("\n"))]


def _place(line_starts: list[int], offset: int) -> dict[str, int]:
    line = bisect.bisect_right(line_starts, offset)
    return {"line": line, "column": offset - line_starts[line - 1] + 1}


def _severity(word: str) -> int:
    try:
        return settings.severity(word)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
