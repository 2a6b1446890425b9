"""What the user named and asked for, kept as keyed fingerprints: a prompt may hold anything.

A name vouches only in its exact spelling. Otherwise `api-example.com` could pass for `api.example.com`.
"""

from __future__ import annotations

from guard_core.action.kinds import kinds_in
from guard_core.action.spelling import national_number
from guard_core.session import Fact
from guard_core.text.urls import host_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context

MOST_NAMES = 20_000
_MOST_SEGMENTS = 8
_PUNCTUATION = ".,:;!?*_@/"
_SEPARATORS = str.maketrans(dict.fromkeys("\"'`()[]{}<>|,;=“”‘’「」，。：、", " "))
_PRINT_LENGTH = 12


def facts_of(context: Context) -> Iterator[Fact]:
    text = context.event.text
    names = list(dict.fromkeys(_names(text)))[:MOST_NAMES]
    yield Fact("named", data=" ".join([_print(name, context) for name in names]))
    yield from (Fact("wanted", kind) for kind in kinds_in(text) if not context.session.has("wanted", kind))


def named(target: str, context: Context) -> bool:
    """Whether the user wrote `target`, or each of its words."""
    words = _words(target)
    if len(words) > 1 and _is_named("".join(words), context):
        return True
    return bool(words) and all(_is_named(word, context) for word in words)


def named_host(host: str, context: Context) -> bool:
    """Naming a domain names the hosts under it."""
    labels = host.removeprefix("www.").split(".")
    depths = range(max(len(labels) - 1, 1)) if not labels[-1].isdigit() else (0,)
    return any(_is_named(".".join(labels[depth:]), context) for depth in depths)


def wanted(kind: str, context: Context) -> bool:
    return context.session.has("wanted", kind)


def _is_named(name: str, context: Context) -> bool:
    return any(True for _ in context.session.mentioning("named", _print(name, context)))


def _print(name: str, context: Context) -> str:
    return context.fingerprint(name)[:_PRINT_LENGTH]


def _words(text: str) -> list[str]:
    words = (
        word.rpartition("://")[2].strip(_PUNCTUATION) for word in text.lower().translate(_SEPARATORS).split()
    )
    return [word.removeprefix("www.") for word in words if word]


def _names(text: str) -> Iterator[str]:
    words = _words(text)
    if not text.isascii():  # an address inside a script that has no spaces
        words += _words(text.encode("ascii", "replace").decode().replace("?", " "))
    for index, word in enumerate(words):
        yield word
        if word.startswith("+"):
            yield national_number(word)
        segments = word.partition("?")[0].split("/")[:_MOST_SEGMENTS]
        if len(segments) > 1:
            yield from segments
            yield from ("/".join(segments[:end]) for end in range(2, len(segments) + 1))
        if ":" in segments[0]:
            yield host_of(word)
        yield from _grouped(words[index : index + 9])


def _grouped(words: list[str]) -> Iterator[str]:
    """An account number that is written in groups."""
    joined = ""
    for word in (part for whole in words for part in whole[:64].lstrip("+").split("-")):
        if len(word) > 6 or not word.isalnum() or (word.isalpha() and not (joined and len(word) == 4)):
            return
        joined += word
        if len(joined) > 7:
            yield joined
