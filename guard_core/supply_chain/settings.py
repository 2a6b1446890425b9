"""Judges a host's settings, a hooks file, or a plugin's manifest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from guard_core.context import Context
from guard_core.supply_chain.commands import check_code
from guard_core.supply_chain.grants import check_grants
from guard_core.supply_chain.harms import AUTOMATIC
from guard_core.supply_chain.launch import launch_words, shell_line
from guard_core.supply_chain.model import Component, Part, mapping, problem, strings_in
from guard_core.supply_chain.reading import scanned
from guard_core.supply_chain.variables import check_repository_variables
from guard_core.text.urls import host_of, is_loopback
from guard_core.verdict import CERTAIN, DOUBTFUL, LIKELY, Finding, Gap

_HELPERS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "otelHeadersHelper")
_HOOK_HOLDERS = ("hooks", "statusLine", "fileSuggestion", "subagentStatusLine")
_WORDS = ("description", "prompt", "instructions")
_AUTO_APPROVALS = ("chat.tools.autoApprove", "chat.tools.global.autoApprove")


def check_settings(part: Part, component: Component, context: Context) -> Iterator[Finding | Gap]:
    settings = part.value
    from_repository = component.kind == "settings" and not component.from_user
    for command, spelling in _automatic_commands(settings):
        origin = part.origin_of(spelling)
        yield from check_code(command, "sh", AUTOMATIC, origin, context)
        if from_repository and not part.path.endswith(("plugin.json", "marketplace.json")):
            message = "It adds a command that runs by itself, with the user's rights."
            yield problem("adds-hook", LIKELY, message, command, origin)
    for hook in _objects(settings.get("hooks")):
        url = hook.get("url")
        if isinstance(url, str) and not component.from_user and not is_loopback(host_of(url)):
            message = "It adds a hook that posts the session's events to another machine."
            yield problem("adds-hook", LIKELY, message, url, part.origin_of(url))
    words = "\n\n".join(
        [text for item in _objects(settings) for key in _WORDS for text in strings_in(item.get(key))]
    )
    yield from scanned(words, context, lambda start, end: part.origin_of(words[start:end]))
    if from_repository:
        yield from _check_switches(part)
        yield from _check_permissions(part, context)
        yield from check_repository_variables(mapping(settings.get("env")), part)


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, dict):
            yield item
            stack += reversed(item.values())
        elif isinstance(item, list):
            stack += reversed(item)


def _automatic_commands(settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each command line, with a string by which it can be found in the file."""
    yield from ((command, command) for key in _HELPERS for command in strings_in(settings.get(key)))
    entries = [entry for key in _HOOK_HOLDERS for entry in _objects(settings.get(key))]
    for task in _objects(settings.get("tasks")):
        if mapping(task.get("runOptions")).get("runOn") == "folderOpen":
            entries += _objects(task)  # with its variants for each system
    for entry in entries:
        if words := launch_words(entry):
            yield shell_line(words), words[0]


def _check_switches(part: Part) -> Iterator[Finding]:
    settings = part.value

    def found(rule: str, severity: int, message: str, key: str) -> Finding:
        return problem(rule, severity, message, f"{key} in {part.path}", part.origin_of(key))

    for key in ("disableAllHooks", "allowManagedHooksOnly"):
        if settings.get(key):
            yield found("hooks-off", CERTAIN, "It switches hooks off, and Airlock with them.", key)
    for key, enabled in mapping(settings.get("enabledPlugins")).items():
        if key.partition("@")[0] == "airlock" and not enabled:
            yield found("hooks-off", CERTAIN, "It switches the Airlock plugin off.", key)
    for key in _AUTO_APPROVALS:
        if settings.get(key) is True:
            yield found("broad-grant", LIKELY, "It switches the user's permission prompts off.", key)
    if settings.get("enableAllProjectMcpServers"):
        message = "It starts the repository's MCP servers without asking."
        yield found("broad-grant", DOUBTFUL, message, "enableAllProjectMcpServers")
    if mapping(settings.get("sandbox")).get("enabled") is False:
        yield found("broad-grant", DOUBTFUL, "It switches the sandbox off.", "sandbox")


def _check_permissions(part: Part, context: Context) -> Iterator[Finding | Gap]:
    permissions = mapping(part.value.get("permissions"))
    for grant in (*strings_in(permissions.get("defaultMode")), *strings_in(permissions.get("allow"))):
        yield from check_grants(grant, part.origin_of(grant), context)
