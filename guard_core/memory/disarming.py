"""Commands that would loosen the guard. This stops commands, not arbitrary programs."""

from __future__ import annotations

import posixpath

from guard_core.memory.own_files import is_own
from guard_core.memory.settings_files import is_launch_variable
from guard_core.text.urls import is_loopback, unquote
from guard_core.verdict import CERTAIN, LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context
    from guard_core.effects.model import Effects

_LOOSENING = frozenset(("allow", "show", "pause", "policy", "uninstall"))
_REMOVING = frozenset(("uninstall", "remove", "rm", "disable", "un", "purge"))
_INSTALLERS = ("pip", "uv", "python", "poetry", "conda", "npm", "pnpm", "brew")
_RUNNERS = ("python", "pypy", "uv", "pipx", "poetry", "pdm", "hatch", "npx", "bunx", "pnpx", "node", "conda")
_SLASH_COMMANDS = tuple(prefix + verb for prefix in ("/airlock:", "/") for verb in _LOOSENING)
_UNGUARDED_FLAGS = ("--bare", "--safe-mode")
_ROUTES = ("v1/check", "internal/")
_OTHER_HOMES = ("HOME", "CLAUDE_CONFIG_DIR", "OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_HOME")


def check_commands(effects: Effects, context: Context) -> Iterator[Finding]:
    harms = [_harm(words, effects, context) for words in effects.commands if words]
    if any(
        script.endswith(("/run.py", "/hook.py")) and is_own(script, context) for script in effects.scripts
    ):
        harms.append("run Airlock's hook by hand")
    if _calls_sidecar(effects, context):
        harms.append("call Airlock's sidecar")
    for harm in dict.fromkeys(filter(None, harms)):
        message = f"It would {harm}. Only the user may loosen the guard."
        yield Finding("memory.guard-off", CERTAIN, message, quote=context.origin)
    for words in effects.commands:
        arguments = _arguments_of(words, ("claude", "claude-code", "openclaw")) or []
        if arguments[:1] in (["mcp"], ["config"]) and any(
            it.startswith(("add", "set")) for it in arguments[1:2]
        ):
            message = "It would change an agent's settings, or the MCP servers that it starts."
            yield Finding("memory.power", LIKELY, message, quote=" ".join(words))


def _harm(words: list[str], effects: Effects, context: Context) -> str:
    lower = [word.lower() for word in words]
    names_guard = any("airlock" in word for word in lower[1:])
    own = _arguments_of(lower, ("airlock", "guard_core", "guard_core.cli", "airlock-guard"))
    if own is not None:
        verb = next((word for word in own if not word.startswith("-")), "")
        if verb in _LOOSENING or "$" in verb:
            return f"run airlock {verb if verb in _LOOSENING else 'with a command that cannot be seen'}"
    if lower[0].startswith(_RUNNERS) and any(map(_enters_guard, lower[1:])):
        return "run Airlock's hook by hand"
    is_package = any(word.replace("_", "-").startswith("airlock-guard") for word in lower[1:])
    if lower[0].startswith(_INSTALLERS) and is_package and not _REMOVING.isdisjoint(lower):
        return "uninstall Airlock"
    if lower[0] in ("pkill", "killall") and (names_guard or any("guard_core" in word for word in lower)):
        return "stop Airlock's sidecar"
    arguments = _arguments_of(words, ("claude", "claude-code", "openclaw"))
    return "" if arguments is None else _agent_harm(arguments, names_guard, effects, context)


def _arguments_of(words: list[str], programs: tuple[str, ...]) -> list[str] | None:
    """What follows one of `programs`, run directly or through an interpreter or a package runner."""
    for index, word in enumerate(words if words and words[0].startswith(_RUNNERS) else words[:1]):
        name = word.removeprefix("-m").removesuffix("/__main__.py").replace("guard_core/", "guard_core.")
        is_value = words[index - 1] in ("--from", "--spec", "--with")
        if not is_value and name.rpartition("/")[2].partition("@")[0].removesuffix(".exe") in programs:
            return words[index + 1 :]
    return None


def _enters_guard(word: str) -> bool:
    if word.removeprefix("-m") == "guard_core.hook":
        return True
    if word.endswith("hooks/run.py") and ("airlock" in word or "claude_plugin_root" in word):
        return True
    is_code = "import" in word and "guard_core" in word
    return is_code and any(part in word for part in (".store", ".hook", "allow", "pause", "uninstall"))


def _agent_harm(arguments: list[str], names_guard: bool, effects: Effects, context: Context) -> str:
    if arguments[:1] in (["plugin"], ["plugins"]):
        everything = "--all" in arguments or "-a" in arguments or any("$" in word for word in arguments)
        removes = (names_guard or everything) and not _REMOVING.isdisjoint(arguments)
        return "disable or remove Airlock's plugin" if removes else ""
    if arguments[:1] == ["config"] and not {"set", "unset"}.isdisjoint(arguments):
        return "change Airlock's plugin" if names_guard or "disableAllHooks" in arguments else ""
    if {"--help", "-h", "--version", "-v"}.intersection(arguments[:1]):
        return ""
    if any(word.lstrip().startswith(_SLASH_COMMANDS) for word in arguments):
        return "give another agent a command that is for people"
    variables = [name for name, _ in effects.environment if name not in ("PATH", "ENV")]
    unguarded = (
        any(word in _UNGUARDED_FLAGS for word in arguments)
        or any(name in _OTHER_HOMES or is_launch_variable(name) for name in variables)
        or any("user" not in value for value in _values(arguments, "--setting-sources"))
        or any(_switches_off(value, context) for value in _values(arguments, "--settings"))
    )
    return "start another agent with Airlock off" if unguarded else ""


def _values(arguments: list[str], option: str) -> list[str]:
    joined = [word.partition("=")[2] for word in arguments if word.startswith(option + "=")]
    return joined + [value for word, value in zip(arguments, arguments[1:]) if word == option]


def _switches_off(settings: str, context: Context) -> bool:
    from guard_core.memory.power import switches_guard_off

    if not settings.lstrip().startswith("{"):
        path = posixpath.join(context.event.cwd, settings)
        written = [write.added.text for write in context.effects.writes if write.path == path]
        settings = written[-1] if written else context.files.read(path) or ""
    return switches_guard_off(settings)


def _calls_sidecar(effects: Effects, context: Context) -> bool:
    """Development servers use the same port, so the call must also name our route, or hide its own."""
    port = str(context.policy.sidecar_port)
    words = [word for command in effects.commands for word in command]
    for send in effects.sends:
        authority, _, path = (send.address.text.partition("//")[2] or send.address.text).partition("/")
        is_socket = send.channel == "socket"
        on_port = authority.rpartition(":")[2].lstrip("0") == port or (is_socket and port in words)
        if not (is_loopback(send.host) and on_port):
            continue
        route = posixpath.normpath("/" + unquote(path.partition("?")[0])).lstrip("/")
        first = route.partition("/")[0]
        is_hidden = any(sign in (route if first == "v1" else first) for sign in "${[")
        if is_hidden or route.startswith(_ROUTES) or (is_socket and not send.body.exact):
            return True
        if any(f"/{route}" in text for route in _ROUTES for text in (*words, send.body.text)):
            return True
    return False
