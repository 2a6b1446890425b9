import pytest

from guard_core.detect import places


@pytest.mark.parametrize(
    ("secret", "plain"),
    [
        ("/p/.env.local", "/p/.env.example"),
        ("/p/.ENV", "/p/env.py"),
        ("/h/.ssh/work", "/h/.ssh/work.pub"),
        ("/h/.ssh", "/h/.ssh/known_hosts"),
        ("/h/.a*/credentials", "/h/src/*.go"),
        ("/p/privkey.pem", "/p/fullchain.pem"),
        ("/h/.bash_history", "/p/order_history"),
        ("/proc/self/environ", "/proc/self/status"),
        ("/h", "/h/project"),
        ("C:\\Users\\a\\.aws\\credentials", "C:\\Users\\a\\aws\\notes"),
    ],
)
def test_credentials(secret, plain):
    assert places.is_credential(secret, "/h")
    assert not places.is_credential(plain, "/h")


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("/p/.Claude/Settings.json", places.AGENT_SETTINGS),
        ("/p/config/settings.json", ""),
        ("/p/.git/hooks/pre-push", places.HOOK),
        ("/p/.git/hooks/pre-push.sample", ""),
        ("/p/src/hooks/useThing.ts", ""),
        ("/h/.profile", places.START_UP),
        ("/p/profile", ""),
        ("/etc/airlock/config.json", places.GUARD),
    ],
)
def test_power(path, kind):
    assert places.power_of(path) == kind
