"""What a route is given, and what it answers."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from guard_core.errors import InputError
from guard_core.verdict import FORMAT_VERSION


@dataclass
class Request:
    method: str
    path: str
    query: Mapping[str, str]
    headers: Mapping[str, str]  # names in lower case
    port: int
    body: bytes = b""

    def json(self) -> dict[str, Any]:
        try:
            value = json.loads(self.body)
        except RecursionError:
            raise InputError("the body is nested too deeply") from None
        except UnicodeDecodeError as error:
            raise InputError(f"the body is not UTF-8, at byte {error.start}") from None
        except ValueError as error:
            raise InputError(f"the body is not JSON: {error}") from None
        if not isinstance(value, dict):
            raise InputError("the body must be a JSON object")
        return value


@dataclass
class Response:
    body: bytes
    content_type: str
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Route:
    """`answer` may raise `InputError`, which is a 400, or `HttpError`. A public route needs no token."""

    answer: Callable[[Request], Response]
    public: bool = False


class HttpError(Exception):
    def __init__(self, status: int, cause: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(cause)
        self.response = json_response({"version": FORMAT_VERSION, "error": cause}, status)
        self.response.headers = headers or {}


def json_response(value: object, status: int = 200) -> Response:
    return Response(json.dumps(value, separators=(",", ":")).encode("ascii"), "application/json", status)
