"""One question to the configured language model, answered in a checked schema."""

from __future__ import annotations

import http.client
import json
import urllib.error
import urllib.request
from typing import Any

from guard_core.detect.secrets import redact
from guard_core.policy import Policy

_LARGEST_ANSWER = 1 << 20
_DEFAULT_URLS = {"ollama": "http://127.0.0.1:11434/v1", "together": "https://api.together.xyz/v1"}


class JudgeUnavailable(Exception):
    """The message names the cause, and holds nothing that the server said."""


def consult(policy: Policy, instructions: str, material: str, schema: dict[str, Any]) -> dict[str, Any]:
    url = policy.align_url or _DEFAULT_URLS.get(policy.align_backend, "")
    if policy.align_backend == "off" or not (url and policy.align_model):
        raise JudgeUnavailable("no judge is configured: set AIRLOCK_ALIGN_URL and AIRLOCK_ALIGN_MODEL")
    body = {
        "model": policy.align_model,
        "temperature": 0,
        "messages": [
            {"role": "system", "content": instructions},
            {"role": "user", "content": redact(material)},
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
    }
    request = urllib.request.Request(url.rstrip("/") + "/chat/completions", json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    if policy.align_key:
        request.add_unredirected_header("Authorization", f"Bearer {policy.align_key}")
    try:
        with urllib.request.urlopen(request, timeout=policy.align_timeout) as response:
            answer = json.loads(
                json.loads(response.read(_LARGEST_ANSWER))["choices"][0]["message"]["content"]
            )
    except urllib.error.HTTPError as error:
        raise JudgeUnavailable(f"the judge answered with HTTP {error.code}") from None
    except (OSError, http.client.HTTPException) as error:
        raise JudgeUnavailable(f"the judge could not be reached ({type(error).__name__})") from None
    except (ValueError, LookupError, TypeError):
        raise JudgeUnavailable("the judge's answer is not JSON") from None
    if not isinstance(answer, dict) or not all(name in answer for name in schema.get("required", ())):
        raise JudgeUnavailable("the judge's answer does not fit the schema")
    return answer
