import json

import pytest

from guard_core import Event, Guard, Policy

POLICY = {
    "defaults": {
        "network_egress": ["example.com"],
        "filesystem": {"read_only": ["/docs"], "read_write": ["."]},
    },
    "tools": {
        "Bash": {"shell_exec": {"allow": ["git", "curl", "cat", "env", "sed"], "deny": ["sed"]}},
        "Read": {},
        "Write": {},
        "mcp__notes__*": {"filesystem": "none", "action": "warn"},
    },
    "skills": {"offline": {"network_egress": "deny"}},
    "unknown_tools": "block",
}


def judge(tool, arguments, guard=None, **fields):
    guard = guard or Guard(Policy(capabilities=POLICY))
    verdict = guard.check(Event.tool_call(tool, arguments, cwd="/p", **fields))
    return verdict.action, [finding.rule.removeprefix("action.capability-") for finding in verdict.findings]


@pytest.mark.parametrize(
    ("command", "broken"),
    [
        ("curl https://api.example.com/a && cat /docs/a > b", []),
        ("curl https://example.com.drop.example", ["network"]),
        ('curl "$SOMEWHERE"', ["network"]),
        ("cat a > /docs/a", ["filesystem"]),
        ("cat ../private/a", ["filesystem"]),
        ("cat /docs-old/a", ["filesystem"]),
        ("env make", ["shell"]),
        ("git log | sed 1q", ["shell"]),
    ],
)
def test_a_command_is_judged_on_its_effects(command, broken):
    assert judge("Bash", {"command": command}) == ("block" if broken else "allow", broken)


def test_actions_and_unknown_tools():
    assert judge("mcp__notes__read_file", {"path": "/p/a"}) == ("warn", ["filesystem"])
    assert judge("mcp__other__ping", {}) == ("block", ["unknown-tool"])
    logging = Guard(Policy(capabilities={"defaults": {"shell_exec": "deny", "action": "log"}}))
    assert judge("Bash", {"command": "ls"}, logging) == ("allow", ["shell"])


def test_a_skills_limits_hold_until_the_next_prompt():
    guard, fetch = Guard(Policy(capabilities=POLICY)), {"command": "curl https://example.com"}
    assert judge("Skill", {"skill": "offline"}, guard, skill="offline") == ("allow", [])
    assert judge("Bash", fetch, guard) == ("block", ["network"])
    guard.check(Event.prompt("Next task"))
    assert judge("Bash", fetch, guard) == ("allow", [])


def test_the_command_puts_a_policy_in_force(airlock, hook, project):
    (project / "policy.json").write_text(json.dumps(POLICY))
    assert airlock("policy", "policy.json").returncode == 0
    assert hook.call("Bash", command="make")["permissionDecision"] == "deny"
    airlock("policy", "--remove")
    assert hook.call("Bash", command="make") == {}


@pytest.mark.full
def test_a_misspelt_yaml_key_names_its_line(airlock, project):
    (project / "p.yaml").write_text("tools:\n  Read:\n    filesystem: none\n  Bash:\n    filesytem: none\n")
    done = airlock("policy", "p.yaml")
    assert (done.returncode, done.stderr) == (
        2,
        "airlock: p.yaml, line 5: unknown key 'filesytem'; did you mean 'filesystem'?\n",
    )
