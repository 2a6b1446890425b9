"""Removes old sessions, events and passages."""

from __future__ import annotations

import os
import time

from guard_core.files import LocalFiles
from guard_core.store import spool
from guard_core.store.on_disk import SESSIONS
from guard_core.store.private_files import remove_folder, write_private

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
        for session in _inside(folder, SESSIONS):
            if max(map(os.path.getmtime, [session, *_inside(session)])) < oldest:
                remove_folder(session)
    except OSError:
        pass


def _inside(*parts: str) -> list[str]:
    return [os.path.join(*parts, name) for name in LocalFiles().names(os.path.join(*parts))]
