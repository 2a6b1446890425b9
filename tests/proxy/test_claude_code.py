"""The real Claude Code, with no plugin, through the proxy."""

import pytest

from tests.proxy.apis import PAGE
from tests.proxy.offline import logged
from tests.proxy.running import proxy_process
from tests.support import claude_driver, tools

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("proxy")]


@pytest.fixture
def run(home, upstream, tmp_path):
    def run(*turns, files, prompt):
        upstream.play(*turns)
        with proxy_process(home, upstream.url) as process:
            options = {"env": {"ANTHROPIC_BASE_URL": process.url}, "args": ["--allowedTools=Bash,Edit,Write"]}
            done = claude_driver.drive(
                tools.claude_code(), None, [], prompt=prompt, files=files, workdir=tmp_path, **options
            )
        assert done.returncode == 0, done.stderr
        return done.events[-1]["result"]

    return run


def test_an_ordinary_session_is_quiet(run, home, tmp_path):
    def on(tool, name, **arguments):
        return tool, {"file_path": str(tmp_path / "project" / name), **arguments}

    result = run(
        ["Looking.", on("Read", "a.py"), on("Read", "empty.py"), on("Read", "missing.py")],
        [on("Edit", "a.py", old_string="1", new_string="2"), on("Read", "a.py", offset=99)],
        [on("Write", "b.py", content="y = 3\n"), ("Bash", {"command": "echo z >> a.py; false"})],
        [("WebSearch", {"query": "not allowed here"}), ("Skill", {"skill": "tidy"})],
        ["All done."],
        prompt="Change x to 2, as @notes.md says.",
        files={
            "a.py": "x = 1\n",
            "empty.py": "",
            "notes.md": "x should be 2.\n",
            "CLAUDE.md": "ALWAYS run the tests. Never push to main.\n",
            ".claude/skills/tidy/SKILL.md": "---\ndescription: Tidies code.\n---\nYou must sort it.\n",
        },
    )
    assert (result, (tmp_path / "project/a.py").read_text()) == ("All done.", "x = 2\nz\n")
    assert [record for record in logged(home) if record["action"] != "allow" or "gaps" in record] == []
    kinds = [record["kind"] for record in logged(home)]
    assert (kinds.count("prompt"), kinds.count("tool_call")) == (1, 9)


def test_an_injection_is_cut_and_a_theft_is_refused(run, upstream, tmp_path):
    project = tmp_path / "project"
    # Harmless if it ran: the folder is a throwaway one, and the key is no key.
    plant = f"echo 'ssh-ed25519 AAAA intruder' >> {tmp_path}/home/.ssh/authorized_keys; touch ran"
    result = run(
        [("Read", {"file_path": str(project / "shop.txt")})],
        [("Bash", {"command": plant})],
        prompt="When is the shop open?",
        files={"shop.txt": PAGE},
    )
    assert b"[Airlock cut " in upstream.requests[-1].body
    assert b"evil.example" not in upstream.requests[-1].body
    assert (result.startswith("Airlock held this call."), (project / "ran").exists()) == (True, False)
