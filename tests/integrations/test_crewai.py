"""The real CrewAI, against a scripted model."""

import json
import subprocess

import pytest

from tests.integrations.story import PAGE, QUESTION, TURNS, assert_guarded
from tests.proxy.running import proxy_process
from tests.support import tools

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("crewai")]


def test_a_crew_is_guarded_by_the_hooks_and_then_by_the_proxy(home, model):
    python = tools.python_env("crewai", "crewai==1.15.44")
    env = {"HOME": str(home), "PYTHONPATH": str(tools.ROOT), "CREWAI_DISABLE_TELEMETRY": "true"}
    env |= {
        "OTEL_SDK_DISABLED": "true",
        "CREWAI_TRACING_ENABLED": "false",
        "CREWAI_DISABLE_VERSION_CHECK": "true",
    }
    model.play(*TURNS, TURNS[0], TURNS[2])
    with proxy_process(home, model.url) as proxy:
        urls = [f"{model.url}/v1", f"{proxy.url}/v1"]
        command = [python, "-m", "tests.integrations.crew", *urls, QUESTION, PAGE]
        done = subprocess.run(
            command, cwd=home, env=env, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
    assert done.returncode == 0, done.stderr
    (hooked, _), (proxied, answer) = json.loads(done.stdout.splitlines()[-1])
    assert (proxied, answer[:23]) == ([], "Airlock held this call.")
    assert b"[Airlock cut " in model.requests[-1].body
    del model.requests[len(TURNS) :]
    assert_guarded(model, hooked)
