import pytest

from guard_core.cli import run_command

UPSTREAM = "--upstream=http://127.0.0.1:9"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--upstream=api.example.com"], "must be an http:// or https:// address"),
        (["--upstream=https://me:hunter2@api.example.com"], "takes no password"),
        (["--upstream=http://localhost:8788"], "the proxy's own address"),
        ([UPSTREAM, "--port=70000"], "--port must be"),
        ([UPSTREAM, "--policy=missing.json"], "missing.json"),
        ([UPSTREAM, "--canary-secret=short"], "needs 16 bytes"),
        ([UPSTREAM, "--canary", "--canary-grace=-1"], "--canary-grace must be"),
    ],
)
def test_bad_options_name_their_cause(project, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(project)
    (project / "short").write_text("hunter2")
    assert run_command("proxy", words) == 2
    message = capsys.readouterr().err
    assert (cause in message, "hunter2" in message) == (True, False)
