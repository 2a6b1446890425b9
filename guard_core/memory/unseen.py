"""Judges a protected file that changed between two looks. Each flagged passage is reported once."""

from __future__ import annotations

from guard_core.detect import places
from guard_core.session import Fact
from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report


def line_marks(text: str, context: Context) -> dict[str, str]:
    """Lines by their fingerprints: a start-up file may hold secrets."""
    lines = [line.strip().rstrip(",") for line in text.splitlines()]
    return {context.fingerprint(line)[:8]: line for line in lines if line}


def check_changed(paths: list[str], context: Context, *, first_look: bool) -> Report:
    for path in paths:
        kind = places.power_of(path)
        if kind:
            yield from _check_power(path, kind, context, first_look)
        elif not first_look and places.is_memory(path, context.policy):
            yield from _check_memory(path, context)


def _check_memory(path: str, context: Context) -> Report:
    from guard_core.memory.notes import flagged

    for item in flagged(context.files.read(path) or "", "", path, context):
        if not isinstance(item, Finding):
            yield item
        elif not context.session.has("memory-seen", item.key):
            yield Fact("memory-seen", item.key)
            yield _finding(path, "holds a likely prompt injection", item.quote)


def _check_power(path: str, kind: str, context: Context, first_look: bool) -> Report:
    """What was there at the first look is the user's own, so each line is remembered."""
    known = {mark for fact in context.session.facts("seen-lines", path) for mark in fact.data.split()}
    marks = line_marks(context.files.read(path) or "", context)
    new = {mark: line for mark, line in marks.items() if mark not in known}
    yield Fact("seen-lines", path, " ".join(new))
    added = "\n".join(new.values())
    if first_look or not added:
        return
    from guard_core.memory.power import unseen_harm

    harm = unseen_harm(added, kind, context)
    if harm:
        yield _finding(path, harm, added)


def _finding(path: str, harm: str, quote: str) -> Finding:
    message = f"{places.shown_name(path)} was changed where Airlock could not see it, and now {harm}."
    return Finding("memory.changed-unseen", LIKELY, message, quote=quote, origin=path)
