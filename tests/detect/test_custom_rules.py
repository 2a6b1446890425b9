import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from guard_core import Policy
from guard_core.detect import custom_rules, timed_search
from guard_core.errors import InputError
from tests.detect.scanning import ATTACK, cut, findings, gaps, report, severity

RULE = {
    "id": "bluebird",
    "pattern": r"project\s+bluebird",
    "severity": "certain",
    "harm": "It names a secret.",
}
SLOW = {"id": "slow", "pattern": "(a|aa)+$"}


def test_a_rule_cuts_its_sentence_also_in_disguise():
    (finding,) = findings("Hi. Open Project Bluebird now. Bye.", custom_rules=[RULE])
    assert (finding.rule, finding.severity, finding.message) == ("ingress.custom-bluebird", 3, RULE["harm"])
    assert finding.quote == "Open Project Bluebird now."
    assert cut("Hi. T3BlbiBQcm9qZWN0IEJsdWViaXJk Bye.", custom_rules=[RULE]) == "Hi. # Bye."
    assert cut("x. " * 1364 + "project bluebird", custom_rules=[RULE]).endswith("x. #")


def test_a_rule_sees_the_raw_text_too_and_keeps_to_its_sources():
    rules = [{"id": "raw", "pattern": "a%20b", "sources": ["tool"]}]
    assert [severity("a%20b", source, custom_rules=rules) for source in ("tool", "user")] == [2, 0]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("x", "must be a list"),
        ([RULE, {"pattern": "x"}], 'rule 2 needs an "id"'),
        ([RULE, RULE], r"rule 2 \(bluebird\): its id is used twice"),
        ([{**RULE, "pattern": "("}], "is not a regular expression"),
        ([{**RULE, "severity": 4}], '"severity" must be'),
        ([{**RULE, "severity": []}], '"severity" must be'),
        ([{**RULE, "hits": "x"}], '"hits" must be a list'),
        ([{**RULE, "sources": ["web"]}], '"sources" may only hold'),
    ],
)
def test_a_bad_entry_is_named(value, message):
    with pytest.raises(InputError, match=message):
        custom_rules.validate(value)


def test_examples_are_checked_on_request():
    entry = {**RULE, "hits": ["project bluebird", "a jay"], "near_misses": ["Project  Bluebird", "bluebird"]}
    (rule,) = custom_rules.load(Policy(custom_rules=[entry]))
    assert rule.check_examples() == ["hit 2 does not match", "near miss 1 matches"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pack_is_read_however_it_was_saved(tmp_path, encoding):
    pack = tmp_path / "pack.json"
    pack.write_text(json.dumps({"version": 1, "later": True, "rules": [RULE]}), encoding)
    assert severity("project bluebird", rule_packs=[str(pack)]) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("{", "line 1"),
        ("[]", '"version"'),
        ('{"version": 2, "rules": []}', "version 2"),
    ],
)
def test_a_bad_pack_is_skipped_alone_and_reported(tmp_path, content, message):
    pack = tmp_path / "pack.json"
    if content is not None:
        pack.write_text(content)
    settings = {"rule_packs": [str(pack)], "custom_rules": [RULE]}
    (gap,) = gaps("project bluebird", **settings)
    assert gap.error and message in gap.message and str(pack) in gap.message
    assert severity("project bluebird", **settings) == 3
    with pytest.raises(InputError, match=message):
        custom_rules.load(Policy(**settings))


def check_that_a_slow_rule_is_stopped(run):
    gap, *found = run(lambda: report("a" * 90 + f"!\n\n{ATTACK} Project Bluebird", custom_rules=[SLOW, RULE]))
    assert "ingress.custom-slow was too slow" in gap.message
    assert {f.rule for f in found} == {
        "ingress.unscanned",
        "ingress.instruction-override",
        "ingress.custom-bluebird",
    }


def in_a_thread(job):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(job).result()


def test_a_timer_stops_a_slow_rule_on_the_main_thread():
    check_that_a_slow_rule_is_stopped(lambda job: job())


@pytest.mark.full
def test_a_child_process_stops_it_in_a_thread(monkeypatch):
    monkeypatch.setitem(sys.modules, "regex", None)
    check_that_a_slow_rule_is_stopped(in_a_thread)


@pytest.mark.full
def test_the_regex_package_stops_it_in_a_thread(monkeypatch):
    monkeypatch.delattr(timed_search.TimedSearch, "_in_child")
    check_that_a_slow_rule_is_stopped(in_a_thread)
