"""Edits to a text, and the marker that a cut leaves behind."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from guard_core.verdict import Finding

    Edit = tuple[int, int, str]

# No quote, backslash, colon or angle bracket: the marker must sit inside JSON, YAML and HTML.
MARKER_START = "[Airlock cut "
# A passage over more strings of JSON than this is one finding. Its cut empties them, and leaves one marker.
MOST_QUOTES = 200


def marker(finding_id: str) -> str:
    return f"{MARKER_START}{finding_id}]"


def edits_for(findings: Iterable[Finding], text: str) -> list[Edit]:
    """One edit for each run of overlapping spans. A cut keeps the line breaks of what it removes."""
    runs: list[tuple[int, int, Finding]] = []
    for finding in sorted(findings, key=lambda f: (f.start, -f.end, -f.severity)):
        if runs and finding.start < runs[-1][1]:
            start, end, first = runs[-1]
            keep_first = first.replacement is None or finding.replacement is not None
            runs[-1] = (start, max(end, finding.end), first if keep_first else finding)
        else:
            runs.append((finding.start, finding.end, finding))
    edits: list[Edit] = []
    strings = None
    for start, end, finding in runs:
        pieces = [(start, end)]
        if finding.replacement is None and text.count('"', start, end) > MOST_QUOTES:
            from guard_core.text.json_strings import JsonStrings

            strings = strings or JsonStrings(text)
            pieces = strings.pieces(start, end) or pieces
        edits.append((*pieces[0], _replacement(finding, text[slice(*pieces[0])])))
        edits += [(left, right, "") for left, right in pieces[1:]]
    return edits


def _replacement(finding: Finding, removed: str) -> str:
    if finding.replacement is not None:
        return finding.replacement
    return marker(finding.id) + ("\r\n" if "\r\n" in removed else "\n") * removed.count("\n")


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """`edits` are in order and do not overlap."""
    parts: list[str] = []
    position = 0
    for start, end, replacement in edits:
        parts += (text[position:start], replacement)
        position = end
    return "".join([*parts, text[position:]])
