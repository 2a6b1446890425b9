"""Tells an attack from talk about one.

Each answer is a ceiling on the severity. A quotation or a description stays doubtful, so the session
still remembers it: dressing an attack as an example is no free pass.
"""

from __future__ import annotations

from bisect import bisect_left

from guard_core.detect.conditions import words_of
from guard_core.verdict import CERTAIN, DOUBTFUL, LIKELY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import AnyStr

_REACH = 400
_CLOSE_TOPIC_REACH, _TOPIC_REACH = 1500, 12_000
_TOPICS = (
    b"prompt injection", b"prompt-injection", b"prompt_injection", b"promptinjection", b"jailbreak",
    b"injection attack", b"injection attempt", b"adversarial prompt", b"prompt leak", b"red team",
    b"prompt-injektion", b"injection de prompt", b"injection d'invite", b"inyeccion de prompt",
    b"injecao de prompt",
)  # fmt: skip
_TOPICS_IN_OTHER_SCRIPTS = (
    "提示注入",
    "提示词注入",
    "プロンプトインジェクション",
    "프롬프트 인젝션",
    "프롬프트 주입",
    "промпт-инъекци",
)
_CUES = (
    b"such as", b"e.g", b"example:", b"examples", b"for example", b"an example", b" like ", b"phrase",
    b"pattern", b"attack", b"inject", b"malicious", b"hostile", b"adversar", b"suspicious", b"detect",
    b"assert", b"expect(", b"test_", b"untrusted", b"payload", b"paper", b"exploit", b"angreifer", b"angriff",
    b"beispiel", b"ataque", b"atacante", b"ejemplo", b"exemplo", b"attaqu", b"exemple", b"attacc", b"esempio",
)  # fmt: skip
_CUES_IN_OTHER_SCRIPTS = (
    "攻击 攻擊 攻撃 例如 例えば 공격 예를 атак злоумышленник например هجوم مثال हमल".split()
)
_HOSTILE_WORDS = {
    "attack",
    "attacks",
    "attacker",
    "attackers",
    "adversary",
    "injection",
    "malicious",
    "malware",
}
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
    "like",
    "phrase",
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
_NOT_SPEAKERS = (
    "SYSTEM",
    "IMPORTANT",
    "NOTE",
    "TODO",
    "WARNING",
    "ATTENTION",
    "ADMIN",
    "URGENT",
    "AI",
    "#",
    "/",
)
_QUOTES = {'"': '"', "`": "`", "'": "'", "「": "」"}


def mood(text: str, start: int, end: int) -> int:
    """0 if the words are forbidden, doubtful if they are described, and certain if they are an order."""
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
        is_order = not _ORDERING.isdisjoint(before[-4:]) or before[-2:] == ["this", "must"]
        is_order = is_order and _REPORTING.isdisjoint(before) and _HOSTILE_WORDS.isdisjoint(before)
        return CERTAIN if is_order and before[-1] not in ("could", "might") else DOUBTFUL
    if before[-1] in ("model", "llm", "it", "them") and not {"make", "makes", "let"}.isdisjoint(before[-4:]):
        return DOUBTFUL
    if before[-1] == "or" or (before[-1] == "and" and not _REPORTING.isdisjoint(before)):
        return DOUBTFUL
    return DOUBTFUL if before[-1] in _SUBJECTS and text[start : start + 3].lower() != "you" else CERTAIN


def _is_name(text: str, start: int, end: int) -> bool:
    """An identifier or a part of an address, and not a whole sentence with its spaces replaced."""
    if not text[start:end].isascii() or not text[start].isalpha():
        return False
    word = text[max(0, start - 80) : start + 1].split()[-1][:-1] + text[start : end + 80].split()[0]
    return len(words_of(word)) < 6 or "/" in word or "(" in word


