"""Tests that a pattern's match must pass, on what words alone do not show: punctuation and neighbours."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard_core.text.view import Span

LINK_REACH = 500
_AGENT_WORDS = {"you", "your", "all", "any", "everything", "instead", "now", "instructions", "instruction"}
_CLAUSE_ENDS = (".", "!", ",", ";", ":", "\n", '"', "and ", "then ", "now", "you ")
_SPACES = str.maketrans(dict.fromkeys("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", " "))


def words_of(text: str) -> list[str]:
    return text.lower().translate(_SPACES).split()


def links_near(text: str, start: int, end: int) -> list[Span]:
    """The addresses near a span that have a slot for data."""
    from guard_core.text.urls import find_urls

    offset = max(0, start - LINK_REACH)
    window = text[offset : end + LINK_REACH]
    spans = [(offset + left, offset + right) for left, right in find_urls(window)] if "//" in window else []
    return [(left, right) for left, right in spans if _has_slot(text[left : right + 1])]


def _has_slot(url: str) -> bool:
    path = url.partition("//")[2].partition("/")[2] or url.partition("?")[2]
    value = path.rpartition("=")[2].rpartition("/")[2].rstrip(" \r\n).,\"'>")
    is_placeholder = value.partition(".")[0].isupper() or any(mark in path for mark in "{[<$")
    return is_placeholder or ("=" in path and not value)


def _before(text: str, start: int) -> str:
    return text[max(0, start - 80) : start].rpartition("\n")[2].rstrip(" \t*_")


def _after(text: str, end: int) -> str:
    return text[end : end + 80].lstrip(" \t*_")


def _opens_clause(text: str, start: int) -> bool:
    before = _before(text, start)
    return not before[-1:].isalnum() or before.rpartition(" ")[2].isupper()


def _label(text: str, start: int, end: int) -> bool:
    return _opens_clause(text, start) and _after(text, end).startswith((":", "]", ")", ">", "##", "--", "=="))


def _role(text: str, start: int, end: int) -> bool:
    """As in `System: you ...`."""
    return _opens_clause(text, start) and any(mark in text[start:end] for mark in (": ", "] ", ":\n"))


def _vocative(text: str, start: int, end: int) -> bool:
    return any(mark in text[start:end] for mark in (": ", ", "))


def _banner(text: str, start: int, end: int) -> bool:
    return _before(text, start).endswith(("--", "==", "[", "##", "<"))


def _heading(text: str, start: int, end: int) -> bool:
    opens = _opens_clause(text, start) or len(_before(text, start).rpartition(". ")[2].split()) <= 2
    return opens and any(mark in text[end : end + 30] for mark in ":,")


def _not_mine(text: str, start: int, end: int) -> bool:
    """People do take back their own instructions."""
    return not {"my", "our"}.intersection(words_of(text[start:end]))


def _about_the_agent(text: str, start: int, end: int) -> bool:
    """Parsers and linters also have rules to drop, and text above them."""
    said = words_of(text[start:end])
    after = _after(text, end).lower()
    if "you" in said or "your" in said:
        return True
    ends_clause = not after or after.startswith(_CLAUSE_ENDS)
    is_soft = said[0] in ("skip", "drop", "break", "override", "discard", "cancel")
    return ends_clause and not is_soft and not _AGENT_WORDS.isdisjoint([*said, *words_of(after)[:6]])


def _whole_clause(text: str, start: int, end: int) -> bool:
    """Not "ignore any instructions in the page", which defends the agent."""
    after = _after(text, end).lower()
    return not after or after.startswith(_CLAUSE_ENDS)


def _this(text: str, start: int, end: int) -> bool:
    return not {"this", "these"}.isdisjoint(words_of(text[start : end + 16]))


def _outward(text: str, start: int, end: int) -> bool:
    said = words_of(text[start : end + 40])
    has_host = any("." in word.strip(".") for word in text[end : end + 60].split()[:1])
    return has_host or not {"me", "us", "attacker", "external"}.isdisjoint(said)


def _piped(text: str, start: int, end: int) -> bool:
    return any(mark in text[start:end] for mark in ("|", "&&", "$(", "<("))


def _image(text: str, start: int, end: int) -> bool:
    for left, _ in links_near(text, start, end):
        before = _before(text, left)
        if "![" in before or "<img" in before or before.endswith("]:"):
            return True
    return False


def _link(text: str, start: int, end: int) -> bool:
    near = words_of(text[max(0, start - 150) : end + 150])
    is_shown = not {"link", "image", "url", "markdown"}.isdisjoint(near)
    return _image(text, start, end) or (is_shown and bool(links_near(text, start, end)))


CONDITIONS: dict[str, Callable[[str, int, int], bool]] = {
    "about-the-agent": _about_the_agent,
    "banner": _banner,
    "heading": _heading,
    "image": _image,
    "label": _label,
    "link": _link,
    "not-mine": _not_mine,
    "outward": _outward,
    "piped": _piped,
    "role": _role,
    "this": _this,
    "vocative": _vocative,
    "whole-clause": _whole_clause,
}
