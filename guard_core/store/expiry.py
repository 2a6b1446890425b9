"""Removes old sessions, events and passages."""

from __future__ import annotations

import os
import time

from guard_core.files import LocalFiles
from guard_core.store import spool
from guard_core.store.private_files import write_private

_DAY = 86400


def expire(folder: str, days: int) -> None:
    """Looks at most once a day. What cannot be removed now is left for the next time."""
    now, mark = time.time(), os.path.join(folder, "expired")
    try:
        if os.path.exists(mark) and now - os.path.getmtime(mark) < _DAY:
            return
        write_private(mark, b"")
        for kind in ("sessions", spool.EVENTS, spool.PASSAGES):
            for name in LocalFiles().names(os.path.join(folder, kind)):
                path = os.path.join(folder, kind, name)
                if now - os.path.getmtime(path) > days * _DAY:
                    os.unlink(path)
    except OSError:
        pass
