"""Removes old sessions, events, passages and unsent alerts."""

from __future__ import annotations

import os
import time

from guard_core.files import LocalFiles
from guard_core.store import spool
from guard_core.store.on_disk import SESSIONS
from guard_core.store.private_files import remove_folder, write_private

MOST_SPOOL_BYTES = 256 << 20
_DAY = 86400


def expire(folder: str, days: int) -> None:
    """Looks at most once a day. What cannot be removed now is left for the next time."""
    now, mark = time.time(), os.path.join(folder, "expired")
    try:
        if os.path.exists(mark) and now - os.path.getmtime(mark) < _DAY:
            return
        write_private(mark, b"")
        oldest = now - days * _DAY
        for path in (*_inside(folder, spool.EVENTS), *_inside(folder, spool.PASSAGES)):
            if os.path.getmtime(path) < oldest:
                os.unlink(path)
        _trim(_inside(folder, spool.EVENTS))
        _trim(_inside(folder, spool.PASSAGES))
        for path in (*_inside(folder, SESSIONS), *_inside(folder, spool.OUTBOXES)):
            if max(map(os.path.getmtime, [path, *_inside(path)])) < oldest:
                remove_folder(path)
    except OSError:
        pass


def _trim(days: list[str]) -> None:
    """Remove the oldest days while there is too much. The newest, which hooks append to, stays."""
    size = sum(map(os.path.getsize, days))
    for path in days[:-1]:
        if size > MOST_SPOOL_BYTES:
            size -= os.path.getsize(path)
            os.unlink(path)


def _inside(*parts: str) -> list[str]:
    return [os.path.join(*parts, name) for name in LocalFiles().names(os.path.join(*parts))]
