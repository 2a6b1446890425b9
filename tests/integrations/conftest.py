import pytest

from tests.proxy.running import scripted_upstream


@pytest.fixture
def model():
    with scripted_upstream() as server:
        yield server
