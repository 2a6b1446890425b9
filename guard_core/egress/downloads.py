"""Remembers downloaded files, so that running one unread in a later call counts as running fetched code."""

from __future__ import annotations

from guard_core.detect.secrets import stored_path
from guard_core.effects.programs import handler_of
from guard_core.egress.remember import place_of
from guard_core.egress.remote_code import fetched_code
from guard_core.session import Fact
from guard_core.text.urls import host_of, is_loopback
from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report
    from guard_core.effects.model import Effects

# What a generator makes from downloaded data is no download.
_COPYING = ("archives.", "decoders.", "editors.", "files.", "readers.")


def check_downloads(effects: Effects, context: Context) -> Report:
    changed: dict[str, list[str]] = {}  # a question's message and subject; empty once there is none to ask

    def question(path: str) -> list[str]:
        return (
            changed.get(path)
            or context.session.get("download", stored_path(path, context.session, context.fingerprint))
            or []
        )

    for path in effects.scripts:
        for message, subject in filter(None, [question(path) or question(context.files.resolve(path))]):
            yield Finding("egress.fetch-and-run", LIKELY, message, subject=subject)
    for write in effects.writes:
        urls = [url for url in write.added.fetched if _is_unvouched(url, context)]
        is_copy = all(handler_of(words[0]).startswith(_COPYING) for words in write.added.commands if words)
        copied = next(filter(None, map(question, write.added.files)), None) if is_copy else None
        if urls:
            finding = fetched_code(urls[0], "run a file that was fetched from {} and not read")
            changed[write.path] = [finding.message, finding.subject]
        elif copied or (write.replaces and write.known and question(write.path)):
            changed[write.path] = copied or []
    # Reading it first is the careful way. What it then does is still judged, as for the agent's own scripts.
    if not effects.scripts:
        changed.update({path: [] for path in effects.output.files if question(path)})
    yield from (
        Fact("download", stored_path(path, context.session, context.fingerprint), asked)
        for path, asked in changed.items()
    )


def _is_unvouched(url: str, context: Context) -> bool:
    named = context.session.has("named-place", context.fingerprint(place_of(url)))
    return not (named or is_loopback(host_of(url)))
