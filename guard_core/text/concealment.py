"""The parts of a text that a person would not see once it is rendered."""

from __future__ import annotations

from guard_core.text.view import merged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.text.view import Span

_LONGEST_TAG = 1000
_LONGEST_ELEMENT = 20_000
_HIDING_WORDS = (b"none", b"hidden", b"font", b"opacity", b"color", b"-99", b"height", b"width", b"sr-only")
_HIDING_STYLES = (
    b"display:none", b"visibility:hidden", b"color:transparent", b"left:-99", b"top:-99", b"indent:-99",
    b"clip:rect(0", b"scale(0)", b"sr-only", b"visually-hidden", b"aria-hidden=;true", b"type=;hidden",
)  # fmt: skip
_SIZES = (b"font-size:", b"opacity:", b";height:", b";width:", b"max-height:")
_NOTHING = (b"0;", b"0px", b"0pt", b"0em", b"0rem", b"0%", b"0!", b"0.0", b"1px", b"1pt")
_WHITE = (b";color:white", b";color:#fff;", b";color:#ffffff", b"color=;white", b"color=;#ffffff")
_QUOTES_TO_SEMICOLONS = bytes.maketrans(b"\"'>", b";;;")
_TERMINAL_PAIRS = (
    (b"\x1b[8m", (b"\x1b[0m", b"\x1b[m", b"\x1b[28m")),
    (b";8m", (b"\x1b[0m", b"\x1b[m", b"\x1b[28m")),
    *((b"\x1b" + kind, (b"\x07", b"\x1b\\")) for kind in (b"]", b"p", b"_", b"^", b"x")),
)


def comments(lowered: bytes) -> list[Span]:
    """The insides of HTML and Markdown comments. `lowered` has one lower-case byte for each character."""
    spans = list(_between(lowered, b"<!--", (b"-->",)))
    for opener in (b"]: # ", b"]: <> "):
        spans += _between(lowered, opener, (b"\n",))
    return merged(spans)


def hidden(lowered: bytes) -> list[Span]:
    """The insides of elements that are not drawn, and what a terminal hides or overwrites."""
    spans = list(_hidden_elements(lowered))
    if b"\x1b" in lowered:
        for opener, closers in _TERMINAL_PAIRS:
            spans += _between(lowered, opener, closers)
        spans += _erased_lines(lowered)
    return merged(spans)


def _between(data: bytes, opener: bytes, closers: tuple[bytes, ...]) -> Iterator[Span]:
    for closer in closers[1:]:
        data = data.replace(closer, closers[0].ljust(len(closer))[: len(closer)])
    at = data.find(opener)
    while at >= 0:
        start = at + len(opener)
        end = data.find(closers[0][:3], start)
        end = len(data) if end < 0 else end
        yield start, end
        at = data.find(opener, end)


def _erased_lines(data: bytes) -> Iterator[Span]:
    start = 0
    for line in data.split(b"\n"):
        end = max(line.rfind(eraser) for eraser in (b"\x1b[2k", b"\x1b[1k", b"\r\x1b[k"))
        if end > 0:
            yield start, start + end
        start += len(line) + 1


def _hidden_elements(data: bytes) -> Iterator[Span]:
    is_white_page = b"bgcolor" not in data
    at = data.find(b"<")
    while at >= 0:
        following = data.find(b"<", at + 1)
        end = data.find(b">", at, at + _LONGEST_TAG if following < 0 else following)
        tag = data[at + 1 : max(at, end)]
        if b" " in tag and tag[:1].isalpha() and _hides(tag, is_white_page):
            name = tag.split(None, 1)[0]
            if name in (b"input", b"img", b"meta") or tag.endswith(b"/"):
                yield at + 1 + len(name), end
            else:
                closing = _element_end(data, name, end + 1)
                yield end + 1, closing
                following = data.find(b"<", closing)
        at = following


def _hides(tag: bytes, is_white_page: bool) -> bool:
    if not any(word in tag for word in _HIDING_WORDS):
        return False
    if b"hidden" in tag.replace(b"=", b" ").split():
        return True
    style = (tag + b";").translate(_QUOTES_TO_SEMICOLONS, b" \t\r\n\\")
    if any(mark in style for mark in _HIDING_STYLES):
        return True
    if any(style.partition(size)[2].startswith(_NOTHING) for size in _SIZES):
        return True
    is_on_white = style.count(b"#fff") > 1 if b"background" in style else is_white_page
    return is_on_white and any(white in style for white in _WHITE)


def _element_end(data: bytes, name: bytes, start: int) -> int:
    limit = min(len(data), start + _LONGEST_ELEMENT)
    depth = 1
    while depth:
        closing = data.find(b"</" + name, start, limit)
        if closing < 0:
            return limit
        depth += data.count(b"<" + name, start, closing) - 1
        start = closing + 1
    return start - 1
