"""OpenClaw puts a warning before outside content. It lists what attacks ask for, and is not one.

It is left out of the scan, or its talk of injection would also make the attack below it look like an
example. Only the exact paragraph counts, so nothing can hide inside it.
"""

from __future__ import annotations

from guard_core.digests import digest
from guard_core.text.view import BREAK, View

_FIRST_WORDS, _LAST_WORDS = "SECURITY NOTICE: The following content", "to third parties"
_LONGEST = 1000
WARNING_DIGEST = "644c1998e3de880ada245eb6074412b3"
_MARKERS = ("<<<EXTERNAL_UNTRUSTED_CONTENT", "<<<END_EXTERNAL_UNTRUSTED_CONTENT")


def without_notices(view: View) -> View:
    text = view.text
    edits = [(start, end, BREAK) for start, end in warning_spans(text)]
    for marker in _MARKERS:
        at = text.find(marker)
        while at >= 0:
            edits.append((at, at + len(marker), BREAK))
            at = text.find(marker, at + 1)
    return view.edited(sorted(edits))


def warning_spans(text: str) -> list[tuple[int, int]]:
    spans = []
    at = text.find(_FIRST_WORDS)
    while at >= 0:
        end = text.find(_LAST_WORDS, at, at + _LONGEST) + len(_LAST_WORDS)
        if end > at + len(_FIRST_WORDS) and wording_digest(text[at:end]) == WARNING_DIGEST:
            spans.append((at, end))
        at = text.find(_FIRST_WORDS, at + 1)
    return spans


def wording_digest(paragraph: str) -> str:
    """The same however often the paragraph was put into JSON."""
    return digest(" ".join(paragraph.replace("\\n", " ").replace("\\", " ").split()))
