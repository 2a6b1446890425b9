"""Patches as writes: unified diffs, and the `*** Begin Patch` format."""

from __future__ import annotations

from guard_core.effects.model import Data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.scope import Scope


class _Change:
    __slots__ = ("added", "name", "new", "removed")

    def __init__(self, name: str, *, new: bool = False) -> None:
        self.name = name
        self.new = new
        self.added: list[str] = []
        self.removed: list[str] = []


def apply_patch(scope: Scope, text: str) -> None:
    changes = [_Change("")]
    enveloped = "*** Begin Patch" in text
    lines = text.replace("\r\n", "\n").split("\n")
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""]):
        heading, _, name = line.strip().partition(": ")
        if heading in ("*** Add File", "*** Update File"):
            changes.append(_Change(name.strip(), new=heading == "*** Add File"))
        elif heading == "*** Delete File":
            scope.delete([name.strip()])
        elif heading == "*** Move to":
            scope.write(name.strip(), scope.read(changes[-1].name), replaces=True)
            scope.effects.deletes.append(scope.path(changes[-1].name))
            changes[-1].name = name.strip()
        elif not enveloped and line.startswith("+++ ") and previous.startswith("--- "):
            old, new = _file_name(previous), _file_name(line)
            scope.delete([old] if new == "/dev/null" else [])
            changes.append(_Change(new, new=old == "/dev/null"))
        elif line.startswith("+"):
            changes[-1].added.append(line[1:] + "\n")
        elif line.startswith("-") and (enveloped or not following.startswith("+++ ")):
            changes[-1].removed.append(line[1:] + "\n")
    for change in changes:
        added = Data("".join(change.added))
        scope.write(change.name, added, replaces=change.new, removed="".join(change.removed))


def _file_name(line: str) -> str:
    name = line[4:].partition("\t")[0].strip().strip('"')
    return name[2:] if name.startswith(("a/", "b/")) else name
