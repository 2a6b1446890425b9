"""Edits to someone else's JSON file that keep whatever else it holds."""

from __future__ import annotations

import contextlib
import copy
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from guard_core.config.reading import read_object
from guard_core.errors import InputError
from guard_core.store.private_files import write_private
from guard_core.text.lenient_json import strict_form


def read(path: Path) -> dict[str, Any]:
    return read_object(str(path))[0] if path.exists() else {}


def section(values: dict[str, Any], name: str, path: Path) -> dict[str, Any]:
    found = values.setdefault(name, {})
    if not isinstance(found, dict):
        raise InputError(f"{path}: {name} must be an object")
    return found


@contextlib.contextmanager
def editing(path: Path, mode: int = 0o600) -> Iterator[dict[str, Any]]:
    """A broken file is left alone. One with comments, which JSON cannot keep, is backed up first."""
    path = path.resolve()  # often a link into a repository of dotfiles
    before, text = read_object(str(path)) if path.exists() else ({}, "")
    values = copy.deepcopy(before)
    yield values
    if values == before:
        return
    if strict_form(text) != text:
        backup = shutil.copy2(path, f"{path}.before-airlock")
        print(f"{path} held comments or trailing commas. The original is kept as {backup}.")
    mode = path.stat().st_mode if path.exists() else mode
    text = json.dumps(values, indent=2, ensure_ascii=False) + "\n"
    write_private(str(path), text.encode("utf-8", "backslashreplace"))
    os.chmod(path, mode)
