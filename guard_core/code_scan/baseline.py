"""The findings that a project has accepted, so that CI fails on new ones only."""

from __future__ import annotations

import json
from pathlib import Path

from guard_core.code_scan.findings import ScanResult
from guard_core.code_scan.rules import read_json
from guard_core.errors import InputError

VERSION = 1


def read_baseline(path: Path) -> dict[str, str]:
    """The severity that was accepted, by fingerprint."""
    document = read_json(path, "baseline")
    if not isinstance(document, dict) or not isinstance(document.get("accepted"), list):
        raise InputError(f"{path} is not a baseline: make one with --write-baseline")
    if document.get("version") != VERSION:
        raise InputError(
            f"baseline {path} has version {document.get('version')!r}; this Airlock reads {VERSION}"
        )
    try:
        return {entry["fingerprint"]: entry["severity"] for entry in document["accepted"]}
    except (KeyError, TypeError):
        raise InputError(f"baseline {path}: each entry needs a fingerprint and a severity") from None


def apply_baseline(result: ScanResult, accepted: dict[str, str]) -> None:
    """A finding that was accepted as medium is new again when its guard is removed."""
    findings, result.findings = result.findings, []
    for finding in findings:
        severity = accepted.get(finding.fingerprint)
        is_new = severity is None or (severity == "medium" and finding.severity != "medium")
        (result.findings if is_new else result.known).append(finding)


def write_baseline(path: Path, result: ScanResult) -> None:
    if path.is_file() and path.stat().st_size:
        read_baseline(path)  # Refuses to overwrite some other file, or a newer format.
    accepted = [
        {
            "fingerprint": finding.fingerprint,
            "rule": finding.kind.rule,
            "severity": finding.severity,
            "path": finding.sink.path,
            "function": finding.sink.function,
        }
        for finding in result.known + result.findings
    ]
    accepted.sort(key=lambda entry: (entry["path"], entry["function"], entry["fingerprint"]))
    path.write_text(json.dumps({"version": VERSION, "accepted": accepted}, indent=2) + "\n", encoding="utf-8")
