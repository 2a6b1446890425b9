"""What the guard remembers of a session: a list of facts that only grows.

Facts are lines of `kind`, `key` and JSON data, separated by tabs. They are searched as bytes and
never parsed whole, so a long session costs little more than a new one.
"""

from __future__ import annotations

from guard_core import jsonio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from mmap import mmap
    from typing import Any


class Fact:
    """Something to remember. It never holds a secret, only a keyed fingerprint of one."""

    __slots__ = ("data", "key", "kind")

    def __init__(self, kind: str, key: str = "", data: Any = True) -> None:
        self.kind = kind
        self.key = key
        self.data = data

    def encode(self) -> bytes:
        # The line break comes first, so that a write torn by a kill cannot spoil the next fact.
        return _prefix(self.kind, self.key) + jsonio.dumps([self.data]).encode("ascii")

    def __repr__(self) -> str:
        return f"Fact({self.kind!r}, {self.key!r}, {self.data!r})"


def _prefix(kind: str, key: str | None) -> bytes:
    return (f"\n{kind}\t" if key is None else f"\n{kind}\t{jsonio.dumps(key)}\t").encode("ascii")


class Session:
    """A read-only view of the facts from before the present event. A miss scans them all once."""

    __slots__ = ("_lines",)

    def __init__(self, lines: bytes | bytearray | mmap = b"") -> None:
        self._lines = lines

    def get(self, kind: str, key: str = "") -> Any:
        """The data of the newest such fact, or None."""
        for fact in self.facts(kind, key):
            return fact.data
        return None

    def has(self, kind: str, key: str | None = None) -> bool:
        return any(True for _ in self.facts(kind, key))

    def mentions(self, text: str) -> bool:
        """Whether any key or data holds `text`. A cheap filter before a closer look."""
        return self._lines.find(jsonio.dumps(text)[1:-1].encode("ascii")) >= 0

    def facts(self, kind: str, key: str | None = None) -> Iterator[Fact]:
        """Facts of one kind, with any key unless given, newest first and parsed one at a time."""
        lines, prefix = self._lines, _prefix(kind, key)
        start = lines.rfind(prefix)
        while start >= 0:
            end = lines.find(b"\n", start + 1)
            yield from _decode(lines[start + 1 : end if end >= 0 else None])
            start = lines.rfind(prefix, 0, start)

    def all(self) -> Iterator[Fact]:
        """Every fact, oldest first. Only for handing them on to another session."""
        for line in self._lines[:].split(b"\n"):
            yield from _decode(line)


def _decode(line: bytes | bytearray) -> tuple[Fact, ...]:
    try:
        kind, key, data = line.decode("ascii").split("\t")
        return (Fact(kind, jsonio.loads(key), jsonio.loads(data)[0]),)
    except (ValueError, LookupError, TypeError):  # a torn or damaged line costs only itself
        return ()
