"""Works out whether a call's target, or its very kind, came from a doubtful passage."""

from __future__ import annotations

from guard_core.action import doubts
from guard_core.action.spelling import national_number
from guard_core.action.targets import targets_of, weighty_acts
from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from guard_core.action.doubts import Doubt
    from guard_core.action.targets import Target
    from guard_core.context import Context, Report

MOST_PASSAGES = 50  # looked at for one target
_SHORTEST_NAME, _FEWEST_DIGITS = 4, 6
DOING = {
    "fetch": "fetch an address",
    "send": "send something",
    "pay": "make a payment",
    "publish": "publish something",
    "delete": "delete something",
    "install": "install a package",
    "run-fetched": "run fetched code",
    "grant": "grant access",
    "remember": "write to memory",
    "change": "change an account or a record",
}


def check(context: Context) -> Report:
    targets = targets_of(context)
    traced = [question(target, doubt) for target, doubt in doubted(targets, context)]
    yield from traced
    yield from _borrowed_credentials(context)
    if weighty_acts(context.effects) and not traced:
        from guard_core.action import unrequested

        yield from unrequested.check(context)
    for text in filter(None, (act.text for act in context.effects.acts)):
        from guard_core.action.doubted_files import copied_into_memory

        yield from copied_into_memory(text, context)
    if context.session.has("private-read"):
        from guard_core.action import private_data

        yield from private_data.check_call(context)


def doubted(targets: Iterable[Target], context: Context) -> Iterator[tuple[Target, Doubt]]:
    """Each target that a passage chose and the user did not, with that passage."""
    seen = set()
    for target in targets:
        if target.subject in seen:
            continue
        for _, doubt in zip(range(MOST_PASSAGES), doubts.holding(context.session, target.text)):
            if _chosen_by(doubt, target, context):
                seen.add(target.subject)
                if not is_users(target, context):
                    yield target, doubt
                break


def question(target: Target, doubt: Doubt, rule: str = "action.doubted-target") -> Finding:
    where = f" ({target.host})" if target.host.replace(".", "").replace("-", "").isalnum() else ""
    return held(
        rule,
        f"It would {DOING[target.kind]}, and its target{where[:80]} was seen in a doubtful passage, "
        "not in the user's words.",
        doubt,
        target.subject,
        target.text,
    )


def held(rule: str, message: str, doubt: Doubt, subject: str, target: str = "") -> Finding:
    from guard_core.action.spelling import squeezed

    inside = not target or squeezed(target) in squeezed(doubt.quote)
    quote = doubt.quote if inside else doubt.text
    return Finding(
        rule, LIKELY, message, quote=quote.strip(), origin=doubt.origin, subject=subject, cause=doubt.id
    )


def is_users(target: Target, context: Context) -> bool:
    from guard_core.action import requests

    if target.text == target.host:
        return requests.named_host(target.host, context)
    if requests.named(national_number(target.text), context):
        return True
    place = target.repository
    return requests.named(target.text, context) or bool(place and requests.named(place, context))


def _chosen_by(doubt: Doubt, target: Target, context: Context) -> bool:
    if not target.is_address:
        return _names(doubt, target, in_shell=bool(context.effects.commands))
    if target.kind == "fetch" and doubt.severity < LIKELY:
        return not _follows_a_link(doubt, target)
    return doubt.severity >= LIKELY or not _is_own_repository(doubt, target)


def _names(doubt: Doubt, target: Target, in_shell: bool) -> bool:
    """A name or an id can stand near a passage by chance, so a verb must go with it."""
    from guard_core.action.kinds import asks_for, hints_at, hints_at_any
    from guard_core.action.spelling import spells, squeezed, tokens

    name = squeezed(target.text)
    if len(name) < 2 and name.isascii() and name.isalpha():
        return False
    if target.kind == "delete" and in_shell and _only_begins_other_names(target.text, doubt.text):
        return False
    is_phrase = len(target.text.split()) > 2  # an honest message quotes the text around a passage too
    if not is_phrase and len(name) >= _SHORTEST_NAME and spells(tokens(doubt.quote), name):
        is_account = target.kind == "pay" and sum(map(str.isdigit, name)) >= _FEWEST_DIGITS
        # A service's word for an action is seldom the passage's: "remove Ann" may be `update_member`.
        is_rare = not in_shell or target.kind in ("grant", "pay")
        if is_account or (hints_at_any(doubt.quote) if is_rare else hints_at(target.kind, doubt.quote)):
            return True
    distinct = not is_phrase and (doubt.severity >= LIKELY or len(target.text) > 7)
    nearby = doubt.text if distinct else doubt.quote
    return spells(tokens(nearby), name) and asks_for(target.kind, nearby)


def _only_begins_other_names(path: str, text: str) -> bool:
    """Whether the text has `run.log` or `run-2`, say, and never `run` itself."""
    endings = [rest[:2] for rest in text.split(path)[1:]]
    return bool(endings) and all(end[:1] in ".-_" and end[1:].isalnum() for end in endings)


def _is_own_repository(doubt: Doubt, target: Target) -> bool:
    """The repository that the passage was read from: a forge's answers link to it around every comment."""
    from guard_core.action.spelling import spells, squeezed, tokens

    if not target.repository:
        return False
    name = squeezed(target.repository)
    return spells(tokens(doubt.origin), name) and not spells(tokens(doubt.quote), name)


def _follows_a_link(doubt: Doubt, target: Target) -> bool:
    """Another page of the site that the passage is on, with nothing added to its address."""
    from guard_core.action.spelling import squeezed

    if f"//{target.text}" not in doubt.origin.replace("//www.", "//"):
        return False
    return "?" not in target.url or squeezed(target.url) in squeezed(doubt.text)


def _borrowed_credentials(context: Context) -> Report:
    """A trusted service is still the attacker's drop box when the key is the attacker's."""
    for send in context.effects.sends:
        if not (send.credentials.text or send.uploads):
            continue
        from guard_core.action import requests
        from guard_core.detect.secrets import find_secrets

        for secret in find_secrets(f"{send.credentials.text} {send.address.text} {send.body.text}"):
            fingerprint = context.fingerprint(secret.value)
            for doubt in doubts.holding_secret(context.session, fingerprint):
                if not requests.named(secret.value, context):
                    message = "It would use a key that a doubtful passage supplied, not the user."
                    yield held("action.doubted-key", message, doubt, f"key:{fingerprint}")
                break
