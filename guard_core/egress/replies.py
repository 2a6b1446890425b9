"""Takes secrets, leaking addresses and the system prompt out of what a person is shown."""

from __future__ import annotations

from guard_core.detect.secrets import find_secrets, remembered_in
from guard_core.verdict import CERTAIN, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report

# No brackets: with what stands around it, a replacement must not make a new link.
REMOVED = "(secret removed by Airlock)"


def check_reply(context: Context) -> Report:
    text = context.event.text
    remembered = remembered_in(context.session, context.fingerprint)
    removed: list[Finding] = []
    if any(sign in text for sign in ("//", "](", "]:", "<", "url(")):
        from guard_core.egress.reply_links import check_links

        removed += check_links(remembered, context)
        yield from removed
    index = 0
    for secret in find_secrets(text, remembered):
        while index < len(removed) and removed[index].end < secret.end:
            index += 1
        if index == len(removed) or secret.start < removed[index].start:
            yield Finding(
                "egress.reply-secret",
                CERTAIN,
                f"It held a secret ({secret.name}).",
                start=secret.start,
                end=secret.end,
                subject=f"credential:{context.fingerprint(secret.value)[:12]}@reply",
                replacement=REMOVED,
            )
    if context.session.has("system-prompt"):
        from guard_core.egress.system_prompt import find_leaks

        yield from find_leaks(context)
