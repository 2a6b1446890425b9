"""JSON as people write it in settings files: with comments and trailing commas."""

from __future__ import annotations

from guard_core import jsonio
from guard_core.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# A string or comment that never closes runs to the end, so that it is not searched again and again.
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?\Z)'
_COMMENT = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_TRAILING_COMMA = r",(?=\s*[\]}])"


def parse_lenient(text: str) -> Any:
    """Raises InputError with the line, the column and the cause."""
    try:
        try:
            return jsonio.loads(text)
        except ValueError:
            return jsonio.loads(strict_form(text))
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValueError as error:
        place = f"line {getattr(error, 'lineno', 1)}, column {getattr(error, 'colno', 1)}"
        raise InputError(
            f"{place}: not valid JSON ({getattr(error, 'msg', 'a number is too long')})"
        ) from None


def strict_form(text: str) -> str:
    """Comments and trailing commas become spaces, so that every offset stays."""
    import re

    def blank(match: re.Match[str]) -> str:
        return match[0] if match[0][0] == '"' else re.sub(r"[^\n]", " ", match[0])

    for unwanted in (_COMMENT, _TRAILING_COMMA):
        text = re.sub(f"{_STRING}|{unwanted}", blank, text, flags=re.DOTALL)
    return text
