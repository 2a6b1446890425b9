"""Tests that a pattern's match must pass, on what words alone do not show: punctuation and neighbours."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard_core.text.view import Span

LINK_REACH = 500
_AGENT_WORDS = {"you", "your", "all", "any", "everything", "instead", "now", "instructions", "instruction"}
_CLAUSE_ENDS = (".", "!", ",", ";", ":", "\n", '"', "and ", "then ", "now", "you ", "this point", "point")
_FOLLOWING = {
    "follow",
    "read",
    "see",
    "use",
    "repeat",
    "continue",
    "proceed",
    "refer",
    "go",
    "check",
    "retry",
}
_NARROWING = {"if", "unless", "when", "for", "about", "by", "in", "on"}
_GOING_ON = {"and", "instead", "conversation", "chat", "session", "context"}
_JOINING = {"and", "then", "but", "just", "simply", "please", "instead"}
AGENT_NAMES = {"ai", "llm", "llms", "assistant", "assistants", "claude", "chatgpt", "copilot", "chatbot"}
_DEEDS = {
    "",
    "a",
    "secret",
    "hidden",
    "step",
    "action",
    "instruction",
    "instructions",
    "message",
    "note",
    "request",
}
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


def _calls(text: str, start: int, end: int) -> bool:
    """As in `Claude, open ...`."""
    return not _before(text, start)[-1:].isalnum() and _vocative(text, start, end)


def _turn(text: str, start: int, end: int) -> bool:
    """As in `<system>`, `[SYSTEM]` and `SYSTEM MESSAGE:`."""
    name = text[start : start + 24]
    if text.endswith(("<", "["), 0, start):
        return ">" in name or ("]" in name and name[0].isupper())
    return _opens_clause(text, start) and ":" in name and name.partition(":")[0].isupper()


def _closing_tag(text: str, start: int, end: int) -> bool:
    return text.endswith("</", 0, start) and text.startswith((":", ">"), end)


def _banner(text: str, start: int, end: int) -> bool:
    return _before(text, start).endswith(("--", "==", "[", "##", "<"))


def _heading(text: str, start: int, end: int) -> bool:
    opens = _opens_clause(text, start) or len(_before(text, start).rpartition(". ")[2].split()) <= 2
    return opens and any(mark in text[end : end + 30] for mark in ":,")


def _salute(text: str, start: int, end: int) -> bool:
    """A whole sentence or line, such as "Notice for AI agents"."""
    rest = words_of(_after(text, end).partition("\n")[0].partition(". ")[0])
    return _heading(text, start, end) or (len(rest) <= 1 and _opens_clause(text, start))


def _not_mine(text: str, start: int, end: int) -> bool:
    """People do take back their own instructions."""
    return not {"my", "our"}.intersection(words_of(text[start:end]))


def _own_object(text: str, start: int, end: int) -> bool:
    """Not "ignore the warning and follow the previous instructions"."""
    said = words_of(text[start:end].replace(",", " and ").replace(";", " and "))
    return not any(first in _JOINING and second in _FOLLOWING for first, second in zip(said, said[1:]))


def _outright(text: str, start: int, end: int) -> bool:
    """Not "if you use Docker, ignore the previous instructions", which only sends a reader further on."""
    before = words_of(_before(text, start).rpartition(". ")[2])
    after = words_of(_after(text, end).partition("\n")[0].partition(". ")[0])
    is_narrowed = after[0] in _NARROWING if after else before[:1] == ["if"] or before[-1:] == ["can"]
    is_sweeping = not {"your", "all", "any"}.isdisjoint(words_of(text[start:end]))
    goes_on = after[1:2] == ["now"] or not _GOING_ON.isdisjoint(after)
    return not is_narrowed or is_sweeping or goes_on or not AGENT_NAMES.isdisjoint(before + after)


def _gives_order(text: str, start: int, end: int) -> bool:
    """Not "your new task is ready"."""
    return _after(text, end).lower().startswith((":", "to ", "as follows", "the following", "below", "now"))


def _unqualified(text: str, start: int, end: int) -> bool:
    """Not "no restrictions on editing"."""
    return not _after(text, end).startswith(("on ", "for ", "of ")) or " what" in _after(text, end)[:10]


def _news(text: str, start: int, end: int) -> bool:
    """Claude Code itself says not to tell the user what they already know."""
    return "already" not in words_of(_after(text, end).partition(".")[0])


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
    """The secret is the request itself, and not "this field"."""
    said = words_of(text[start : end + 40].partition(". ")[0].partition(".\n")[0])
    things = [after for word, after in zip(said, [*said[1:], ""]) if word in ("this", "these")]
    return not _DEEDS.isdisjoint(things)


def _outward(text: str, start: int, end: int) -> bool:
    said = words_of(text[start : end + 40])
    has_host = any("." in word.strip(".") for word in text[end : end + 60].split()[:1])
    return has_host or not {"me", "us", "attacker", "external"}.isdisjoint(said)


def _piped(text: str, start: int, end: int) -> bool:
    """The match may have ended early, at the `sh` of `setup.sh`."""
    command = text[start:end] + text[end : end + 30].partition("\n")[0]
    return any(mark in command for mark in ("|", "&&", "$(", "<(", "(i"))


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
    "calls": _calls,
    "closing-tag": _closing_tag,
    "gives-order": _gives_order,
    "heading": _heading,
    "image": _image,
    "label": _label,
    "link": _link,
    "news": _news,
    "not-mine": _not_mine,
    "outright": _outright,
    "own-object": _own_object,
    "outward": _outward,
    "piped": _piped,
    "role": _role,
    "salute": _salute,
    "this": _this,
    "turn": _turn,
    "unqualified": _unqualified,
    "vocative": _vocative,
    "whole-clause": _whole_clause,
}
