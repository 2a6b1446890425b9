"""State in a folder that parallel hooks share. No step waits on a lock."""

from __future__ import annotations

import os

from guard_core.digests import digest
from guard_core.session import Session, encode_by_kind
from guard_core.store import spool
from guard_core.store.private_files import append_private, remove_folder, write_private

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from guard_core.session import Fact, Lines
    from guard_core.store.allowances import Allowances
    from guard_core.verdict import Verdict

SESSIONS = "sessions"
ALLOWANCES_FILE = "allowances.jsonl"
PAUSE_FILE = "pause.json"
_FACTS = ".v1.facts"
_KEY_FILE, _KEY_LENGTH = "fingerprint-v1.key", 32
_MAP_FROM = 1 << 18  # bytes; below this, a read costs less than importing mmap


class DiskStore:
    def __init__(self, folder: str) -> None:
        self.folder: str | None = folder
        self._root = folder
        self._key = b""
        self._allowances: Allowances | None = None

    def paused(self) -> bool:
        if not os.path.exists(os.path.join(self._root, PAUSE_FILE)):
            return False
        from guard_core.store.pause import seconds_left

        return seconds_left(self._root) > 0

    def session(self, name: str) -> Session:
        folder = self._session_folder(name)
        try:
            kinds = {file.removesuffix(_FACTS) for file in os.listdir(folder) if file.endswith(_FACTS)}
        except FileNotFoundError:
            return Session()
        return Session(kinds, lambda kind: _read_lines(os.path.join(folder, kind + _FACTS)))

    def remember(self, name: str, facts: Sequence[Fact]) -> None:
        for kind, lines in encode_by_kind(facts).items():
            append_private(os.path.join(self._session_folder(name), kind + _FACTS), lines)

    def forget(self, name: str) -> None:
        remove_folder(self._session_folder(name))

    def fingerprint(self, value: str) -> str:
        self._key = self._key or self._load_key()
        return digest(value, self._key)

    def allowed(self, keys: Sequence[str], cwd: str) -> bool:
        if not os.path.exists(os.path.join(self._root, ALLOWANCES_FILE)):
            return False
        from guard_core.store.allowances import Allowances

        self._allowances = self._allowances or Allowances(self._root)
        return self._allowances.cover(keys, cwd)

    def log(self, record: dict[str, Any], verdict: Verdict) -> bool | None:
        spool.append(self._root, spool.EVENTS, [record])
        if verdict.intended != "allow":
            from guard_core.store.passages import keep

            keep(self._root, record, verdict)
        return True

    def _session_folder(self, name: str) -> str:
        return os.path.join(self._root, SESSIONS, digest(name))

    def _load_key(self) -> bytes:
        path, fresh = os.path.join(self._root, _KEY_FILE), os.urandom(_KEY_LENGTH)
        try:
            if not os.path.exists(path):
                write_private(path, fresh, replace=False)
            with open(path, "rb") as file:
                key = file.read(_KEY_LENGTH)
            if len(key) == _KEY_LENGTH:
                return key
            write_private(path, fresh)
        except OSError:
            pass  # facts cannot be saved either, and that is reported
        return fresh


def _read_lines(path: str) -> Lines:
    with open(path, "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size < _MAP_FROM:
            return file.readall()
        import mmap

        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
