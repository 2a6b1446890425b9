"""Reads one settings file."""

from __future__ import annotations

from guard_core.config import FORMAT_VERSION
from guard_core.errors import InputError
from guard_core.files import READ_LIMIT, LocalFiles
from guard_core.settings import SETTINGS
from guard_core.text.lenient_json import parse_lenient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def read_object(path: str) -> tuple[dict[str, Any], str]:
    """A file's JSON object, and its text."""
    text = LocalFiles().read(path, 4 * READ_LIMIT)
    if text is None:
        raise InputError(f"{path}: not a readable file")
    try:
        value = parse_lenient(text) if text.strip() else {}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if not isinstance(value, dict):
        raise InputError(f"{path}: must hold a JSON object")
    return value, text


def read_settings(path: str) -> list[tuple[str, Any, str]]:
    """Each setting's name, value and place. Names from a newer format are passed over."""
    values, text = read_object(path)
    version = values.pop("version", FORMAT_VERSION)
    newer = isinstance(version, int) and version > FORMAT_VERSION
    return [
        (name, value, f"{path}, line {line_of(name, text)}")
        for name, value in values.items()
        if name in SETTINGS or not (newer or name.startswith("$"))
    ]


def line_of(key: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(f'"{key}"'), 0)) + 1
