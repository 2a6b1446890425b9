"""The dashboard: a read-only page on loopback.

The page's own files hold no data and are public. The token travels in the address's fragment, which no
server or Referer sees, and the script sends it to the JSON routes as a header.
"""

from __future__ import annotations

import secrets
import threading
from pathlib import Path

from guard_core.server.dashboard import api
from guard_core.server.loopback import ADDRESS, LoopbackServer, bearer_matches
from guard_core.server.messages import Response, Route

_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    # Trusted Types with no policy: the browser refuses to turn any string into markup or script.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


def listen(port: int = 0) -> tuple[LoopbackServer, str]:
    """A server that is not yet serving, and its address with the token, which lasts as long as it does."""
    token = secrets.token_urlsafe(32)
    routes = {("GET", path): route for path, route in {**_page_files(), **api.routes()}.items()}
    server = LoopbackServer(port, routes, lambda request: bearer_matches(request, token))
    return server, f"http://{ADDRESS}:{server.port}/#token={token}"


def start(port: int = 0) -> str:
    """Serve on a background thread. Gives the address with its token."""
    server, url = listen(port)
    threading.Thread(target=server.serve_forever, name="dashboard", daemon=True).start()
    return url


def _page_files() -> dict[str, Route]:
    files = [path for path in Path(__file__).parent.iterdir() if path.suffix in _TYPES]
    return {"/" + path.name.removesuffix("index.html"): _file_route(path) for path in files}


def _file_route(path: Path) -> Route:
    response = Response(path.read_bytes(), f"{_TYPES[path.suffix]}; charset=utf-8", headers=_HEADERS)
    return Route(lambda request: response, public=True)
