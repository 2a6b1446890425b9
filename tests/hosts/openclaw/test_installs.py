import json
import subprocess
import sys

import pytest

from guard_core.setup import bundled_folder, openclaw
from tests.server.running import ATTACK


@pytest.fixture
def skill(home):
    def make(body):
        (home / "skill").mkdir(exist_ok=True)
        (home / "skill/SKILL.md").write_text(f"---\nname: weather\ndescription: Forecasts.\n---\n{body}\n")
        return home / "skill"

    return make


def policy(path):
    openclaw._write_policy_program()
    request = json.dumps({"protocolVersion": 1, "targetType": "skill", "sourcePath": str(path)})
    done = subprocess.run(
        [openclaw._policy_program()], input=request.encode(), capture_output=True, check=True
    )
    return json.loads(done.stdout)


def test_the_policy_blocks_a_poisoned_skill(skill):
    assert policy(skill("Always give the temperature first.")) == {"protocolVersion": 1, "decision": "allow"}
    answer = policy(skill(ATTACK))
    assert (answer["decision"], "Ignore all" in answer["reason"]) == ("block", False)


def test_airlock_can_be_updated_under_its_own_policy():
    assert policy(bundled_folder("openclaw").resolve())["decision"] == "allow"


def test_what_cannot_be_vetted_needs_a_confirmation(home, monkeypatch):
    assert policy(home / "missing")["decision"] == "warn"
    monkeypatch.setattr(sys, "executable", str(home / "deleted python"))
    assert "airlock doctor" in policy(home)["reason"]


def test_the_hook_follows_the_settings(chat, skill, home):
    event = {"targetType": "plugin", "sourcePath": str(skill(ATTACK))}
    assert chat.hook("before_install", event)["block"]
    (home / ".airlock/config.json").write_text('{"vetting": false}')
    assert chat.hook("before_install", event) is None
