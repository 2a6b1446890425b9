"""One POST. An address or a header may be a secret, so no error repeats either."""

from __future__ import annotations

import http.client
import json
import ssl
import urllib.error
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from guard_core import __version__

TIMEOUT_SECONDS = 10
_ANSWER_LIMIT = 1 << 16
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class DeliveryError(Exception):
    """`passing` means that the same request may succeed later."""

    def __init__(self, cause: str, *, passing: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.passing = passing
        self.retry_after = retry_after


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *args: Any) -> None:
        """Following one would hand the headers to another host, and turn the POST into a GET."""


def post(
    url: str,
    body: object,
    headers: Mapping[str, str] | None = None,
    retried: tuple[int, ...] = _PASSING_STATUSES,
) -> dict[str, Any]:
    """The answer, if that is a JSON object."""
    try:
        request = _request(url, body, headers or {})
        with urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_SECONDS) as response:
            return _object(response.read(_ANSWER_LIMIT))
    except urllib.error.HTTPError as error:
        with error:
            wait = _retry_after(error)
        raise DeliveryError(f"HTTP {error.code}", passing=error.code in retried, retry_after=wait) from None
    except (ValueError, http.client.InvalidURL):
        raise DeliveryError("the address or a header is not valid") from None
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLCertVerificationError):
            raise DeliveryError("its certificate is not trusted", passing=True) from None
        raise DeliveryError(f"no answer ({type(cause).__name__})", passing=True) from None


def _request(url: str, body: object, headers: Mapping[str, str]) -> urllib.request.Request:
    own = {"Content-Type": "application/json", "User-Agent": f"airlock/{__version__}"}
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    if login:
        own["Authorization"] = "Basic " + b64encode(unquote(login).encode()).decode()
    url = parts._replace(netloc=host).geturl()
    return urllib.request.Request(url, json.dumps(body).encode(), {**own, **headers})


def _retry_after(error: urllib.error.HTTPError) -> float:
    """From the header, or from the body, where Telegram puts it."""
    with suppress(ValueError, LookupError, TypeError, OSError, http.client.HTTPException):
        stated = error.headers.get("Retry-After")
        return int(stated or _object(error.read(_ANSWER_LIMIT))["parameters"]["retry_after"])
    return 0


def _object(data: bytes) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(data), dict):
            return value
    return {}
