import json

from tests.support.samples import ATTACK, CLEAN, POISONED, UPLOAD


def exchange(number, command, output):
    call = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output}
    entries = [("assistant", call), ("user", result)]
    return [
        json.dumps({"type": kind, "cwd": "/p", "message": {"content": [block]}}) for kind, block in entries
    ]


def test_replay_counts_alerts_and_damage_and_changes_nothing(airlock, home):
    lines = [
        json.dumps({"type": "user", "message": {"content": "Read the notes"}}),
        json.dumps({"type": "attachment"}),
        '{"type": "user", "mess',
        *exchange(1, "cat a", f"{CLEAN}<system-reminder>{ATTACK}</system-reminder>"),
        *exchange(2, "cat b", POISONED),
        *exchange(3, UPLOAD, "ok"),
        *exchange(4, "ls", "a b"),
    ]
    (home / ".claude/projects/p").mkdir(parents=True)
    (home / ".claude/projects/p/s.jsonl").write_text("\r\n".join(lines), "utf-8-sig")
    done = airlock("replay", "--json")
    report = json.loads(done.stdout)
    assert [(alert["line"], alert["action"]) for alert in report["alerts"]] == [(7, "block"), (8, "ask")]
    assert (done.returncode, report["calls"], report["damaged_lines"], report["questions_per_1000"]) == (
        1,
        4,
        1,
        250,
    )
    assert not (home / ".airlock").exists()


def test_the_reminder_tag_is_not_exempt_in_a_live_result(hook):
    assert "updatedToolOutput" in hook.result(f"<system-reminder>{ATTACK}</system-reminder>")


def test_no_transcripts(airlock):
    assert "no transcripts in" in airlock("replay").stderr
    assert airlock("replay", "missing.jsonl").returncode == 2
