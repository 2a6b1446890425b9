"""Which events are worth a person's attention at once."""

from __future__ import annotations

from guard_core.action.trust import FULL, mode
from guard_core.verdict import BLOCK

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_PROBING_RULES = ("action.probing", "action.escalation")


def reasons_for(record: dict[str, Any]) -> list[str]:
    before = record.get("trust_before", FULL)
    now = record.get("trust", before)
    reasons = {
        "block": record.get("action") == BLOCK,
        "trust-drop": now < before and mode(now) != mode(before),
        "probing": any(finding["rule"] in _PROBING_RULES for finding in record.get("findings", ())),
    }
    return [reason for reason, holds in reasons.items() if holds]
