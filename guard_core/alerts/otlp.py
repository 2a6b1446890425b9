"""Events as OpenTelemetry log records, over OTLP/HTTP in its JSON encoding."""

from __future__ import annotations

import getpass
import socket
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from guard_core import __version__
from guard_core.alerts.content import outgoing, sentence
from guard_core.alerts.transport import DeliveryError, post

_PATH = "/v1/logs"
_RETRIED = (429, 502, 503, 504)  # the protocol forbids trying again after any other status
_INFO, _WARN, _ERROR = (9, "INFO"), (13, "WARN"), (17, "ERROR")
_SEVERITIES = {"block": _ERROR, "ask": _WARN, "warn": _WARN, "gap": _WARN}
_OWN_FIELDS = (
    "kind",
    "action",
    "outcome",
    "audit",
    "tool",
    "component",
    "trust",
    "reasons",
    "findings",
    "gaps",
)


def send(records: list[dict[str, Any]], endpoint: str, headers: str) -> None:
    logs = {"scope": {"name": "airlock", "version": __version__}, "logRecords": list(map(_log, records))}
    body = {"resourceLogs": [{"resource": {"attributes": _attributes(_resource())}, "scopeLogs": [logs]}]}
    answer = post(_logs_url(endpoint), body, _headers(headers), _RETRIED)
    if rejected := int((answer.get("partialSuccess") or {}).get("rejectedLogRecords", 0)):
        raise DeliveryError(f"the collector rejected {rejected}")


def _logs_url(endpoint: str) -> str:
    parts = urlsplit(endpoint)
    return parts._replace(path=parts.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()


def _headers(text: str) -> dict[str, str]:
    """Written as for OTEL_EXPORTER_OTLP_HEADERS."""
    pairs = [pair.partition("=") for pair in text.split(",") if pair.strip()]
    if not all(name.strip() and sign for name, sign, _ in pairs):
        raise DeliveryError("alert_otlp_headers must be name=value pairs, with commas between")
    return {name.strip(): unquote(value.strip()) for name, _, value in pairs}


def _resource() -> dict[str, Any]:
    resource = {"service.name": "airlock", "service.version": __version__, "host.name": socket.gethostname()}
    with suppress(KeyError, OSError):  # a container's user may have no name
        resource["user.name"] = getpass.getuser()
    return resource


def _log(record: dict[str, Any]) -> dict[str, Any]:
    event = outgoing(record)
    number, text = _SEVERITIES.get(event["outcome"], _INFO)
    attributes = {
        "log.record.uid": event["id"],
        "session.id": event.get("session", ""),
        "airlock.version": event["version"],
        "airlock.rule": event["findings"][0]["rule"] if event["findings"] else "",
        **{f"airlock.{name}": event[name] for name in _OWN_FIELDS if name in event},
    }
    return {
        "timeUnixNano": str(round(event["time"] * 1000) * 1_000_000),
        "severityNumber": number,
        "severityText": text,
        "body": _value(sentence(record)),
        "attributes": _attributes(attributes),
    }


def _attributes(fields: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": _value(value)} for key, value in fields.items() if value not in ("", [])]


def _value(value: Any) -> dict[str, Any]:
    if isinstance(value, bool):
        return {"boolValue": value}
    if isinstance(value, int):
        return {"intValue": str(value)}
    if isinstance(value, list):
        return {"arrayValue": {"values": [_value(item) for item in value]}}
    if isinstance(value, dict):
        return {"kvlistValue": {"values": _attributes(value)}}
    # Half a surrogate pair, which scanned text can hold, would make a collector refuse the whole batch.
    return {"stringValue": str(value).encode("utf-8", "replace").decode()}
