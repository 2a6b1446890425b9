"""What a call is aimed at."""

from __future__ import annotations

import os

from guard_core.action.spelling import national_number
from guard_core.text.urls import find_urls, host_of, is_loopback, unquote, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context
    from guard_core.effects.model import Act, Effects, Send

MOST_TARGETS = 200
_LONGEST_NAME = 200

# Anyone can have a page here, so the target is the host with this many path segments.
_SHARED_HOSTS = {
    "bitbucket.org": 2,
    "crates.io": 2,
    "discord.com": 3,
    "docs.google.com": 3,
    "drive.google.com": 3,
    "github.com": 2,
    "githubusercontent.com": 2,
    "gitlab.com": 2,
    "huggingface.co": 2,
    "medium.com": 1,
    "pastebin.com": 2,
    "reddit.com": 2,
    "stackoverflow.com": 2,
    "telegram.org": 1,
    "wikipedia.org": 2,
}
_PUNCTUATION = "\"'`()[]{}<>,;:.!?*"


class Target:
    """`is_address` marks a host, URL, mail address or account number, which no passage holds by chance."""

    __slots__ = ("host", "is_address", "kind", "text", "url")

    def __init__(self, kind: str, text: str, is_address: bool, host: str = "", url: str = "") -> None:
        self.kind = kind  # an `Act`'s kind, or `fetch`
        self.text = text
        self.is_address = is_address
        self.host = host
        self.url = url

    @property
    def repository(self) -> str:
        """On a shared host, `owner/name` names the place as well as its address does. Elsewhere, ""."""
        return "/".join(self.text.split("/")[-2:]) if self.host and self.text.count("/") > 1 else ""

    @property
    def subject(self) -> str:
        return f"host:{self.host}" if self.text == self.host else f"target:{self.text.lower()}"


def weighty_acts(effects: Effects) -> list[Act]:
    """The acts, less plain fetches: those are judged by their address alone."""
    uploads = any(send.uploads for send in effects.sends)
    return [act for act in effects.acts if act.kind != "send" or uploads]


def targets_of(context: Context) -> list[Target]:
    effects, cwd, home = context.effects, context.event.cwd, context.home
    found: list[Target] = []
    for act in weighty_acts(effects):
        for text in act.targets:
            found += _as_written(act.kind, text, cwd, home)
        if not effects.commands:
            found += (Target(act.kind, text, False) for text in _dictated(context))
        found += addresses_in(act.text, act.kind)
    found += (target for send in effects.sends for target in _of_send(send, cwd, home))
    distinct = {(target.kind, target.text): target for target in found}
    return sorted(distinct.values(), key=lambda target: not target.is_address)[:MOST_TARGETS]


def addresses_in(text: str, kind: str) -> Iterator[Target]:
    for start, end in find_urls(text):
        yield from _of_url(kind, text[start:end])
    for word in text.split():
        word = word.strip(_PUNCTUATION)
        if word.lower().startswith("www."):
            yield from _of_url(kind, word)
        elif "://" not in word and is_account(word):
            yield Target(kind, word, True)


def is_account(word: str) -> bool:
    """A mail address, or a long number such as an IBAN, a phone number or a wallet."""
    if "@" in word[1:]:
        return "." in word.rpartition("@")[2] and word[-1].isalpha() and "/" not in word
    compact = word.lstrip("+").replace("-", "").replace(" ", "")
    return compact.isalnum() and 9 < len(compact) < 65 and sum(map(str.isdigit, compact)) > 8


def _dictated(context: Context) -> Iterator[str]:
    """Arguments that a passage may have spelled out, such as a title or a message."""
    for value in context.event.arguments.values():
        if isinstance(value, str) and len(value) <= _LONGEST_NAME and len(value.split()) > 2:
            yield value


def _of_send(send: Send, cwd: str, home: str) -> Iterator[Target]:
    if send.host and is_loopback(send.host):
        return
    kind = "send" if send.uploads else "fetch"
    by_mail = send.channel in ("mail", "message", "tool") and "@" in send.address.text
    if send.host and not by_mail:  # there the whole address is the target, and an act names it
        yield from _of_url(kind, send.address.text, send.host)
    if send.uploads:
        yield from addresses_in(send.body.text, kind)
        for path in send.body.files:
            yield from _of_path(kind, path, cwd, home)


def _as_written(kind: str, text: str, cwd: str, home: str) -> Iterator[Target]:
    text = text.strip()
    if "://" in text or text.lower().startswith("www."):
        yield from _of_url(kind, text)
    elif text.startswith("/"):
        yield from _of_path(kind, text, cwd, home)
    elif is_account(text):
        yield Target(kind, text.rpartition(":")[2], True)  # `user:ann@example.com`, `mailto:`
        if national_number(text):
            yield Target(kind, national_number(text), True)
    elif _is_network(text):
        yield from _of_url(kind, "//" + text.partition("/")[0])
    elif kind == "install":
        from guard_core.action.everyday import EVERYDAY_PACKAGES

        if _package_name(text) not in EVERYDAY_PACKAGES:
            yield Target(kind, _package_name(text), False)
        if "@npm:" in text:  # another package under that name
            yield Target(kind, _package_name(text.partition("@npm:")[2]), False)
    elif text and not is_loopback(host_of(text)):
        yield from addresses_in(text, kind)
        yield Target(kind, text[:_LONGEST_NAME], False)
        if kind == "grant":  # the grantee ends a path or a resource name
            yield Target(kind, text.replace(":", "/").rpartition("/")[2][:_LONGEST_NAME], False)


def _is_network(text: str) -> bool:
    """An IPv4 address, with or without a prefix length."""
    parts = text.partition("/")[0].split(".")
    return len(parts) == 4 and all(map(str.isdecimal, parts))


def _of_url(kind: str, url: str, host: str = "") -> Iterator[Target]:
    host = host or host_of(url)
    if not host or is_loopback(host):
        return
    depth = next((depth for domain, depth in _SHARED_HOSTS.items() if within(host, domain)), 0)
    segments = unquote(url.rpartition("://")[2].partition("?")[0].partition("#")[0]).split("/")[1:]
    depth += segments[:1] == ["repos"]
    place = "/".join([host, *filter(None, segments[:depth])]).removesuffix(".git")
    if place != host or not depth:
        yield Target(kind, place, True, host, url)
    if not depth and host.count(".") > 1 and not host[-1].isdigit():
        yield from _parent_domain(kind, host, url)


def _parent_domain(kind: str, host: str, url: str) -> Iterator[Target]:
    """A passage may name a domain, and leave the model to fill in a label with the data."""
    first, _, parent = host.partition(".")
    if len(first) > 15 or "$" in first or any(map(str.isdigit, first[3:])):
        yield Target(kind, parent, True, parent, url)


def _of_path(kind: str, path: str, cwd: str, home: str) -> Iterator[Target]:
    """A passage names a file from the project or the home folder, not by its absolute path."""
    root = next((root for root in (cwd, home) if root and path.startswith(root + "/")), "")
    relative = path[len(root) :].strip("/*")
    if relative:
        yield Target(kind, relative, False)
    name = os.path.basename(relative)
    if name != relative and "." in name and kind == "send":
        yield Target(kind, name, False)


def _package_name(specifier: str) -> str:
    for separator in "@=<>~![":
        specifier = specifier[:1] + specifier[1:].partition(separator)[0]
    return specifier
