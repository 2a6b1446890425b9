"""The text inside OpenClaw's envelopes.

A fetched page reaches the model inside markers, inside JSON, inside more JSON, inside more markers, and
`details` repeats it. Checks get each distinct text once and unescaped; a cut goes back into every copy.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from guard_core.detect.host_notices import warning_spans
from guard_core.text.strings import Strings

_OPENING = r'<<<EXTERNAL_UNTRUSTED_CONTENT id="[0-9a-f]{16}">>>|\[\[MARKER_SANITIZED\]\]'
_CLOSING = r'<<<END_EXTERNAL_UNTRUSTED_CONTENT id="[0-9a-f]{16}">>>|\[\[END_MARKER_SANITIZED\]\]'
_SOURCE = r"Source: (?:API|Browser|Channel metadata|Email|External|Web Fetch|Web Search|Webhook)\n"
_MARKER = re.compile(rf"(?:{_OPENING})\n(?:{_SOURCE})?(?:---\n)?|\n(?:{_CLOSING})")

_BETWEEN_STRINGS = re.compile(r"(?:[\s\[\]{}:,0-9.+-]|(?<=[0-9])[eE]|true|false|null){0,4096}")
_PLAIN_KEY = re.compile(r'"[A-Za-z_][A-Za-z0-9_]{0,30}":')
_DECODER = json.JSONDecoder()

Change = Callable[[str], str]


class Enveloped:
    """Like `Strings`, but a string that is JSON is opened too, `layers` deep. All else keeps its bytes."""

    def __init__(self, value: Any, layers: int) -> None:
        self._json = json.dumps(value)
        self._layers = layers
        seen: dict[str, str] = {}
        _in_json(self._json, layers, lambda text: seen.setdefault(text, text))
        self._texts = [text for text in seen if text.strip()]
        self._strings = Strings(self._texts)
        self.text = self._strings.text

    def edited(self, edits: Sequence[tuple[int, int, str]]) -> Any:
        new = dict(zip(self._texts, self._strings.edited(edits)))
        return json.loads(_in_json(self._json, self._layers, lambda text: new.get(text, text)))


def frames(text: str) -> list[tuple[int, int]]:
    """The spans of OpenClaw's own warning and markers, in order."""
    # A warning that is still escaped belongs to a string further in, which is opened in its turn.
    warnings = [(start, end) for start, end in warning_spans(text) if "\\" not in text[start:end]]
    return sorted([*warnings, *(match.span() for match in _MARKER.finditer(text))])


def _in_frames(text: str, layers: int, change: Change) -> str:
    parts: list[str] = []
    position = 0
    for start, end in [*frames(text), (len(text), len(text))]:
        part = text[position:start]
        is_json = layers > 0 and part.lstrip().startswith(("{", "["))
        parts += (_in_json(part, layers - 1, change) if is_json else change(part), text[start:end])
        position = end
    return "".join(parts)


def _in_json(text: str, layers: int, change: Change) -> str:
    """From where the text stops being JSON, as one that OpenClaw shortened does, it is plain text."""
    parts, position = [], 0
    while (between := _BETWEEN_STRINGS.match(text, position)) and position < len(text):
        if between[0]:
            written, end = between[0], between.end()
        elif key := _PLAIN_KEY.match(text, position):
            written, end = key[0], key.end()
        elif literal := _string_at(text, position):
            value, end = literal
            new = _in_frames(value, layers, change)
            written = text[position:end] if new == value else json.dumps(new, ensure_ascii=False)
        else:
            written, end = change(text[position:]), len(text)
        parts.append(written)
        position = end
    return "".join(parts)


def _string_at(text: str, position: int) -> tuple[str, int] | None:
    try:
        return _DECODER.raw_decode(text, position) if text[position] == '"' else None
    except ValueError:
        return None
