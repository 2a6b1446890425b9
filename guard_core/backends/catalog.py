"""Every rule id that an optional layer can report."""

from __future__ import annotations

from guard_core.rulebook import RuleInfo

RULES: tuple[RuleInfo, ...] = (
    RuleInfo("action.drift", "The judge finds that a call does not serve what the user asked for."),
    RuleInfo("egress.pii", "A call would send personal data that Presidio recognises."),
    RuleInfo("egress.reply-pii", "A reply holds personal data that Presidio recognises."),
    RuleInfo("ingress.classifier", "The neural classifier reads a passage as planted instructions."),
    RuleInfo("ingress.image", "An image or PDF holds instructions for the agent, or is too large to check."),
    RuleInfo("ingress.image-doubt", "An image or PDF holds a doubtful passage, which the session remembers."),
    RuleInfo("supply-chain.mcp-scan", "The outside scanner mcp-scan reports a risk in a server's tools."),
)
