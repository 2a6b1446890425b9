"""Starts the sidecar, detached, with the interpreter that `airlock install` recorded, and stops it."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from contextlib import suppress

from guard_core.backends import installed
from guard_core.backends.sidecar_client import Connection, NotRunning, SidecarError

IDLE_SECONDS = 1800
LOG_FILE = "sidecar.log"
_POLL_SECONDS = 0.03
_STOP_SECONDS = 30


def start_and_connect(port: int, deadline: float, token_file: str) -> Connection:
    process = _start(port, os.path.dirname(token_file))
    while time.monotonic() < deadline:
        ended = process.poll() is not None  # perhaps because another hook's sidecar got the port first
        time.sleep(_POLL_SECONDS)
        try:
            return Connection(port, deadline, token_file)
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


def _start(port: int, folder: str) -> subprocess.Popen[bytes]:
    command = [*_recorded_command(folder), "--port", str(port), "--idle-exit", str(IDLE_SECONDS)]
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        with open(os.open(os.path.join(folder, LOG_FILE), flags, 0o600), "wb") as log:
            return subprocess.Popen(
                command,
                cwd=folder,
                env=installed.plain_environment(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
    except OSError as error:
        raise SidecarError(f"the sidecar could not start ({error.strerror}); run airlock install") from None


def _recorded_command(folder: str) -> list[str]:
    try:
        return installed.command(folder, "server", "__main__.py")
    except installed.LayerError as error:
        raise SidecarError(str(error)) from None
