"""Which source of a setting wins.

The environment overrides the user's file. A project may only tighten the two, and nothing loosens the
administrator's file. A broken file or key is skipped alone.
"""

from __future__ import annotations

import os

from guard_core.config import Settings
from guard_core.config.reading import read_object, read_settings
from guard_core.errors import InputError
from guard_core.settings import SETTINGS, checked

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

    Entry = tuple[str, Any, str]  # name, value, place

_REPOSITORY_SETTINGS = ("settings.json", "settings.local.json")


def merge(admin: str, user: str, project_file: str, variables: dict[str, str], project: str) -> Settings:
    settings = Settings()
    from_repository = _set_by_repository(variables, project)
    own = {name: "the environment" for name in variables if name not in from_repository}
    for name, value, place in _valid([*_file(user, settings), *_variables(variables, own)], settings):
        _set(settings, name, value, place)
    untrusted = [*_file(project_file, settings), *_variables(variables, from_repository)]
    for name, value, place in _valid(_without_patterns(untrusted, settings), settings):
        if SETTINGS[name].as_strict(value, getattr(settings.policy, name)):
            _set(settings, name, value, place)
        else:
            settings.ignored.append(f"{place}: {name} is ignored, because a project may only tighten")
    for name, value, place in _valid(_file(admin, settings), settings):
        _enforce(settings, name, value, place)
    return settings


def _enforce(settings: Settings, name: str, value: Any, place: str) -> None:
    if name in settings.origins:
        if SETTINGS[name].as_strict(getattr(settings.policy, name), value):
            return
        settings.ignored.append(f"{settings.origins[name]}: {name} is locked by the administrator")
    _set(settings, name, value, place)


def _set(settings: Settings, name: str, value: Any, place: str) -> None:
    setattr(settings.policy, name, value)
    settings.origins[name] = place


def _file(path: str, settings: Settings) -> list[Entry]:
    try:
        return read_settings(path) if os.path.lexists(path) else []
    except InputError as error:
        settings.problems.append(str(error))
        return []


def _variables(variables: dict[str, str], origins: dict[str, str]) -> Iterator[Entry]:
    for name, setting in SETTINGS.items():
        if setting.variable in origins and variables[setting.variable].strip():
            yield name, variables[setting.variable], f"{setting.variable} in {origins[setting.variable]}"


def _without_patterns(entries: list[Entry], settings: Settings) -> Iterator[Entry]:
    """A project's patterns are not even compiled."""
    for name, value, place in entries:
        if name in ("custom_rules", "rule_packs"):
            settings.ignored.append(f"{place}: {name} is ignored, because a project supplies no patterns")
        else:
            yield name, value, place


def _valid(entries: Iterable[Entry], settings: Settings) -> Iterator[Entry]:
    for name, value, place in entries:
        try:
            yield name, checked(name, value), place
        except InputError as error:
            settings.problems.append(f"{place}: {error}")


def _set_by_repository(variables: dict[str, str], project: str) -> dict[str, str]:
    """Variables that the project's Claude Code settings hand to hooks, each with that file."""
    if not variables or os.path.realpath(project) == os.path.realpath(os.path.expanduser("~")):
        return {}
    found = {}
    for file_name in _REPOSITORY_SETTINGS:
        path = os.path.join(project, ".claude", file_name)
        if not os.path.isfile(path):
            continue
        try:
            named = {str(name).upper() for name in read_object(path)[0].get("env") or ()}
        except (InputError, TypeError):  # the host may read what we cannot, so trust none of them
            named = set(variables)
        found.update({name: path for name in variables if name in named})
    return found
