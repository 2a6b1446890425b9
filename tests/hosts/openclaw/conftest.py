import pytest

from guard_core.detect import host_notices
from tests.hosts.openclaw.payloads import WARNING, Chat


@pytest.fixture(autouse=True)
def stand_in_warning(request, monkeypatch):
    if not request.node.get_closest_marker("full"):
        monkeypatch.setattr(host_notices, "WARNING_DIGEST", host_notices.wording_digest(WARNING))


@pytest.fixture
def chat(home):
    (home / "work").mkdir()
    started = Chat(home / "work")
    started.prompt("Good morning.")
    return started
