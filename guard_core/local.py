"""The guard of the person who runs this process: their settings, and their state folder."""

from __future__ import annotations

from guard_core.config import load_settings, state_dir
from guard_core.errors import InputError
from guard_core.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.policy import Policy


def local_policy(project_dir: str | None = None) -> Policy:
    """For commands, which stop at a broken setting. A hook skips the setting instead."""
    settings = load_settings(project_dir)
    if settings.problems:
        raise InputError("\n".join(settings.problems))
    return settings.policy


def local_guard(project_dir: str | None = None) -> Guard:
    return Guard(local_policy(project_dir), state_dir())
