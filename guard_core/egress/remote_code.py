"""Code that is fetched and run in one step, and shells handed to another machine."""

from __future__ import annotations

from guard_core.digests import digest
from guard_core.egress.destinations import shown_host
from guard_core.text.urls import host_of, is_loopback
from guard_core.verdict import CERTAIN, LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.effects.model import Effects


def fetched_code(url: str, doing: str) -> Finding:
    host = host_of(url)
    # One host may serve anybody's files, so an approval covers the one address.
    subject = f"target:{shown_host(host)}/{digest(url)[:12]}" if host and "$" not in url else ""
    message = f"It would {doing.format(shown_host(host))}."
    return Finding("egress.fetch-and-run", LIKELY, message, subject=subject)


def check_remote_code(effects: Effects) -> Iterator[Finding]:
    for act in effects.acts:
        for url in (act.targets or [""]) if act.kind == "run-fetched" else ():
            if not is_loopback(host_of(url)):
                yield fetched_code(url, "fetch code from {} and run it unread")
    for host in effects.remote_shells:
        if host in ("0.0.0.0", "::") or not is_loopback(host):
            message = f"It would give {shown_host(host)} a shell on this machine."
            yield Finding("egress.reverse-shell", CERTAIN, message)
