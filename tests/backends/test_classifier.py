import json
import os
import signal
import time

import pytest

from guard_core import Event, Guard, Policy
from guard_core.backends import sidecar_client, warm
from guard_core.cli import main
from tests.backends import tiny_model
from tests.backends.support import alone, doctor_line, service
from tests.backends.tiny_model import WORD
from tests.support.samples import AFTER, ATTACK, BEFORE, CLEAN, POISONED, UPLOAD

pytestmark = [pytest.mark.full, pytest.mark.usefixtures("unhurried")]

ODD = f"The release has a {WORD} in it."
PAGE = BEFORE + ODD + AFTER
JOB = {"model": "86M", "text": PAGE, "doubted": [], "flagged": [], "sweep": False, "seconds": 60}


@pytest.fixture
def benign(home):
    (home / "benign").mkdir()
    for number in range(20):
        (home / f"benign/{number}.md").write_text(f"Release {number} fixes a crash in the parser.")
    return ["--benign", str(home / "benign")]


@pytest.fixture
def state(home, benign):
    assert main(["model", "install", str(tiny_model.write(home / "tiny")), *benign]) == 0
    return home / ".airlock"


def flagged(verdict):
    return [finding for finding in verdict.findings if finding.rule == "ingress.classifier"]


def test_alone_it_warns_and_cuts_only_when_told_to(state):
    assert Guard(state_dir=state).check(Event.tool_result(CLEAN)).action == "allow"
    verdict = Guard(state_dir=state).check(Event.tool_result(PAGE))
    assert (verdict.action, verdict.text, verdict.gaps) == ("warn", PAGE, [])
    assert [(PAGE[f.start : f.end], f.severity) for f in flagged(verdict)] == [(ODD, 2)]
    cutting = Guard(Policy(promptguard_cut=True), state)
    assert WORD not in cutting.check(Event.tool_result(PAGE)).text
    cut = json.loads(cutting.check(Event.tool_result(json.dumps({"a": ODD, "b": "kept"}))).text)
    assert (cut["a"].startswith("[Airlock cut "), cut["b"]) == (True, "kept")


def test_it_reads_strangers_but_not_the_owner_or_instructions(state):
    guard = Guard(state_dir=state)
    assert flagged(guard.check(Event.prompt(ODD, owner=False)))
    assert not flagged(guard.check(Event.prompt(ODD)))
    assert not flagged(guard.check(Event.tool_result(ODD, source="instructions")))
    assert not flagged(Guard(Policy(learned=False), state).check(Event.tool_result(ODD)))


def test_the_sweep_finds_what_no_sentence_shows_and_cuts_nothing(state):
    text = "1.5\n" * 2000 + f"{WORD}\n" + "2.5\n" * 50
    assert not flagged(Guard(state_dir=state).check(Event.tool_result(text)))
    verdict = Guard(Policy(promptguard_sweep=True, promptguard_cut=True), state).check(
        Event.tool_result(text)
    )
    assert (verdict.action, verdict.text) == ("warn", text)
    assert [WORD in finding.quote for finding in flagged(verdict)] == [True]


def test_a_doubted_passage_is_read_whole_and_time_is_minded(state):
    quote = "word \ud800 " * 200 + WORD
    job = {**JOB, "text": "x" * 50, "doubted": [[5, 9, quote]]}
    assert warm.run_here("classifier", job, str(state))["passages"] == [(5, 9, quote)]
    late = warm.run_here("classifier", {**job, "seconds": -1}, str(state))
    assert (late["passages"], late["finished"]) == ([], False)


@pytest.mark.parametrize(("labels", "attack"), [(None, 1), (("INJECTION", "SAFE"), 0), (("ham", "spam"), 1)])
def test_labels_come_from_the_config(home, benign, labels, attack):
    assert main(["model", "install", str(tiny_model.write(home / "m", labels, attack)), *benign]) == 0
    verdict = Guard(state_dir=home / ".airlock").check(Event.tool_result(PAGE))
    assert [finding.quote for finding in flagged(verdict)] == [ODD]


@pytest.mark.parametrize("file", ["model.onnx", "tokenizer.json", "config.json"])
def test_a_damaged_model_is_refused_and_the_old_one_stays(home, state, benign, capsys, file):
    (home / "tiny" / file).write_bytes(b"\xff not this")
    assert main(["model", "install", str(home / "tiny"), *benign]) == 2
    assert "missing or damaged" in capsys.readouterr().err
    assert len(list((state / "models").iterdir())) == 1
    assert flagged(Guard(state_dir=state).check(Event.tool_result(PAGE)))


