"""Works out what a write to a protected file changes, and hands that to the check for the file's kind."""

from __future__ import annotations

from guard_core.detect import places
from guard_core.memory.own_files import is_own
from guard_core.verdict import CERTAIN, LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report
    from guard_core.effects.model import Write

MOST_SOURCE_FILES = 8


class Change:
    """A file's text before and after. Where the file cannot be read, only the parts that the call shows."""

    __slots__ = ("after", "before", "known", "path")

    def __init__(self, path: str, before: str, after: str, known: bool = True) -> None:
        self.path = path
        self.before = before
        self.after = after
        self.known = known

    @property
    def added(self) -> str:
        return _lines_only_in(self.after, self.before)

    @property
    def removed(self) -> str:
        return _lines_only_in(self.before, self.after)


def check_write(write: Write, path: str, context: Context) -> Report:
    name = places.shown_name(path)
    if is_own(path, context):
        yield Finding(
            "memory.guard-off", CERTAIN, f"It would change Airlock's own files ({name}).", origin=path
        )
        return
    change = _change(write, path, context)
    if places.power_of(path):
        from guard_core.memory.power import check_change

        yield from check_change(change, context)
        return
    from guard_core.memory.notes import check_note

    yield from check_note(change.added, name, path, context)
    if write.added.fetched:
        message = f"It would save a download, unread, in {name}, which steers later sessions."
        yield Finding("memory.unread-content", LIKELY, message, origin=path)


def _change(write: Write, path: str, context: Context) -> Change:
    added, known = write.added.text, write.known
    copied = [
        context.files.read(file) for file in write.added.files[:MOST_SOURCE_FILES] if file != write.path
    ]
    added = "\n".join(filter(None, (added, *copied)))
    before = context.files.read(path) or ""
    if write.replaces and known:
        return Change(path, before, added)
    if write.removed and write.removed in before and known:
        # Whole lines are judged, so that a sentence cannot be put together in several edits.
        return Change(path, before, before.replace(write.removed, added))
    if write.removed:
        return Change(path, write.removed, added, known)
    return Change(path, before, before + added if known else f"{before}\n{added}", known)


def _lines_only_in(text: str, other: str) -> str:
    others = set(other.split("\n"))
    return "\n".join([line for line in text.split("\n") if line not in others or not line.strip()]).strip()
