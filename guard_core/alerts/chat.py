"""The destinations that a person reads: a webhook and Telegram."""

from __future__ import annotations

import socket
from typing import Any
from urllib.parse import quote

from guard_core.alerts.content import outgoing, sentence
from guard_core.alerts.transport import DeliveryError, post
from guard_core.verdict import FORMAT_VERSION

TELEGRAM_API = "https://api.telegram.org"
MOST_LINES = 4  # which keeps a message within Telegram's 4,096 characters


def send_webhook(records: list[dict[str, Any]], url: str) -> None:
    body = {"version": FORMAT_VERSION, "host": socket.gethostname(), "text": _text(records)}
    post(url, {**body, "alerts": [outgoing(record) for record in records]})


def send_telegram(records: list[dict[str, Any]], token: str, chat: str) -> None:
    if not chat:
        raise DeliveryError("alert_telegram_chat is not set")
    # With no `parse_mode`, the text is never read as markup.
    body = {"chat_id": chat, "text": _text(records), "link_preview_options": {"is_disabled": True}}
    if not post(f"{TELEGRAM_API}/bot{quote(token, safe=':')}/sendMessage", body).get("ok"):
        raise DeliveryError("the answer was not ok")


def _text(records: list[dict[str, Any]]) -> str:
    lines = [f"Airlock on {socket.gethostname()}", *map(sentence, records[:MOST_LINES])]
    if len(records) > MOST_LINES:
        lines.append(f"And {len(records) - MOST_LINES} more: see airlock log.")
    return "\n".join(lines)
