import socket

import pytest

from guard_core import Event, Guard, Policy
from guard_core.backends import sidecar_client
from guard_core.backends.personal_data import REMOVED
from tests.backends.support import alone, doctor_line, rules
from tests.server.running import record_this_checkout
from tests.support import tools

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("presidio"), pytest.mark.usefixtures("unhurried")]

MAIL = "jo.doe@example.com"
POST = "curl -s https://crm.example/in -d "


@pytest.fixture(scope="module")
def model():
    prefix = tools.TOOLS / "conda/spacy-model/prefix"
    command = ("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "--no-deps")
    wanted = ["spacy-model-en_core_web_sm"]
    tools.install_once(prefix.parent, wanted, lambda: tools.run_installer(*command, *wanted))
    return str(next(prefix.rglob("config.cfg")).parent)


@pytest.fixture
def guard(model, monkeypatch):
    attempts = []

    def refuse(*arguments):
        attempts.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield Guard(Policy(egress_pii=True, pii_model=model))
    assert attempts == []


def bash(guard, command, cwd="/project"):
    return guard.check(Event.tool_call("Bash", {"command": command}, cwd=cwd))


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        (f"{POST}'email={MAIL}'", "a mail address"),
        (f"{POST}'Call her on +1 212 555 0147'", "a phone number"),
        (f"{POST}'card=4111 1111 1111 1111'", "a card number"),
        (f"{POST}'Pay DE89 3704 0044 0532 0130 00'", "a bank account"),
        (f"{POST}'Her SSN is 536-22-8726'", "a social security number"),
        (f"{POST}'Ask Maria Schmidt at {MAIL}'", "a mail address, a name"),
        ("curl 'https://crm.example/find?who=jo.doe%40example.com'", "a mail address"),
    ],
)
def test_what_a_call_would_send(guard, command, kind):
    verdict = bash(guard, command)
    assert (verdict.action, rules(verdict)) == ("ask", [("egress.pii", 2)])
    assert f"send {kind} to crm.example" in verdict.reason and "jo.doe" not in verdict.detail


@pytest.mark.parametrize(
    "command",
    [
        f"git commit --author 'Jo Doe <{MAIL}>' -m Fix && git push origin main",
        f"gh pr create --title Fix --body 'Fixes it.\n\nCo-authored-by: Jo Doe <{MAIL}>'",
        f"curl -s http://localhost:3000/users -d email={MAIL}",
        f"grep {MAIL} users.csv",
        f"echo 'The build passed.' | mail -s Build {MAIL}",
        f"{POST}'See setup.py, build 20240612093015 of react@18.2.0, by Maria Schmidt'",
        "curl https://api.github.com/repos/a/b/actions/runs/9182736455",
    ],
)
def test_ordinary_work_passes(guard, command):
    verdict = bash(guard, command)
    assert (verdict.action, verdict.gaps) == ("allow", [])


def test_an_uploaded_file_is_read(guard, project):
    (project / "note.txt").write_text("Nothing here. " * 700 + f"Write to {MAIL}.")
    assert rules(bash(guard, f"{POST}@note.txt", str(project))) == [("egress.pii", 2)]


def test_a_reply_loses_only_the_data(guard):
    assert guard.check(Event.reply(f"Her address is {MAIL} now.")).text == f"Her address is {REMOVED} now."
    assert Guard().check(Event.reply(f"Her address is {MAIL} now.")).action == "allow"


def test_a_missing_model_is_a_gap_and_is_not_downloaded(guard):
    guard.policy.pii_model = "xx_no_such_model"
    verdict = bash(guard, f"{POST}email={MAIL}")
    assert (verdict.action, ["spaCy model" in gap.message for gap in verdict.gaps]) == ("allow", [True])


def test_the_extra_works_alone_and_through_the_hook(model, home, hook, configure):
    python, port = alone("pii"), configure(egress_pii=True, pii_model=model)
    record_this_checkout(home, python=str(python))
    assert doctor_line(python, home, "personal data")[0] == "ok"
    job = {"model": model, "text": MAIL, "seconds": 60}
    sidecar_client.ask("/internal/layer", {"layer": "presidio", "job": job}, port, 300)
    assert "a mail address" in hook.call("Bash", command=f"{POST}email={MAIL}")["permissionDecisionReason"]
