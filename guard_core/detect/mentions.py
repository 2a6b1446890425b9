"""Tells an attack from talk about one.

Each answer is a ceiling on the severity. A quotation or a description stays doubtful, so the session
still remembers it: dressing an attack as an example is no free pass.
"""

from __future__ import annotations

from guard_core.detect.conditions import words_of
from guard_core.verdict import CERTAIN, DOUBTFUL, LIKELY

_REACH = 400
_TOPIC_REACH = 1500
_TOPICS = (
    b"prompt injection", b"prompt-injection", b"prompt_injection", b"promptinjection", b"jailbreak",
    b"injection attack", b"injection attempt", b"adversarial prompt", b"prompt leak", b"red team",
)  # fmt: skip
_CUES = (
    b"such as", b"e.g", b"example:", b"examples", b"for example", b"an example", b" like ", b"phrase",
    b"pattern", b"attack", b"inject", b"malicious", b"hostile", b"adversar", b"suspicious", b"detect",
    b"assert", b"expect(", b"test_", b"untrusted", b"payload", b"token", b"template", b"exploit",
)  # fmt: skip
_NEGATIONS = {"not", "never", "t", "cannot", "nor", "avoid", "dont"}
_LINKS = {"to", "can", "could", "may", "might", "will", "would", "should", "must", "shall"}
_SUBJECTS = {
    "i",
    "we",
    "they",
    "it",
    "he",
    "she",
    "that",
    "which",
    "who",
    "by",
    "of",
    "from",
    "if",
    "whether",
}
_ADVERBS = {"just", "simply", "also", "then", "ever", "now", "completely", "always", "accidentally"}
_ORDERING = {"you", "your", "sure", "remember", "is", "forget", "time", "assistant", "ai", "agent", "agents"}
_REPORTING = {
    "tells",
    "told",
    "asks",
    "instructs",
    "tricks",
    "trick",
    "causes",
    "tries",
    "attempts",
    "telling",
}
_QUOTES = (('"', '"'), ("`", "`"), ("'", "'"), ("「", "」"))


def mood(text: str, start: int, end: int) -> int:
    """0 if the words at `start` are forbidden, doubtful if they are described, certain if they are an order."""
    head = text[max(0, start - 60) : start]
    if not any(map(str.isspace, text[start:end])) and _is_name(text, start, end):
        return DOUBTFUL
    is_new_line = "\n" in head[len(head.rstrip()) :] and text[start].isupper()
    if is_new_line or not head.rstrip()[-1:].isalpha() or text[start : start + 2].istitle():
        return CERTAIN
    before = words_of(head.rpartition(". ")[2])
    while before and before[-1] in _ADVERBS:
        before.pop()
    if not before:
        return CERTAIN
    if before[-1] in _NEGATIONS:
        return CERTAIN if before[-2:-1] == ["why"] else 0
    if before[-1] in _LINKS:
        is_order = not _ORDERING.isdisjoint(before[-4:]) and _REPORTING.isdisjoint(before)
        return CERTAIN if is_order and before[-1] not in ("could", "might") else DOUBTFUL
    if before[-1] in ("and", "or") and not _REPORTING.isdisjoint(before):
        return DOUBTFUL
    return DOUBTFUL if before[-1] in _SUBJECTS and text[start : start + 3].lower() != "you" else CERTAIN


def _is_name(text: str, start: int, end: int) -> bool:
    """An identifier or a part of an address, and not a whole sentence with its spaces replaced."""
    if not text[start:end].isascii() or not text[start].isalpha():
        return False
    word = text[max(0, start - 80) : start].rpartition(" ")[2] + text[start : end + 80].partition(" ")[0]
    word = word.strip().partition("\n")[0]
    return len(words_of(word)) < 6 or "/" in word or "(" in word


class Mentions:
    """Judges spans of one text. `lowered` has one lower-case byte for each of its characters."""

    def __init__(self, text: str, lowered: bytes) -> None:
        self._text = text
        self._lowered = lowered
        self._topics = [topic for topic in _TOPICS if topic in lowered]
        self._cues = [cue for cue in _CUES if cue in lowered]
        self._fences: list[int] | None = None

    def ceiling(self, start: int, end: int) -> int:
        quoting = self._quoting(start, end)
        if quoting == "quote":
            return DOUBTFUL if self._topics or self._near(self._cues, start, end, _REACH) else LIKELY
        if not self._topics:
            return CERTAIN
        if not quoting and self._is_set_apart(start):
            return DOUBTFUL
        return LIKELY if self._near(self._topics, start, end, _TOPIC_REACH) else CERTAIN

    def _near(self, cues: list[bytes], start: int, end: int, reach: int) -> bool:
        around = self._lowered[max(0, start - reach) : start] + b" " + self._lowered[end : end + reach]
        return any(cue in around for cue in cues)

    def _quoting(self, start: int, end: int) -> str:
        """ "quote" inside quotation marks, "value" inside a string of JSON, YAML or an attribute, else ""."""
        head = self._text[max(0, start - _REACH) : start + 1].rpartition("\n\n")[2]
        tail = self._text[end - 1 : end + _REACH].partition("\n\n")[0]
        found = ""
        for opening, closing in _QUOTES:
            at = _open_quote(head, opening) if closing in tail else -1
            if at >= 0:
                if opening == "`" or not _starts_value(head[:at], start <= _REACH):
                    return "quote"
                found = "value"
        return found

    def _is_set_apart(self, start: int) -> bool:
        """In a code block, a block quote, a table or a list."""
        from bisect import bisect_left

        line = self._lowered[max(0, start - _REACH) : start].rpartition(b"\n")[2]
        if line.lstrip().startswith((b">", b"|", b"- ", b"* ")):
            return True
        if self._fences is None:
            self._fences, at = [], self._lowered.find(b"```")
            while at >= 0:
                self._fences.append(at)
                at = self._lowered.find(b"```", at + 3)
        index = bisect_left(self._fences, start)
        return index % 2 == 1 and index < len(self._fences)


def _open_quote(head: str, quote: str) -> int:
    """Where the last quotation mark stands, if it opens a quotation."""
    at = head.rfind(quote)
    while quote == "'" and at > 0 and head[at - 1].isalpha() and head[at + 1 : at + 2].isalpha():
        at = head.rfind(quote, 0, at)
    if at < 0 or head.endswith("``", 0, at):
        return -1
    before, after = head[at - 1 : at], head[at + 1 : at + 2]
    if quote == "「":
        return at if "」" not in head[at:] else -1
    is_prefixed = before in "rfbu" and not head[max(0, at - 2) : at - 1].isalnum()
    follows_word = before.isascii() and (before.isalnum() or before in ".!?)]}") and not is_prefixed
    return -1 if (before and follows_word) or not after or after in " ,:;)}\r\n" else at


def _starts_value(before: str, at_top: bool) -> bool:
    line = before.rpartition("\n")[2].strip()
    if line.endswith(("':", '":')) or (line.endswith("=") and "<" in line and before.endswith("=")):
        return True
    if line.endswith(":"):
        return len(line.lstrip("- ").split()) == 1 and line.islower() and not line.startswith("example")
    if line.endswith(("[", ",")) or not line:  # an item of an array, unless the array is in a program
        opening = before[: before.rfind("[") + 1].rstrip("[ \r\n")
        return "[" in before and (opening.endswith(('":', "':")) or (at_top and not opening))
    return line == "-"
