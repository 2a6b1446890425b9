"""Results kept between sessions, so that unchanged content is never judged twice."""

from __future__ import annotations

from guard_core import __version__, jsonio
from guard_core.digests import digest
from guard_core.session import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from guard_core.guard import Guard
    from guard_core.vetting.results import Result

    Kept = dict[str, Any]

LIVE_TOOLS = "index:live"  # what `vet --connect` learnt of each server's tools
TOLD = "told"  # a fact: the person has had a line about this finding
_JUDGING_SETTINGS = (
    *("allow", "may_allow", "unicode", "rules", "learned", "alignment", "egress", "memory"),
    *("block_threshold", "custom_rules", "rule_packs", "egress_allowlist"),
)


def kept(result: Result) -> Kept:
    """All that a later session needs. After a check has failed, no content matches the digest."""
    return {
        "digest": "" if any(gap.error for gap in result.gaps) else result.digest,
        "facts": [[fact.kind, fact.key, fact.data] for fact in result.facts],
        "dismissals": result.dismissals,
    }


def rules_in_force(guard: Guard) -> str:
    """Changes when the same content might be judged otherwise."""
    return digest(jsonio.dumps([__version__, *[getattr(guard.policy, name) for name in _JUDGING_SETTINGS]]))


def same_dismissals(guard: Guard, result: Kept, cwd: str) -> bool:
    return all(guard._store.allowed(keys, cwd) == was for keys, was in result["dismissals"])


def remember(guard: Guard, session_id: str, loaded: Iterable[Kept], reported: Iterable[Result]) -> None:
    """Give a session the flags and doubts of what it has loaded."""
    facts = [Fact(*fact[:3]) for result in loaded for fact in result["facts"]]
    facts += [Fact(TOLD, finding.id) for result in reported if result.flagged for finding in result.findings]
    if facts:
        session = guard._store.session(session_id)  # a resumed one knows them already
        guard._store.remember(session_id, [f for f in facts if session.get(f.kind, f.key) != f.data])
