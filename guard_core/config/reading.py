"""Reads one settings file."""

from __future__ import annotations

from guard_core.config import FORMAT_VERSION
from guard_core.errors import InputError
from guard_core.files import READ_LIMIT, LocalFiles
from guard_core.settings import SETTINGS
from guard_core.text.lenient_json import parse_lenient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


class Entry:
    """One setting as a source gives it. `text` is that of its file, if it has one."""

    __slots__ = ("name", "source", "text", "value")

    def __init__(self, name: str, value: Any, source: str, text: str = "") -> None:
        self.name = name
        self.value = value
        self.source = source
        self.text = text

    def place(self, *keys: str) -> str:
        return f"{self.source}, line {line_of((self.name, *keys), self.text)}" if self.text else self.source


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


def read_settings(path: str) -> list[Entry]:
    """Names from a newer format are passed over."""
    values, text = read_object(path)
    version = values.pop("version", FORMAT_VERSION)
    newer = isinstance(version, int) and version > FORMAT_VERSION
    return [
        Entry(name, value, path, text)
        for name, value in values.items()
        if name in SETTINGS or not (newer or name.startswith("$"))
    ]


def read_capabilities(path: str) -> list[Entry]:
    """A file that holds the `capabilities` setting and nothing else."""
    value, text = read_object(path)
    return [Entry("capabilities", value, path, text)]


def line_of(keys: Iterable[str], text: str) -> int:
    """The line of a nested key in JSON or YAML: each key is looked for after the one before."""
    position = 0
    for key in keys:
        found = [text.find(f"{key}{end}", position) for end in ('":', '" :', "':", ":")]
        position = min((index for index in found if index >= 0), default=position)
    return text.count("\n", 0, position) + 1
