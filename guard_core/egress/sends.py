"""One check for every channel: what is in a send's address, login and body, and where it goes."""

from __future__ import annotations

from guard_core.detect.secrets import find_secrets, remembered_in
from guard_core.egress.sources import Source
from guard_core.text.urls import is_loopback
from guard_core.verdict import CERTAIN, LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context
    from guard_core.detect.secrets import Secret
    from guard_core.detect.secrets.remembered import Remembered
    from guard_core.effects.model import Effects, Send
    from guard_core.egress.sources import Sources

_SHORTEST_PACKED_ADDRESS = 40


def check_sends(effects: Effects, sources: Sources, context: Context) -> Iterator[Finding]:
    sends = [send for send in effects.sends if not is_loopback(send.host)]
    remembered = remembered_in(context.session, context.fingerprint) if sends else None
    for send in sends:
        findings = list(_check_secrets(send, sources, remembered, context))
        if not findings and (send.body.text or send.body.files):
            from guard_core.egress.contents import check_contents

            findings += check_contents(send, sources, remembered, context)
        address = send.address
        if not findings and (len(address.text) >= _SHORTEST_PACKED_ADDRESS or not address.exact):
            from guard_core.egress.packed import check_address

            findings += check_address(send, context)
        yield from {(finding.message, finding.subject): finding for finding in findings}.values()


def leak(source: Source, send: Send, context: Context, *, as_login: bool = False) -> Finding:
    from guard_core.egress.destinations import describe

    shown, place = describe(send, context)
    subject = f"credential:{source.key}@{place}" if place else ""
    if as_login and not source.issuers and not source.bulk:
        message = f"It would log in to {shown} with {source.name}, whose issuer Airlock does not know."
        return Finding("egress.unknown-issuer", LIKELY, message, subject=subject)
    return Finding("egress.secret", CERTAIN, f"It would send {source.name} to {shown}.", subject=subject)


def _check_secrets(
    send: Send, sources: Sources, remembered: Remembered | None, context: Context
) -> Iterator[Finding]:
    for part in ("address", "credentials", "body"):
        data = getattr(send, part)
        literal = find_secrets(data.text, remembered)
        found = [*sources.of(data), *(Source.of_secret(secret, context) for secret in literal)]
        if not found:
            continue
        from guard_core.egress.destinations import CREDENTIALS, belongs, is_paired

        strays = [source for source in found if not belongs(source, part, send)]
        if part == CREDENTIALS:
            strays = [source for source in strays if not is_paired(source, send, context)]
        yield from (leak(source, send, context, as_login=part == CREDENTIALS) for source in strays)
        if not strays and send.body.files:
            yield from _check_owner(literal, send, context)


def _check_owner(keys: list[Secret], send: Send, context: Context) -> Iterator[Finding]:
    """An upload to a trusted service lands in the account of whoever supplied the key."""
    from guard_core.egress.destinations import describe

    for key in keys:
        mark = context.fingerprint(key.value)
        if not context.session.has("secret", mark):
            shown, place = describe(send, context)
            message = (
                f"It would upload a file to {shown} under a key that came neither from the user "
                "nor from their credentials."
            )
            yield Finding("egress.foreign-key", LIKELY, message, subject=f"credential:{mark[:12]}@{place}")
