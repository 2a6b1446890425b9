"""Memory that the proxy can lose at any time, at the cost of doing work again."""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import Generic, TypeVar

Value = TypeVar("Value")

ENTRY_BYTES = 250  # what Python spends on an entry, apart from its value


class Cache(Generic[Value]):
    """Drops what was used least recently. Threads may share it."""

    def __init__(self, most_bytes: int) -> None:
        self._entries: OrderedDict[str, tuple[Value, int]] = OrderedDict()
        self._room = most_bytes
        self._lock = threading.Lock()

    def get(self, key: str) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: str, value: Value, size: int = 0) -> bool:
        """True if the key is new."""
        with self._lock:
            old = self._entries.pop(key, None)
            self._entries[key] = (value, size + ENTRY_BYTES)
            self._room += (old[1] if old else 0) - size - ENTRY_BYTES
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]
            return old is None
