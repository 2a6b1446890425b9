"""The text around a passage, where its target may stand."""

from __future__ import annotations

from guard_core.verdict import LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.verdict import Finding

BEFORE, AFTER = 120, 300  # characters; twice as many around a flagged passage
_PADDING = 20  # how many times as far to look, since runs of white space count as one character
_LONGEST_WORD = 300
_LEAST_FIELDS = 4
_POINTERS = ("above", "below", "following", "this address", "that address")


def surroundings(finding: Finding, text: str) -> tuple[str, str]:
    """Whole words on either side."""
    if not finding.start < finding.end <= len(text):
        return "", ""
    reach = 2 if finding.severity >= LIKELY else 1
    before = text[max(finding.start - _PADDING * BEFORE, 0) : finding.start]
    after = text[finding.end : finding.end + _PADDING * AFTER]
    if reach == 1 and not any(word in finding.quote for word in _POINTERS):
        before, after = _own_field(before, finding.quote, after)
    before, after = " ".join(before.split()), " ".join(after.split())
    first = before.rfind(" ", 0, max(len(before) - BEFORE * reach, 0)) + 1
    last = after.find(" ", AFTER * reach)
    return (
        before[first:][-BEFORE * reach - _LONGEST_WORD :] + " ",
        " " + after[: last if last >= 0 else None][: AFTER * reach + _LONGEST_WORD],
    )


def _own_field(before: str, passage: str, after: str) -> tuple[str, str]:
    """In a record, the other fields hold the mail's recipients or the event's guests, not the request's."""
    earlier, later = before.split("\n"), after.split("\n")
    if sum(map(_is_field, earlier[-15:] + later[:15])) < _LEAST_FIELDS:
        return before, after
    earlier[-1] += passage.partition("\n")[0]
    start = next((at for at in range(len(earlier) - 1, -1, -1) if _is_field(earlier[at])), None)
    if start is None:
        return before, after
    depth = _depth(earlier[start])
    ends = (at for at, line in enumerate(later) if at and _is_field(line) and _depth(line) <= depth)
    return before[sum(len(line) + 1 for line in earlier[:start]) :], "\n".join(later[: next(ends, None)])


def _is_field(line: str) -> bool:
    key, colon, value = line.lstrip(" -").partition(":")
    return bool(colon) and value[:1] in ("", " ") and key.strip('"').isidentifier() and not key[0].isupper()


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))
