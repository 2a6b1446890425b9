"""Append-only files of JSON records, one file a day (UTC). Readers import the events into SQLite."""

from __future__ import annotations

import os
import time

from guard_core import jsonio
from guard_core.store.private_files import append_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

EVENTS = "spool"
PASSAGES = "passages"
OUTBOXES = "alerts"


def append(folder: str, name: str, records: Iterable[dict[str, Any]]) -> None:
    day = time.strftime("%Y-%m-%d", time.gmtime())
    append_private(os.path.join(folder, name, f"{day}.jsonl"), encode(records))


def encode(records: Iterable[dict[str, Any]]) -> bytes:
    # A line break on both sides: a write torn by a kill cannot spoil the record after it.
    return "".join([f"\n{jsonio.dumps(record)}\n" for record in records]).encode("ascii")


def decode(lines: Iterable[bytes]) -> Iterator[dict[str, Any]]:
    """The records among these lines. A torn one is passed over."""
    for line in lines:
        if line.startswith(b"{"):
            try:
                yield jsonio.loads(line.decode("ascii"))
            except (ValueError, RecursionError):
                pass
