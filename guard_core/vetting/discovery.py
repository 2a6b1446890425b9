"""Where each host keeps what it loads. Every session start comes here, so this only lists and stats."""

from __future__ import annotations

import os
import sys

from guard_core.errors import InputError
from guard_core.files import LocalFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
_CLAUDE_ENTRIES = ("settings.json", "settings.local.json", "CLAUDE.md", "rules", "commands", "agents")
_CLAUDE_PROJECT_FILES = (".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_OTHER_PROJECT_ENTRIES = (
    ".cursor/mcp.json",
    ".cursor/hooks.json",
    ".cursor/rules",
    ".cursor/commands",
    ".cursorrules",
    ".vscode/mcp.json",
    ".vscode/settings.json",
    ".vscode/tasks.json",
    ".github/copilot-instructions.md",
    ".github/instructions",
    ".github/prompts",
)
_OPENCLAW_WORKSPACE_FILES = (
    "AGENTS.md",
    "SOUL.md",
    "TOOLS.md",
    "IDENTITY.md",
    "HEARTBEAT.md",
    "BOOTSTRAP.md",
)
_files = LocalFiles()


class Source:
    """A file or folder that holds components.

    Links may not lead out of `boundary`. `project` picks one project's servers out of `~/.claude.json`.
    `plugin` is an installed plugin's key, which stays the same while its folder changes with each version.
    """

    __slots__ = ("boundary", "from_user", "path", "plugin", "project")

    def __init__(
        self, path: str, *, boundary: str = "", from_user: bool = False, project: str = "", plugin: str = ""
    ) -> None:
        self.path = path
        self.boundary = boundary
        self.from_user = from_user
        self.project = project
        self.plugin = plugin


def source_at(path: str) -> Source:
    if not os.path.exists(path):
        raise InputError(f"{path}: {'the link leads nowhere' if os.path.islink(path) else 'no such path'}")
    return Source(os.path.abspath(path))


def installed(project_dir: str) -> list[Source]:
    """All that Claude Code, Claude Desktop, Cursor, VS Code and OpenClaw load for this user and project."""
    sources = [*claude_code_user(), *_other_hosts(), *claude_code_project(project_dir)]
    sources += _present(project_dir, _OTHER_PROJECT_ENTRIES, boundary=project_dir)
    sources += _children(project_dir, ".agents/skills", ".cursor/skills", ".github/skills")
    distinct = {(_files.resolve(source.path), source.project): source for source in reversed(sources)}
    return list(distinct.values())[::-1]


def claude_code_user() -> Iterator[Source]:
    folder = _claude_folder()
    yield from _present(*os.path.split(_claude_state_file()), from_user=True)
    yield from _present(folder, _CLAUDE_ENTRIES, from_user=True)
    yield from _children(folder, "skills")
    yield from _claude_plugins(os.path.join(folder, "plugins", "installed_plugins.json"))
    for managed in MANAGED_FOLDERS:
        yield from _present(managed, "managed-mcp.json", from_user=True)


def claude_code_project(project_dir: str) -> Iterator[Source]:
    if os.path.exists(_claude_state_file()):
        yield Source(_claude_state_file(), from_user=True, project=project_dir)
    yield from _present(project_dir, _CLAUDE_PROJECT_FILES, boundary=project_dir)
    folder = os.path.join(project_dir, ".claude")
    if folder != _claude_folder():  # a session in the home folder
        yield from _present(folder, _CLAUDE_ENTRIES, boundary=project_dir)
        yield from _children(folder, "skills")


def _claude_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser(os.path.join("~", ".claude"))


def _claude_state_file() -> str:
    return os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~"), ".claude.json")


def _claude_plugins(listing: str) -> Iterator[Source]:
    text = _files.read(listing)
    if text is None:
        return
    from guard_core.text.lenient_json import parse_lenient

    try:
        found = {
            entry["installPath"]: key
            for key, entries in parse_lenient(text)["plugins"].items()
            for entry in (entries if isinstance(entries, list) else [entries])
            if os.path.isdir(entry["installPath"])
        }
    except (InputError, LookupError, TypeError, AttributeError):
        yield Source(listing, from_user=True)  # reading it names the fault
        yield from _children(os.path.dirname(listing), "cache")
    else:
        yield from (Source(path, plugin=key) for path, key in found.items())


def _other_hosts() -> Iterator[Source]:
    home, settings = os.path.expanduser("~"), _settings_folder()
    yield from _present(settings, "Claude/claude_desktop_config.json", from_user=True)
    yield from _children(settings, "Claude/Claude Extensions")
    yield from _present(home, (".cursor/mcp.json", ".cursor/hooks.json", ".cursor/commands"), from_user=True)
    yield from _children(home, ".cursor/skills", ".copilot/skills", ".agents/skills")
    for edition in ("Code", "Code - Insiders", "VSCodium"):
        user = os.path.join(settings, edition, "User")
        for profile in (user, *(source.path for source in _children(user, "profiles"))):
            yield from _present(profile, ("mcp.json", "settings.json"), from_user=True)
    state = os.environ.get("OPENCLAW_STATE_DIR") or os.path.join(home, ".openclaw")
    yield from _present(state, "openclaw.json", from_user=True)
    yield from _children(state, "skills", "extensions")
    for name in _files.names(state):
        if name.startswith("workspace"):
            yield from _present(os.path.join(state, name), _OPENCLAW_WORKSPACE_FILES, from_user=True)
            yield from _children(os.path.join(state, name), "skills", ".agents/skills")
    for agent in _children(state, "agents"):
        yield from _children(agent.path, "agent/workshop-skills")


def _settings_folder() -> str:
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support")
    chosen = os.environ.get("APPDATA" if os.name == "nt" else "XDG_CONFIG_HOME")
    return chosen or os.path.expanduser("~/.config")


def _present(
    folder: str, names: str | tuple[str, ...], *, boundary: str = "", from_user: bool = False
) -> Iterator[Source]:
    for name in (names,) if isinstance(names, str) else names:
        path = os.path.normpath(os.path.join(folder, name))
        if os.path.lexists(path):
            yield Source(path, boundary=boundary, from_user=from_user)


def _children(base: str, *folders: str) -> Iterator[Source]:
    """Each folder inside these. People link skills in from elsewhere, so each is its own boundary."""
    for folder in folders:
        parent = os.path.normpath(os.path.join(base, folder))
        paths = [os.path.join(parent, name) for name in _files.names(parent)]
        yield from (Source(path) for path in paths if os.path.isdir(path))
