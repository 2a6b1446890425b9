"""The one server that the proxy talks to."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import aiohttp
from yarl import URL

from guard_core.proxy.errors import ProxyError

Headers = list[tuple[str, str]]

CONNECT_SECONDS = 10
_HOP_BY_HOP = frozenset(
    "connection expect host keep-alive proxy-authenticate proxy-authorization proxy-connection te trailer "
    "transfer-encoding upgrade".split()
)
_READABLE = ("gzip", "deflate", "identity")


def end_to_end(headers: Iterable[tuple[str, str]], *dropped: str) -> Headers:
    """The headers that are meant for the far side, less those that the proxy sets itself."""
    pairs = list(headers)
    named = ",".join([value for name, value in pairs if name.lower() == "connection"])
    gone = {*_HOP_BY_HOP, *dropped, *named.lower().replace(",", " ").split()}
    return [
        pair for pair in pairs if pair[0].lower() not in gone and not pair[0].lower().startswith("x-airlock-")
    ]


def readable_only(headers: Headers) -> Headers:
    """A response that is to be checked must come in a compression that the proxy can undo."""

    def narrowed(offer: str) -> str:
        kept = [each for each in offer.split(",") if each.partition(";")[0].strip().lower() in _READABLE]
        return ",".join(kept).strip() or "identity"

    return [
        (name, narrowed(value) if name.lower() == "accept-encoding" else value) for name, value in headers
    ]


@contextmanager
def upstream_errors() -> Iterator[None]:
    """An error's own text is left out: it can hold the URL, and some providers take a key there."""
    try:
        yield
    except asyncio.TimeoutError:
        raise ProxyError(504, "The Airlock proxy's upstream did not answer in time.") from None
    except aiohttp.ClientSSLError:
        raise ProxyError(502, "The Airlock proxy could not set up TLS with its upstream.") from None
    except aiohttp.ClientConnectorError:
        raise ProxyError(502, "The Airlock proxy could not connect to its upstream.") from None
    except aiohttp.ClientError as error:
        raise ProxyError(502, f"The Airlock proxy's upstream broke off ({type(error).__name__}).") from None


class Upstream:
    def __init__(self, url: str, timeout: float) -> None:
        self._base = str(URL(url)).rstrip("/")
        self._timeout = timeout
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # or one client's cookies would go out with another's
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=timeout),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
        )

    async def send(
        self, method: str, target: str, headers: Headers, body: bytes, *, decompress: bool
    ) -> aiohttp.ClientResponse:
        """`target` starts with a slash, so it cannot change the host."""
        if self._base.endswith("/v1") and target.startswith("/v1/"):  # both base URLs were given with it
            target = target[3:]
        sending = self._client.request(
            method,
            URL(self._base + target, encoded=True),
            headers=headers,
            data=body or None,
            allow_redirects=False,
            auto_decompress=decompress,
        )
        with upstream_errors():
            return await asyncio.wait_for(sending, self._timeout)

    async def close(self) -> None:
        await self._client.close()
