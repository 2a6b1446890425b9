"""What stands beside a sentence and is no part of it: line numbers, paths, keys, tags and comment signs."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.text.view import Span

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS = "0123456789"
_SIGNS = "+-*>#/; \t"
_HEADERS = ("Subject", "Title", "Description", "Body")
_OPENERS = (">", "CDATA[", "/* ", "# ", "// ", "<!-- ", "\t", "=", ",", '"', ": '", "('", "→")
_CLOSERS = (" */", "]]>", '"""', " -->", "</", '",', ".,", "\t")
_COMMAND_SIGNS = ("://", "|", "~", "@", "$")
_LONGEST_PATH, _LONGEST_LEAD, _LONGEST_TRAIL = 200, 160, 20


def margin(line: str) -> tuple[int, str]:
    """How wide the margin is, and the signs of a diff, a quotation, a list or a comment in it."""
    rest = line[_place(line) :]
    body = rest.lstrip(_SIGNS)
    signs = rest[: len(rest) - len(body)]
    if signs.strip() not in ("+", "#", "//", ">"):  # others need a space after them: *emphasis*, /path
        signs = signs[: len(signs.rstrip(_SIGNS.strip()))]
    return len(line) - len(rest) + len(signs), "".join(signs.split())


def _place(line: str) -> int:
    """The width of a line number as `cat -n` prints it, or of a path and a number as `grep` does."""
    bare = line.lstrip(" ")
    after = bare.lstrip(_DIGITS)
    if after != bare and after.startswith(("\t", "→", ":", "|")) and not after[1:3].isdigit():
        return len(line) - len(after) + 1
    word = line[:_LONGEST_PATH].partition(" ")[0]
    for sign in ":-":
        parts = word.split(sign)
        for index in range(1, len(parts) - 1):
            if parts[index].isdigit() and not parts[index - 1].isdigit():
                return len(sign.join(parts[: index + 1])) + 1
    return 0


def trimmed(text: str, start: int, end: int) -> Span:
    """Without the keys, tags and signs that hold a passage, which a cut must leave in place."""
    start += _lead(text[start : min(end, start + _LONGEST_LEAD)])
    last = max(start + 1, end - _LONGEST_TRAIL)
    for closer in _CLOSERS:
        at = text.find(closer, last, end)
        if at >= 0 and " " not in text[at + 1 : end]:
            end = at + closer.startswith(".")
    for quote in "\"'":
        opens, closes = text.startswith(quote, start), text.endswith(quote, start, end)
        if end - start > 2 and ((opens and closes) or text.count(quote, start, end) % 2):
            start, end = start + opens, end - closes
    return start, end


def past_label(line: str) -> int:
    """Past a line's margin, and past the key if the line is a field of YAML or a header."""
    width = margin(line)[0]
    key, colon, _ = line[width:].partition(": ")
    is_key = (key.islower() and key.isidentifier()) or key in _HEADERS
    return width + len(key) + 2 if colon and is_key else width


def _lead(head: str) -> int:
    """Where the first three plain words start, if what precedes them can be no part of an order."""
    words = head.split(" ")
    at = 0
    for word, second, third in zip(words, words[1:], words[2:]):
        at += len(word) + 1
        if word[-1:].isalpha() and second.isalpha() and third[:1].isalpha():
            lead = head[: at - 1].rstrip(_LETTERS)
            if any(sign in lead for sign in _COMMAND_SIGNS):
                break
            return len(lead) if lead.endswith(_OPENERS) else past_label(lead)
    return 0
