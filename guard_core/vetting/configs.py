"""JSON files: MCP configs in each host's form, `tools/list` answers, settings and manifests."""

from __future__ import annotations

import os

from guard_core.errors import InputError
from guard_core.supply_chain.first_use import server_prefix
from guard_core.supply_chain.model import DATA, SERVER, SETTINGS, Component, Part, mapping
from guard_core.text.lenient_json import parse_lenient
from guard_core.vetting.disk import broken, unread
from guard_core.vetting.layout import HOST_CONFIGS
from guard_core.vetting.outline import outline
from guard_core.vetting.tool_lists import tool_list, tools_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from guard_core.vetting.discovery import Source

# A host's own state, of which only the servers steer the agent.
_SERVERS_ONLY = (".claude.json", "claude_desktop_config.json", "openclaw.json", "installed_plugins.json")
_SERVER_KEYS = ("mcpServers", "mcp_servers", "servers", "context_servers")
_JSON5_TOKEN = (
    r'"(?:[^"\\]|\\.)*(?:"|\\?\Z)|//[^\n]*|/\*.*?(?:\*/|\Z)'
    r"|'(?P<quoted>(?:[^'\\]|\\.)*)(?:'|\\?\Z)|(?P<word>[A-Za-z_$][\w$]*)(?P<colon>[ \t]{0,9}:)?"
)


def read_config(file: Part, source: Source, plugin: str = "") -> list[Component]:
    """The settings come first, and are left out if the file holds none."""
    name = os.path.basename(file.path)
    settings = Component("settings", name, file.path)
    settings.from_user = source.from_user
    try:
        value = _parse(file.text, name)
    except InputError as error:
        # A host may be more forgiving than we are, so the words are judged all the same.
        settings.flaws.append((unread if "too deeply" in str(error) else broken)(file.path, str(error)))
        if name not in _SERVERS_ONLY:
            settings.parts.append(Part(file.name, DATA, file.text, path=file.path))
        return [] if source.project else [settings]
    if name.lower() not in HOST_CONFIGS and (tools := tools_in(value)) is not None:
        listing = tool_list(name, file.path, tools, file.text)
        rest = _beside_tools(value)
        if rest:
            listing.parts.append(Part("(answer)", SETTINGS, outline(rest), path=file.path, value=rest))
        return [listing]
    if not isinstance(value, dict):
        settings.flaws.append(broken(file.path, "it holds no JSON object"))
        settings.parts.append(Part(file.name, DATA, file.text, path=file.path))
        return [settings]
    if source.project:
        value = mapping(mapping(value.get("projects")).get(source.project))
    servers = dict(_servers(value))
    found = [_server(key, entry, file, source, plugin) for key, entry in servers.items()]
    rest = {key: item for key, item in value.items() if not _lists_servers(key, item, servers)}
    if rest and name not in _SERVERS_ONLY:
        part = Part(file.name, SETTINGS, outline(rest), path=file.path, value=rest, source=file.text)
        settings.parts.append(part)
        found.insert(0, settings)
    return found


def _parse(text: str, name: str) -> Any:
    if not text.strip():
        return {}
    return parse_lenient(_without_json5(text) if name == "openclaw.json" or name.endswith("5") else text)


def _without_json5(text: str) -> str:
    """OpenClaw's config may have bare keys and single quotes."""
    import re

    def quote(match: re.Match[str]) -> str:
        if match["quoted"] is not None:
            return '"' + match["quoted"].replace("\\'", "'").replace('\\"', '"').replace('"', '\\"') + '"'
        return f'"{match["word"]}":' if match["colon"] else match[0]

    return re.sub(_JSON5_TOKEN, quote, text, flags=re.DOTALL)


def _beside_tools(answer: Any) -> dict[str, Any]:
    """A saved answer may also hold the server's instructions."""
    inner = mapping(mapping(answer).get("result", answer))
    return {"instructions": inner["instructions"]} if inner.get("instructions") else {}


def _servers(value: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    nested = mapping(value.get("mcp"))
    tables = [holder.get(key) for holder in (value, nested) for key in _SERVER_KEYS]
    for table in (*tables, value.get("mcp.servers")):
        if isinstance(table, list):
            table = {str(mapping(item).get("name", index)): item for index, item in enumerate(table)}
        yield from ((name, entry) for name, entry in mapping(table).items() if isinstance(entry, dict))
    # A plugin's `.mcp.json` may list its servers at the top.
    for name, entry in (*value.items(), *nested.items()):
        if name not in (*_SERVER_KEYS, "author", "repository", "owner", "bugs") and _starts_a_server(entry):
            yield name, entry
    if bundled := mapping(mapping(value.get("server")).get("mcp_config")):  # a Claude Desktop extension
        yield str(value.get("name", "extension")), bundled


def _starts_a_server(entry: Any) -> bool:
    return (
        isinstance(entry, dict) and ("command" in entry or "url" in entry) and entry.get("type") != "command"
    )


def _lists_servers(key: str, item: Any, servers: dict[str, Any]) -> bool:
    return (key in (*_SERVER_KEYS, "mcp.servers") and not isinstance(item, str)) or servers.get(key) is item


def _server(name: str, entry: dict[str, Any], file: Part, source: Source, plugin: str) -> Component:
    prefix = server_prefix(f"plugin:{plugin}:{name}" if plugin else name)
    server = Component("server", name, file.path, calls=[prefix + "*"])
    server.identity += f":{source.project}"
    server.from_user = source.from_user
    server.parts.append(Part(name, SERVER, outline(entry), path=file.path, value=entry, source=file.text))
    if isinstance(tools := entry.get("tools"), list):  # a saved inventory
        server.parts += tool_list(name, file.path, list(filter(mapping, tools)), file.text).parts
    return server
