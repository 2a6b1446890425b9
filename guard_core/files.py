"""The bounded reader through which checks see the disk."""

from __future__ import annotations

import os

READ_LIMIT = 1 << 20
_FILE_TYPE, _REGULAR_FILE = 0o170000, 0o100000


class NoFiles:
    """A reader that sees nothing, for a guard on another machine than the agent's."""

    __slots__ = ()

    def read(self, path: str, limit: int = READ_LIMIT) -> str | None:
        """The text in a regular file's first `limit` bytes, or None."""
        return None

    def resolve(self, path: str) -> str:
        """The path with links followed. It need not exist."""
        return os.path.normpath(path)

    def stamp(self, path: str) -> str:
        """A value that changes when the file does; empty if there is none."""
        return ""

    def names(self, folder: str) -> list[str]:
        return []


class LocalFiles(NoFiles):
    __slots__ = ()

    def read(self, path: str, limit: int = READ_LIMIT) -> str | None:
        try:
            # Without O_NONBLOCK, a named pipe would hang the hook until the host kills it.
            with open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as file:
                if os.fstat(file.fileno()).st_mode & _FILE_TYPE != _REGULAR_FILE:
                    return None
                data = file.read(limit)
        except (OSError, ValueError):
            return None
        from guard_core.text.charset import decode_bytes

        return decode_bytes(data)

    def resolve(self, path: str) -> str:
        try:
            return os.path.realpath(path)
        except (OSError, ValueError):
            return super().resolve(path)

    def stamp(self, path: str) -> str:
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return ""
        return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"

    def names(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(folder))
        except (OSError, ValueError):
            return []
