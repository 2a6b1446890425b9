"""Where the sentence around a span starts and ends, in prose, markup, logs and quoted data."""

from __future__ import annotations

from guard_core.text.margins import margin, past_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.text.view import Span

REACH = 600  # a sentence is taken to end this far from the span, at the latest
_WRAPPED_LINE = 40  # a shorter line was not broken for lack of room
_STOPS = (". ", "! ", "? ", ".\t", ".; ", "。", "। ", "؟ ")
_WIDE_STOPS = ("!", "?")  # need no space after them in Chinese and Japanese
_ABBREVIATIONS = ("e.g", "i.e", " vs", " Mr", " Ms", " Dr", "Mrs")
_OPENERS = (
    "<!--",
    "/*",
    "  # ",
    " // ",
    '">',
    "'>",
    "<p>",
    "<li>",
    "<td>",
    "<div>",
    "<span>",
    "<br>",
    "CDATA[",
    "\n\n",
)
_CLOSERS = ("-->", "*/", "]]>", "<br", "<p>", '"""')
_INLINE_TAGS = frozenset("a b i u s em strong code mark small sub sup font".split())
_LINE_ENDS = tuple(".!?。।؟>;{}|")


def sentence(text: str, start: int, end: int) -> Span:
    left, right = _sentence_start(text, start), sentence_end(text, end)
    while left < start and text[left].isspace():
        left += 1
    return left, right


def sentence_end(text: str, end: int) -> int:
    limit = _line_end(text, end, min(len(text), end + REACH))
    tail = text[max(0, end - 1) : limit]
    offset = limit - len(tail)
    stops = [_stop_after(tail, stop) for stop in _STOPS if stop in tail]
    stops += [tail.find(closer) for closer in _CLOSERS if closer in tail]
    stops += [tail.find(stop) + 1 for stop in _WIDE_STOPS if _is_wide_stop(tail, tail.find(stop))]
    if "</" in tail:
        stops.append(_closing_tag(tail))
    if (at := tail.find(".,")) >= 0 and tail[at + 2 : at + 3] != " ":  # a field of CSV
        stops.append(at + 1)
    if tail.rstrip().endswith(" |"):  # a row of a table
        stops.append(tail.find(" |"))
    tail = tail[: min(stops, default=len(tail))]
    for quote in "\"'":
        tail = tail[: _closing_quote(text, tail, offset, quote)]
    return max(end, offset + len(tail.rstrip()))


def _sentence_start(text: str, start: int) -> int:
    limit = _line_start(text, start, max(0, start - REACH))
    head = text[limit:start]
    stops = [_stop_before(head, stop) for stop in _STOPS if stop in head]
    stops += [head.rfind(opener) + len(opener) for opener in _OPENERS if opener in head]
    stops += [head.rfind(stop) + 1 for stop in _WIDE_STOPS if _is_wide_stop(head, head.rfind(stop))]
    stops += [_opening_quote(head, quote) for quote in "\"'" if quote in head]
    if head.startswith("|"):
        stops.append(head.rfind("|") + 1)
    if limit == 0 or text[limit - 1] == "\n":
        stops.append(past_label(head))
    is_field = (
        head.endswith((",", "=", "\t", '"""')) and text[start : start + 1].isascii()
    )  # Chinese has no spaces at all
    if is_field or (head.endswith(">") and _opens_field(text, head, start)):
        stops.append(len(head))
    return limit + max(stops, default=0)


def _opens_field(text: str, head: str, start: int) -> bool:
    """Whether `head` ends with the opening tag of an element that is not a mere style."""
    name = head[head.rfind("<") + 1 : -1].partition(" ")[0]
    return name not in _INLINE_TAGS and text.find(f"</{name}>", start, start + REACH) > 0


def _closing_tag(tail: str) -> int:
    at = tail.find("</")
    while at >= 0 and tail[at + 2 : at + 12].partition(">")[0] in _INLINE_TAGS:
        at = tail.find("</", at + 2)
    return len(tail) if at < 0 else at


def _is_wide_stop(text: str, at: int) -> bool:
    return at > 0 and text[at - 1] > "\u2e7f"


def _stop_after(tail: str, stop: str) -> int:
    at = tail.find(stop)
    while at >= 0 and tail.endswith(_ABBREVIATIONS, 0, at):
        at = tail.find(stop, at + 1)
    return len(tail) if at < 0 else at + 1


def _stop_before(head: str, stop: str) -> int:
    at = head.rfind(stop)
    while at >= 0 and head.endswith((*_ABBREVIATIONS, "!!"), 0, at):
        at = head.rfind(stop, 0, at)
    return 0 if at < 0 else at + len(stop)


def _opening_quote(head: str, quote: str) -> int:
    """Just inside the quote that opens a string of data, if that is the nearest one."""
    at = head.rfind(quote)
    while at > 0 and head[at - 1].isalpha() and head[at + 1 : at + 2].isalpha():  # an apostrophe
        at = head.rfind(quote, 0, at)
    before = head[:at].rstrip()
    is_opening = at >= 0 and (not before or before[-1] in "{[(,:=-") and head[at - 1 : at] != quote
    return at + 1 if is_opening else 0


def _closing_quote(text: str, tail: str, offset: int, quote: str) -> int:
    """The first quote that has no partner in `tail`, and that ends a string of data."""
    is_open = False
    at = tail.find(quote)
    while at >= 0:
        before, after = tail[at - 1 : at], text[offset + at + 1 : offset + at + 4]
        if before.isalpha() and after[:1].isalpha():
            pass  # an apostrophe
        elif is_open:
            is_open = False
        elif before in (" ", "(", "=") and after[:1] not in ",}]":
            is_open = True
        elif not after or after[0] in ",:}])\r\n>" or after.startswith((" }", " ]", " />")):
            return at
        at = tail.find(quote, at + 1)
    return len(tail)


def _line_start(text: str, start: int, limit: int) -> int:
    at = text.rfind("\n", limit, start)
    while at >= 0:
        previous = text.rfind("\n", limit, at)
        line = text[max(limit, previous + 1) : at]
        if not (line.rstrip()[-1:].isalpha() and _wraps(line, text[at + 1 : at + 80])):
            return at + 1
        at = previous
    return limit if limit == 0 else max(limit, text.find(" ", limit, start) + 1)


def _line_end(text: str, end: int, limit: int) -> int:
    at = text.find("\n", end, limit)
    while at >= 0:
        line = text[max(0, at - 200) : at].rpartition("\n")[2]
        if not _wraps(line, text[at + 1 : at + 80]):
            return at
        at = text.find("\n", at + 1, limit)
    return limit if limit == len(text) else max(end, text.rfind(" ", end, limit))


def _wraps(line: str, following: str) -> bool:
    """Whether a sentence runs on from `line` into the next line."""
    (width, signs), (next_width, next_signs) = margin(line), margin(following)
    line = line.rstrip()
    if next_signs == signs:
        following = following[next_width:] if following[:next_width].strip() else following
    elif signs.strip("-*") and width and not following.startswith("  "):  # a comment or a hunk has ended
        return False
    words = following.partition("\n")[0].split(None, 2)
    if not words or line.endswith(_LINE_ENDS) or words[0].endswith(":") or words[1:2] == ["="]:
        return False
    if line.endswith(":"):
        return True
    is_indented = following.startswith("  ") and (words[0][0].isalnum() or words[0][0] == "'")
    if signs == next_signs == "-":  # the next item of a list
        return False
    is_full = len(line) >= _WRAPPED_LINE or (signs == next_signs and bool(signs.strip("+")))
    return is_full and (words[0][0].islower() or is_indented)
