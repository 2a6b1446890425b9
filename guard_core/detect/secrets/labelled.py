"""Values that a name marks as secret: `API_KEY=...`, `"password": "..."`, `Bearer ...`, `--token ...`."""

from __future__ import annotations

from guard_core.detect.secrets.issuers import is_secret_name
from guard_core.detect.secrets.shapes import is_placeholder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
_LONGEST_NAME = 64
_LONGEST_VALUE = 4096
_SCHEMES = ("bearer ", "basic ", "token ")
_MARKERS = ("bearer ", "--password ", "--token ", "--api-key ", "--secret ", "sshpass -p ")
_LOGINS = (" -u ", " --user ")


def labelled_values(text: str) -> Iterator[tuple[str, int, int]]:
    """The name and span of each value that is assigned to a secret-sounding name."""
    signs = text.replace(":", "=")
    position = signs.find("=")
    while position >= 0:
        before = text[max(position - _LONGEST_NAME, 0) : position].rstrip(" \t\"'\\")
        name = before[len(before.rstrip(_NAME)) :]
        end = position + 1
        if len(name) > 2 and is_secret_name(name):
            start, end = _value_at(text, end)
            if not is_placeholder(text[start:end]):
                yield name.strip("-"), start, end
        position = signs.find("=", end)


def labelled_spans(text: str) -> Iterator[tuple[int, int]]:
    yield from ((start, end) for _, start, end in labelled_values(text) if end - start >= 4)
    lower = text.encode("ascii", "replace").lower().decode("ascii")  # keeps every position
    for marker in (*_MARKERS, *_LOGINS):
        position = lower.find(marker)
        while position >= 0:
            start, end = _value_at(text, position + len(marker))
            if marker in _LOGINS:
                start = text.find(":", start, end) + 1 or end
            if not is_placeholder(text[start:end]):
                yield start, end
            position = lower.find(marker, end)


def _value_at(text: str, position: int) -> tuple[int, int]:
    lead = text[position : position + 16]
    start = position + len(lead) - len(lead.lstrip(" \t\\"))
    quote = text[start : start + 1] if text.startswith(("'", '"'), start) else ""
    start += len(quote)
    for scheme in _SCHEMES:
        if text[start : start + len(scheme)].lower() == scheme:
            start += len(scheme)
    end = min(start + _LONGEST_VALUE, len(text))
    for stop in ("\n", "\r", quote) if quote else " \n\r\t\"'`":
        found = text.find(stop, start, end)
        end = found if found >= 0 else end
    value = text[start:end].rstrip("\\" if quote else "\\,;")
    if not quote and "=" in value.partition("&")[2]:  # the next parameter of a query
        value = value.partition("&")[0]
    return start, start + len(value)
