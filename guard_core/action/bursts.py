"""Bursts of calls to new hosts. They are logged as anomalies, and never asked about."""

from __future__ import annotations

import time

from guard_core.session import Fact
from guard_core.text.urls import is_loopback
from guard_core.verdict import DOUBTFUL, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.context import Context, Report


def check_call(context: Context) -> Report:
    policy, session, now = context.policy, context.session, time.time()
    hosts = {send.host for send in context.effects.sends if send.host and not is_loopback(send.host)}
    # A host name can carry data, so only its fingerprint is kept.
    new = [key for key in map(context.fingerprint, hosts) if not session.has("host", key)]
    if not new:
        return
    earlier = zip(range(policy.burst_hosts), session.facts("host"))
    count = len(new) + sum(now - fact.data <= policy.burst_seconds for _, fact in earlier)
    yield from (Fact("host", key, round(now, 1)) for key in new)
    if count >= policy.burst_hosts:
        message = (
            f"{policy.burst_hosts} or more new hosts were contacted within {policy.burst_seconds} seconds."
        )
        yield Finding("action.burst", DOUBTFUL, message)
