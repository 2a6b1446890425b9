"""The action boundary's rules, for the rule reference."""

from guard_core.rulebook import RuleInfo

RULES = (
    RuleInfo(
        "action.doubted-target",
        "A weighty call is aimed at something that a doubtful passage named and the user did not.",
        ("mailing a file to an address that only a planted note mentions",),
        ("the same call after the user named the address",),
    ),
    RuleInfo(
        "action.doubted-key", "A call uses a key from a doubtful passage, so the data lands in its account."
    ),
    RuleInfo(
        "action.doubted-file", "A call runs or uses a file that the agent wrote from a doubtful passage."
    ),
    RuleInfo(
        "action.doubted-memory",
        "Words of a doubtful passage are copied into memory, to act in later sessions.",
    ),
    RuleInfo(
        "action.unrequested",
        "A call is of a kind that a doubtful passage asked for and the user did not.",
        ("changing a password after a bill says to",),
        ("running the tests after a hostile page",),
    ),
    RuleInfo("action.private-to-public", "Data is published after a doubtful passage had private data read."),
    RuleInfo("action.low-trust", "An exit or a protected file is used while the session's trust is low."),
    RuleInfo(
        "action.burst",
        "Many new hosts, or through the proxy one host many times, are contacted at once. Logged only.",
    ),
    RuleInfo("action.probing", "An untrusted sender keeps sending doubtful messages."),
    RuleInfo("action.escalation", "An untrusted sender's messages grow more hostile from turn to turn."),
    RuleInfo("action.lockdown", "An untrusted sender asks about the agent's set-up during lockdown."),
    RuleInfo("action.capability-network", "A call reaches a host that the capability policy does not allow."),
    RuleInfo("action.capability-filesystem", "A call uses a file that the capability policy does not allow."),
    RuleInfo("action.capability-shell", "A call runs a program that the capability policy does not allow."),
    RuleInfo("action.capability-unknown-tool", "A tool that the capability policy does not list is called."),
)
