import pytest

from tests.server.running import sidecar_in_thread


@pytest.fixture
def sidecar():
    with sidecar_in_thread() as client:
        yield client
