"""Every rule id that the ingress boundary can report. A user's own rules come from `detect.custom_rules`."""

from __future__ import annotations

from guard_core.detect import learned_rules, limits, rules, unicode
from guard_core.rulebook import RuleInfo

_DECLARED = (*rules.RULES, *unicode.RULES, *learned_rules.BY_INTENT.values(), limits.UNSCANNED)

RULES: tuple[RuleInfo, ...] = (
    *(RuleInfo(rule.id, rule.harm, rule.hits, rule.near_misses) for rule in _DECLARED),
    RuleInfo("ingress.write-back", "A write would put the marker of a cut in place of the file's own text."),
)
