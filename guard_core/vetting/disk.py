"""Walks and reads a stranger's folder within limits. Whatever stays unread becomes a finding."""

from __future__ import annotations

import os

from guard_core.digests import digest
from guard_core.files import LocalFiles
from guard_core.supply_chain.model import DATA, OPAQUE, Part, problem
from guard_core.text.charset import decode_bytes
from guard_core.verdict import DOUBTFUL, LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

TEXT_LIMIT = 2 << 20  # bytes judged of one file
CONFIG_LIMIT = 64 << 20  # `~/.claude.json` grows with use
MOST_ENTRIES = 200_000  # files and folders in one walk
SKIPPED_FOLDERS = frozenset({".git", ".hg", ".svn", "node_modules", ".venv", "venv", ".tox", ".mypy_cache"})

_PROGRAMS = (b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"\x00asm")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".7z", ".rar", ".jar", ".whl", ".pyc")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_files = LocalFiles()


def unread(path: str, cause: str, severity: int = LIKELY) -> Finding:
    return problem("unread", severity, f"Part of it was not vetted: {cause}.", f"{path}: {cause}", path)


def broken(path: str, cause: str) -> Finding:
    return problem("broken", DOUBTFUL, f"A file is broken: {cause}.", "", path)


class Disk:
    """One source's view of the disk. `stamps` holds all that was looked at, to notice a change cheaply."""

    def __init__(self, boundary: str) -> None:
        self._boundary = _files.resolve(boundary)
        self.stamps: dict[str, str] = {}

    def watch(self, path: str) -> None:
        self.stamps[path] = _files.stamp(path)

    def holds(self, path: str) -> bool:
        real = _files.resolve(path)
        return real == self._boundary or real.startswith(self._boundary.rstrip(os.sep) + os.sep)

    def walk(self, root: str) -> Iterator[tuple[str, Finding | None]]:
        """Each file under `root`, and each folder that could not be entered, with the reason."""
        queue, followed, entries = [root], set[tuple[str, str]](), 0
        for folder in queue:  # breadth first, so that padding deep down cannot hide what is near the top
            self.watch(folder)
            try:
                with os.scandir(folder) as listing:
                    children = sorted(listing, key=lambda entry: entry.name)
            except OSError as error:
                yield folder, broken(folder, _cause(error))
                continue
            for child in children:
                if not (os.path.isdir(child.path) if child.is_symlink() else child.is_dir()):
                    yield child.path, None
                elif child.name not in SKIPPED_FOLDERS:
                    flaw = self._link_flaw(child.path, followed) if child.is_symlink() else None
                    if flaw:
                        yield child.path, flaw
                    else:
                        queue.append(child.path)
            entries += len(children)
            if entries > MOST_ENTRIES:
                yield root, unread(root, f"it holds more than {MOST_ENTRIES:,} files")
                return

    def _link_flaw(self, link: str, followed: set[tuple[str, str]]) -> Finding | None:
        if not self.holds(link):
            return unread(link, "a link leads out of the folder")
        target, parent = _files.resolve(link), _files.resolve(os.path.dirname(link))
        if (parent + os.sep).startswith(target + os.sep) or (parent, target) in followed:
            return unread(link, "links form a loop", DOUBTFUL)
        followed.add((parent, target))
        return None

    def part(self, path: str, name: str, role: str, flaws: list[Finding], limit: int = TEXT_LIMIT) -> Part:
        """The file as a part. What goes wrong is added to `flaws`, and leaves the part empty or short."""
        data, size = self._bytes(path, flaws, limit)
        if role == DATA and b"\0" in data[:8192] and not data.startswith(_UTF16_MARKS):
            if data.startswith(_PROGRAMS) or name.lower().endswith(_ARCHIVES):
                flaws.append(_packed(path, data))
            return Part(name, OPAQUE, f"{size} bytes, digest {digest(data)}", path=path)
        if size > limit:
            # Large tables and bundles are common. Large instructions and scripts are padding.
            cause = f"a file is larger than {limit >> 20} MB"
            flaws.append(unread(path, cause, DOUBTFUL if role == DATA else LIKELY))
            return Part(name, role, f"{_text_of(data)}\n({size} bytes)", path=path)
        return Part(name, role, _text_of(data), path=path)

    def _bytes(self, path: str, flaws: list[Finding], limit: int) -> tuple[bytes, int]:
        self.watch(path)
        if not self.holds(path):
            flaws.append(unread(path, "a link leads out of the folder"))
        elif os.path.exists(path) and not os.path.isfile(path):
            flaws.append(unread(path, "it is a pipe, a device or a folder, and not a file"))
        else:
            try:
                with open(os.open(path, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)), "rb") as file:
                    size = os.fstat(file.fileno()).st_size
                    return file.read(min(size, limit)), size
            except OSError as error:
                flaws.append(broken(path, _cause(error)))
        return b"", 0


def _cause(error: OSError) -> str:
    return (error.strerror or type(error).__name__).lower()


def _packed(path: str, data: bytes) -> Finding:
    if data.startswith(b"PK\x03\x04") and data[6:7] and data[6] & 1:
        return unread(path, "an archive is locked with a password")
    return unread(path, "it is a compiled program or an archive", DOUBTFUL)


def _text_of(data: bytes) -> str:
    text = decode_bytes(data)
    if b"\0" in data[:4096] or data.startswith(_UTF16_MARKS):
        # Hosts read UTF-8, so a file that only starts like UTF-16 would show them other words than us.
        plain = data.replace(b"\0", b" ")
        if sum([len(word) > 3 and word.isalpha() for word in plain.split()]) > 3:
            return plain.decode("utf-8", "replace")
    return text