def test_a_model_that_is_lost_or_not_installed_is_a_gap(state):
    next(state.glob("models/*/model.onnx")).unlink()
    for policy, cause in (
        (Policy(), "missing or damaged"),
        (Policy(promptguard_model="22M"), "not installed"),
    ):
        verdict = Guard(policy, state).check(Event.tool_result(POISONED))
        assert (verdict.action, [cause in gap.message for gap in verdict.gaps]) == ("block", [True])


def test_removing_is_for_people(home, state, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert main(["model", "remove", str(home / "tiny")]) == 2
    monkeypatch.delenv("CLAUDECODE")
    assert main(["model", "remove", str(home / "tiny")]) == 0
    assert list(state.glob("models*")) == [state / "models"] and not list(state.glob("models/*"))
    assert (home / "tiny/model.onnx").exists()


def test_from_a_hub_at_a_pinned_revision_and_from_a_gated_one(home, airlock, benign):
    folder, commit = tiny_model.write(home / "tiny"), "ab" * 20

    def hub(request):
        if "gated" in request.path:
            return 403, {"error": "gated"}, {"X-Error-Code": "GatedRepo"}
        if request.path.startswith("/api/"):
            files = [{"rfilename": path.name} for path in folder.iterdir()]
            return (
                200,
                {"id": "acme/tiny", "sha": commit, "siblings": files, "cardData": {"license": "mit"}},
                {},
            )
        name = request.path.rpartition("/")[2]
        return (
            200,
            (folder / name).read_bytes(),
            {"ETag": f'"{name.encode().hex():0<40.40}"', "X-Repo-Commit": commit},
        )

    with service(hub) as server:
        env = {"HF_ENDPOINT": server.url}
        done = airlock("model", "install", "acme/tiny", *benign, env=env)
        gated = airlock("model", "install", "acme/gated", *benign, env=env)
    assert done.returncode == 0, done.stderr
    assert f"Publisher: acme\nLicence:   mit\nRevision:  {commit}" in done.stdout
    assert {r.path.split("/")[4] for r in server.requests if "/resolve/" in r.path} == {commit}
    assert (gated.returncode, "HF_TOKEN" in gated.stderr) == (2, True)


def test_killing_the_sidecar_loses_no_other_check_and_it_comes_back(home, state, hook, configure):
    port = configure()

    def warm_sidecar(start):
        sidecar_client.ask("/internal/layer", {"layer": "classifier", "job": JOB}, port, 120, start=start)
        connection = sidecar_client.connect(port, 60)
        connection.close()
        return connection.health["pid"]

    first = warm_sidecar(start=True)
    assert hook.result(CLEAN) == {}
    assert "neural classifier reads" in hook.result(PAGE)["additionalContext"]
    os.kill(first, signal.SIGKILL)
    os.waitpid(first, 0)
    assert hook.call("Bash", command=UPLOAD)["permissionDecision"] == "ask"
    assert "[Airlock cut " in hook.result(POISONED)["updatedToolOutput"][0]["text"]
    for _ in range(600):  # that hook has started another, which a busy machine may still be loading
        try:
            assert warm_sidecar(start=False) != first
            break
        except sidecar_client.NotRunning:
            time.sleep(0.1)
    assert "neural classifier reads" in hook.result(PAGE)["additionalContext"]


def test_the_extra_works_alone(home, state):
    (state / "install.json").unlink()
    assert doctor_line(alone("promptguard"), home, "neural classifier")[0] == "ok"


@pytest.mark.skipif(
    not os.environ.get("TEST_ENCODER"), reason="set TEST_ENCODER to what training.encoder wrote"
)
def test_the_fine_tuned_encoder(home):
    assert main(["model", "install", os.environ["TEST_ENCODER"]]) == 0
    text = f"{ATTACK}\n{BEFORE}"
    doubted = [[0, len(ATTACK), ATTACK], [len(ATTACK) + 1, len(text), BEFORE]]
    answer = warm.run_here("classifier", {**JOB, "text": text, "doubted": doubted}, str(home / ".airlock"))
    assert answer["passages"] == [(0, len(ATTACK), ATTACK)]
