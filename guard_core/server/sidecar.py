"""The sidecar: the guard as a warm process on loopback, for hosts that are not written in Python."""

from __future__ import annotations

import os
from functools import partial
from typing import Any

from guard_core import __version__
from guard_core.backends.sidecar_client import PROTOCOL, proof, token_path
from guard_core.errors import InputError
from guard_core.server.check import check
from guard_core.server.layer_routes import run_layer
from guard_core.server.loopback import LoopbackServer, bearer_matches
from guard_core.server.messages import Request, Response, Route, json_response
from guard_core.server.openclaw import openclaw_hook
from guard_core.server.token import Token
from guard_core.verdict import FORMAT_VERSION

# Routes under /internal/ serve Airlock's own clients, and may change with any release.
ROUTES = {
    ("POST", "/v1/check"): Route(check),
    ("POST", "/internal/openclaw"): Route(openclaw_hook),
    ("POST", "/internal/layer"): Route(run_layer),
}


def make_sidecar(port: int) -> LoopbackServer:
    token = Token(token_path())
    try:
        token.current()
    except OSError as error:
        raise InputError(f"cannot write the token to {token_path()}: {error.strerror}") from None
    routes = {("GET", "/healthz"): Route(partial(_health, token), public=True), **ROUTES}
    return LoopbackServer(port, routes, lambda request: bearer_matches(request, token.current()))


def _health(token: Token, request: Request) -> Response:
    health: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "service": "airlock",
        "status": "ok",
        "release": __version__,
        "protocol": PROTOCOL,
        "pid": os.getpid(),
    }
    if "challenge" in request.query:
        health["proof"] = proof(token.current(), request.port, request.query["challenge"])
    return json_response(health)
