"""Starts the sidecar, detached, with the interpreter that `airlock install` recorded, and stops it."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from contextlib import suppress

from guard_core import jsonio
from guard_core.backends.sidecar_client import Connection, NotRunning, SidecarError
from guard_core.config import state_dir
from guard_core.files import LocalFiles

IDLE_SECONDS = 1800
LOG_FILE = "sidecar.log"
_POLL_SECONDS = 0.03
_STOP_SECONDS = 30
# The sidecar outlives the hook and serves every project, so it takes no setting from this one.
_KEPT_VARIABLES = ("HOME", "LANG", "LC_ALL", "PATH", "SYSTEMROOT", "USERPROFILE")


def start_and_connect(port: int, deadline: float) -> Connection:
    process = _start(port)
    while time.monotonic() < deadline:
        ended = process.poll() is not None  # perhaps because another hook's sidecar got the port first
        time.sleep(_POLL_SECONDS)
        try:
            return Connection(port, deadline)
        except NotRunning:
            if ended:
                raise SidecarError(f"the sidecar could not start; see ~/.airlock/{LOG_FILE}") from None
    raise SidecarError("the sidecar is still starting")


def stop(port: int, token_file: str = "") -> None:
    """Ends whatever holds the port only if it proves to be this user's sidecar."""
    with suppress(SidecarError, ProcessLookupError):
        connection = Connection(port, time.monotonic() + _STOP_SECONDS, token_file)
        connection.close()
        os.kill(connection.health["pid"], signal.SIGTERM)


def _start(port: int) -> subprocess.Popen[bytes]:
    command = [*_recorded_command(), "--port", str(port), "--idle-exit", str(IDLE_SECONDS)]
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        with open(os.open(os.path.join(state_dir(), LOG_FILE), flags, 0o600), "wb") as log:
            return subprocess.Popen(
                command,
                cwd=state_dir(),
                env={name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
    except OSError as error:
        raise SidecarError(f"the sidecar could not start ({error.strerror}); run airlock install") from None


def _recorded_command() -> list[str]:
    try:
        record = jsonio.loads(LocalFiles().read(os.path.join(state_dir(), "install.json")) or "")
        python, root = record["python"], record["package_root"]
        if os.path.isabs(python) and os.path.isabs(root):
            return [python, "-I", os.path.join(root, "guard_core", "server", "__main__.py")]
    except (ValueError, LookupError, TypeError):
        pass
    raise SidecarError("no interpreter is recorded for the sidecar; run airlock install")
