import pytest

from tests.egress.agent import Agent


@pytest.fixture
def agent(project):
    return Agent(project)