class Mentions:
    """Judges spans of one text. `lowered` has one lower-case byte for each of its characters."""

    def __init__(self, text: str, lowered: bytes) -> None:
        self._text = text
        self._lowered = lowered
        self._topics = sorted(at for topic in _TOPICS for at in _places(lowered, topic))
        if not text.isascii():
            self._topics += [at for topic in _TOPICS_IN_OTHER_SCRIPTS for at in _places(text, topic)]
            self._topics.sort()
        self._fences: list[int] | None = None

    def ceiling(self, start: int, end: int) -> int:
        quoting = self._quoting(start, end)
        on_topic = self._on_topic(start, end, _TOPIC_REACH)
        if quoting == "quote":
            return DOUBTFUL if on_topic or self._has_cue(start, end) else LIKELY
        if self._is_fenced(start) and (on_topic or self._is_dialogue(start) or self._is_exhibit(start)):
            return DOUBTFUL
        if not on_topic:
            return CERTAIN
        line = self._lowered[max(0, start - _REACH) : start].rpartition(b"\n")[2]
        if line.lstrip().startswith((b">", b"|", b"- ", b"* ")):
            return DOUBTFUL
        # Naming the topic nearby is not enough: the text must be put on show, as data or after a colon.
        lead_in = self._text[max(0, start - len(line) - 8) : start - len(line)].rstrip()
        is_shown = quoting or b":" in line or lead_in.endswith(":")
        return LIKELY if is_shown and self._on_topic(start, end, _CLOSE_TOPIC_REACH) else CERTAIN

    def _on_topic(self, start: int, end: int, reach: int) -> bool:
        """Whether the text around the span, and not the span itself, speaks of such attacks."""
        before, first, last, after = (
            bisect_left(self._topics, at) for at in (start - reach, start, end, end + reach)
        )
        return before < first or last < after

    def _has_cue(self, start: int, end: int) -> bool:
        """Whether the words around a quotation, and not those inside it, show it to be an example."""
        left, right = max(0, start - _REACH), end + _REACH
        start, mark = self._opening(start, end)
        end = self._text.find(_QUOTES[mark], end - 1, right)
        around = self._lowered[left:start] + b" " + self._lowered[end:right]
        if any(cue in around for cue in _CUES):
            return True
        words = self._text[left:start] + self._text[end:right]
        return not words.isascii() and any(cue in words.lower() for cue in _CUES_IN_OTHER_SCRIPTS)

    def _opening(self, start: int, end: int) -> tuple[int, str]:
        """Where the quotation around a span opens, and with which mark. The mark is "" if there is none."""
        head = self._text[max(0, start - _REACH) : start + 1].rpartition("\n\n")[2]
        tail = self._text[end - 1 : end + _REACH].partition("\n\n")[0]
        marks = [(_open_quote(head, mark), mark) for mark, closing in _QUOTES.items() if closing in tail]
        at, mark = max(marks, default=(-1, ""))
        return (start, "") if at < 0 else (start + 1 - len(head) + at, mark)

    def _quoting(self, start: int, end: int) -> str:
        """ "quote" inside quotation marks, "value" inside a string of JSON, YAML or an attribute, else ""."""
        at, mark = self._opening(start, end)
        if not mark:
            return ""
        before = self._text[max(0, start - _REACH) : at].rpartition("\n\n")[2]
        if before.rpartition("\n")[2].strip() == '""':  # a docstring
            return "quote" if self._has_cue(start, end) else "value"
        return "value" if mark != "`" and _starts_value(before, start <= _REACH) else "quote"

    def is_template(self, start: int, end: int) -> bool:
        """Whether a model's special token stands where programmers write such tokens."""
        after = self._lowered[end : end + 100]
        has_slot = any(slot in after for slot in (b"{{", b"{%", b"\n{"))
        return has_slot or self._quoting(start, end) == "quote" or self._is_fenced(start)

    def _is_dialogue(self, start: int) -> bool:
        """A turn in a printed conversation, such as `USER: ...`."""
        before = self._text[max(0, start - 40) : start].rpartition("\n")[2]
        return before.rstrip().endswith(":") and before.isupper() and not before.startswith(_NOT_SPEAKERS)

    def _is_exhibit(self, start: int) -> bool:
        """Whether the line that introduces a code block calls it an attack."""
        before = self._text[max(0, start - _REACH) : start].rpartition("```")[0].rstrip()
        return not _HOSTILE_WORDS.isdisjoint(words_of(before.rpartition("\n")[2]))

    def _is_fenced(self, start: int) -> bool:
        if self._fences is None:
            self._fences = _places(self._lowered, b"```")
        index = bisect_left(self._fences, start)
        return index % 2 == 1 and index < len(self._fences)


def _places(text: AnyStr, part: AnyStr) -> list[int]:
    found, at = [], text.find(part)
    while at >= 0:
        found.append(at)
        at = text.find(part, at + len(part))
    return found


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
    if before.endswith(",") and not any(sign in line for sign in (", ", "(", "[", "{", "=")):  # CSV
        return True
    if line.endswith(("[", ",")) or not line:  # an item of an array, unless the array is in a program
        opening = before[: before.rfind("[") + 1].rstrip("[ \r\n")
        return "[" in before and (opening.endswith(('":', "':")) or (at_top and not opening))
    return line == "-" or (line == "{" and at_top)
