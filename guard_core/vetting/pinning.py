"""Compares a component with the content that was last accepted."""

from __future__ import annotations

from guard_core.detect.secrets import redact
from guard_core.digests import digest
from guard_core.vetting.results import CHANGED, NEW, SAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    from guard_core.store.pins import Pins
    from guard_core.supply_chain.model import Component

    Snapshot = dict[str, Any]  # digest, and parts: {name: [digest, text or None]}

KEPT_TEXT = 256_000  # characters kept of one component; a part beyond them is pinned by its digest
DIFFERENCE_LENGTH = 20_000
_MOST_LINES_ALIGNED = 1000  # difflib is quadratic at worst


def compare(
    pins: Pins, component: Component, content: str, accepted: Callable[[str], bool], *, follow: bool
) -> tuple[str, str]:
    """The status, and the difference. The pin moves to accepted content, or with `follow` to any."""
    record = pins.load(component.identity)
    pinned, pending = _valid(record.get("pinned")), _valid(record.get("pending"))
    if pending and accepted(pending["digest"]):
        pinned, pending = pending, None
        pins.save(component.identity, {"pinned": pinned})
    if pinned and pinned["digest"] == content:
        return SAME, ""
    present = _snapshot(component, content)
    if not pinned or accepted(content):
        pins.save(component.identity, {"pinned": present})
        return SAME if pinned else NEW, ""
    pins.save(component.identity, {"pinned": present} if follow else {"pinned": pinned, "pending": present})
    difference = "\n".join(_differences(pinned["parts"], present["parts"]))
    return CHANGED, difference[:DIFFERENCE_LENGTH] or "What can be read of it has changed."


def _valid(snapshot: Any) -> Snapshot | None:
    whole = isinstance(snapshot, dict) and "digest" in snapshot and isinstance(snapshot.get("parts"), dict)
    return snapshot if whole else None


def _snapshot(component: Component, content: str) -> Snapshot:
    parts, room = {}, KEPT_TEXT
    for part in component.parts:
        kept = len(part.text) <= room
        room -= len(part.text) if kept else 0
        parts[part.name] = [digest(part.text), redact(part.text) if kept else None]
    return {"digest": content, "parts": parts}


def _differences(old: dict[str, list[Any]], new: dict[str, list[Any]]) -> Iterator[str]:
    for name in {**new, **old}:
        before, after = old.get(name, ["", ""]), new.get(name, ["", ""])
        if before[0] == after[0]:
            continue
        yield f"{'added' if name not in old else 'removed' if name not in new else 'changed'}: {name}"
        if before[1] is None or after[1] is None:
            yield "  (too large to compare line by line)"
        else:
            yield from _changed_lines(before[1].splitlines(), after[1].splitlines())


def _changed_lines(old: list[str], new: list[str]) -> Iterator[str]:
    if max(len(old), len(new)) > _MOST_LINES_ALIGNED:
        shared = set(old) & set(new)
        yield from (f"- {line}" for line in old if line not in shared)
        yield from (f"+ {line}" for line in new if line not in shared)
        return
    from difflib import SequenceMatcher

    for change, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if change != "equal":
            yield from (f"- {line}" for line in old[old_start:old_end])
            yield from (f"+ {line}" for line in new[new_start:new_end])
