"""A capability policy in a file of its own, as JSON or YAML. No hook loads this."""

from __future__ import annotations

from typing import Any

from guard_core.action.capability_schema import validate
from guard_core.config.reading import line_of, read_object
from guard_core.errors import InputError, KeyedError
from guard_core.files import LocalFiles


def load_capabilities(path: str) -> dict[str, Any]:
    value, text = _read_yaml(path) if path.lower().endswith((".yaml", ".yml")) else read_object(path)
    try:
        return validate(value)
    except KeyedError as error:
        raise InputError(f"{path}, line {line_of(error.keys, text)}: {error}") from None


def _read_yaml(path: str) -> tuple[Any, str]:
    try:
        import yaml
    except ImportError:
        raise InputError(f'{path}: YAML needs an extra: pip install ".[yaml]" in Airlock\'s folder') from None
    text = LocalFiles().read(path)
    if text is None:
        raise InputError(f"{path}: not a readable file")
    try:
        return yaml.safe_load(text), text
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", "a character is not allowed")
        raise InputError(f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML ({cause})") from None
