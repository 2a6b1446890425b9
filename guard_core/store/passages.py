"""Every finding that a person was told of, whole, for `show` and `allow`."""

from __future__ import annotations

import os

from guard_core.errors import InputError
from guard_core.files import LocalFiles
from guard_core.store import spool
from guard_core.verdict import ID_LENGTH

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from guard_core.verdict import Verdict


def keep(folder: str, record: dict[str, Any], verdict: Verdict) -> None:
    shared = {name: record.get(name) for name in ("version", "time", "session", "kind", "tool", "action")}
    distinct = {finding.id: finding for finding in reversed(verdict.findings)}.values()
    spool.append(folder, spool.PASSAGES, [{**each.to_dict(), "key": each.key, **shared} for each in distinct])


def find(folder: str, finding_id: str) -> dict[str, Any]:
    """The newest finding with this id."""
    finding_id = finding_id.strip("[]() ").lower()
    if len(finding_id) != ID_LENGTH or finding_id.strip("0123456789abcdef"):
        raise InputError(f"an id is {ID_LENGTH} hex digits, as in the alert or in the marker of a cut")
    days, start = os.path.join(folder, spool.PASSAGES), f'{{"id":"{finding_id}"'.encode()
    for name in reversed(LocalFiles().names(days)):
        with open(os.path.join(days, name), "rb") as lines:
            found = list(spool.decode(line for line in lines if line.startswith(start)))
        if found:
            return found[-1]
    raise InputError(f"no alert has the id {finding_id}; it may have expired")
