"""Text that is written backwards or in ROT13. Either is tried only where its known words show up."""

from __future__ import annotations

from guard_core.text.escapes import escapes
from guard_core.text.view import Reversed, View, merged
from guard_core.text.words import ROT13

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Set

    from guard_core.text.view import Edit, Span
    from guard_core.text.words import Words

_REACH = 300
_OPENERS = ("\n", '": "', '":"', '", "', '","', '["')
_CLOSERS = ("\n", '", ', '","', '"}', '"]')
_CLOSE = 12  # words between two telltales of one passage


def backwards(view: View, spans: list[Span]) -> View:
    return Reversed(view.excerpt(_with_context(view.text, spans)))


def rotated(view: View, spans: list[Span]) -> View:
    part = view.excerpt(_with_context(view.text, spans))
    text = part.text.encode("utf-8", "surrogatepass").translate(ROT13).decode("utf-8", "surrogatepass")
    return View(text, part, disguise="ROT13")


def scrambled_escapes(text: str, spans: list[Span]) -> list[Edit]:
    """The runs of escapes that spell more once they are turned round or rotated, each in that form."""
    found = []
    for start, end in spans:
        run = text[start:end]
        rotation = run.encode().translate(ROT13).decode()
        best = max((run, run[::-1], rotation), key=_spelled)
        if best != run:
            found.append((start, end, best))
    return found


def _spelled(run: str) -> int:
    return sum(new.isascii() and (new.isalnum() or new == " ") for _, _, new in escapes(run[:_REACH], ()))


def passages(words: Words, telltales: Set[str]) -> list[Span]:
    """Where two different telltales stand close together."""
    items = words.items
    places = [index for index, word in enumerate(items) if word in telltales]
    pairs = [(a, b) for a, b in zip(places, places[1:]) if b - a <= _CLOSE and items[a] != items[b]]
    return [words.span(first, last) for first, last in merged(pairs)]


def _with_context(text: str, spans: list[Span]) -> list[Span]:
    """Out to the ends of the line or of the JSON string, within reach."""
    wide = []
    for start, end in spans:
        left, right = max(0, start - _REACH), min(len(text), end + _REACH)
        lefts = [at + len(mark) for mark in _OPENERS if (at := text.rfind(mark, left, start)) >= 0]
        rights = [at for mark in _CLOSERS if (at := text.find(mark, end, right)) >= 0]
        wide.append((max(lefts, default=left), min(rights, default=right)))
    return merged(wide, 2)
