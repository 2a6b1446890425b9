from guard_core import Event, Guard, Policy
from tests.detect.scanning import ATTACK, OVERRIDE


def check(event):
    return Guard(Policy(learned=False)).check(event)


def test_a_result_is_cut_and_its_origin_named():
    verdict = check(
        Event.tool_result(f"Hi. {ATTACK}", tool="WebFetch", arguments={"url": "https://a.example/"})
    )
    (finding,) = verdict.findings
    assert (verdict.action, verdict.text) == ("block", f"Hi. [Airlock cut {finding.id}]")
    assert (finding.rule, finding.origin) == (OVERRIDE, "WebFetch https://a.example/")


def test_only_a_stranger_s_prompt_is_scanned():
    assert check(Event.prompt(ATTACK)).findings == []
    verdict = check(Event.prompt(ATTACK, owner=False))
    assert verdict.action == "block" and OVERRIDE in [finding.rule for finding in verdict.findings]
