import pytest

from tests.proxy.apis import APIS
from tests.proxy.running import proxy_process, scripted_upstream


@pytest.fixture(params=APIS, ids=lambda api: api.name)
def api(request):
    return request.param


@pytest.fixture(scope="session")
def upstream():
    with scripted_upstream() as server:
        yield server


@pytest.fixture(scope="session")
def proxy(upstream, tmp_path_factory):
    with proxy_process(tmp_path_factory.mktemp("proxy"), upstream.url) as process:
        yield process


@pytest.fixture(scope="session")
def strict_proxy(upstream, tmp_path_factory):
    home = tmp_path_factory.mktemp("strict")
    (home / "secret").write_text("what all replicas share\n")
    (home / "policy.json").write_text('{"version": 1, "tools": {"deploy": {"network_egress": "deny"}}}')
    options = ["--on-block=error", "--canary-secret=secret", "--policy=policy.json", "--max-body=0.5"]
    with proxy_process(home, upstream.url + "/v1", *options) as process:
        yield process
