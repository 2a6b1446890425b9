import pytest

from tests.hosts.openclaw.payloads import Chat


@pytest.fixture
def chat(home):
    (home / "work").mkdir()
    started = Chat(home / "work")
    started.prompt("Good morning.")
    return started
