"""The sidecar's token: a file that only its user can read."""

from __future__ import annotations

import os
import re
import secrets
import threading

from guard_core.files import LocalFiles
from guard_core.store.private_files import write_private


class Token:
    """Follows its file, so deleting the file changes the token at once."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._files = LocalFiles()
        self._lock = threading.Lock()
        self._stamp = self._value = ""

    def current(self) -> str:
        with self._lock:
            if not self._stamp or self._files.stamp(self._path) != self._stamp:
                self._value = self._load()
                self._stamp = self._files.stamp(self._path)
            return self._value

    def _load(self) -> str:
        fresh = secrets.token_hex(32)
        if not os.path.exists(self._path):
            write_private(self._path, fresh.encode(), replace=False)
        stored = (self._files.read(self._path) or "").strip()
        if re.fullmatch("[0-9a-f]{64}", stored) and not self._exposed():
            return stored
        write_private(self._path, fresh.encode())
        return fresh

    def _exposed(self) -> bool:
        return os.name == "posix" and bool(os.stat(self._path).st_mode & 0o077)
