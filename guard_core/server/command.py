"""The command line that `airlock serve` and `python3 -m guard_core.server` share."""

from __future__ import annotations

import argparse
import signal
import sys
import time
from contextlib import suppress

import guard_core
from guard_core.errors import InputError
from guard_core.events import Event
from guard_core.files import LocalFiles
from guard_core.guard import Guard
from guard_core.server.guards import current_settings
from guard_core.server.loopback import ADDRESS, LoopbackServer
from guard_core.server.sidecar import make_sidecar


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="default: AIRLOCK_SIDECAR_PORT, or 8787; 0 picks a free one")
    parser.add_argument(
        "--idle-exit",
        type=float,
        metavar="SECONDS",
        help="exit after this long without a check, and when Airlock is upgraded",
    )


def run(args: argparse.Namespace) -> int:
    if args.idle_exit is not None and not args.idle_exit > 0:
        raise InputError("--idle-exit must be more than 0 seconds")
    port = current_settings().policy.sidecar_port if args.port is None else args.port
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), make_sidecar(port) as server:
        _warm_up()
        print(f"Airlock's sidecar listens on http://{ADDRESS}:{server.port}", flush=True)
        _serve(server, args.idle_exit)
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m guard_core.server", description="Run the sidecar.")
    configure(parser)
    try:
        return run(parser.parse_args())
    except InputError as error:
        print(f"airlock: {error}", file=sys.stderr)
        return 2


def _warm_up() -> None:
    """Load the checks before any thread needs them. This guard keeps no state."""
    guard = Guard()
    guard.check(Event.prompt("List the files."))
    guard.check(Event.tool_call("exec", {"command": "ls"}))
    guard.check(Event.tool_result("The folder holds one file."))
    guard.check(Event.reply("There is one file."))


def _serve(server: LoopbackServer, idle_seconds: float | None) -> None:
    files = LocalFiles()
    installed = files.stamp(guard_core.__file__)

    def done() -> bool:
        if idle_seconds is None:
            return False
        # Modules load on need, so after an upgrade this process would mix two releases.
        upgraded = files.stamp(guard_core.__file__) != installed
        return upgraded or time.monotonic() - server.connections.last_used > idle_seconds

    server.serve_until(done)
