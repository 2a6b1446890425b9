"""What a file is to an agent, going by its name and the folders around it."""

from __future__ import annotations

from guard_core.supply_chain.model import DATA, PROSE, SCRIPT

SKILL_FILE = "skill.md"
PLUGIN_MANIFESTS = (
    ".claude-plugin/plugin.json",
    ".cursor-plugin/plugin.json",
    ".codex-plugin/plugin.json",
    "openclaw.plugin.json",
)
PROSE_ENDINGS = (".md", ".mdc", ".mdx", ".markdown")
_SCRIPT_ENDINGS = (
    *(".sh", ".bash", ".zsh", ".command", ".ps1", ".bat", ".cmd"),
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".rb", ".pl", ".php"),
)
_HOST_FOLDERS = frozenset(
    {
        ".agents",
        ".claude",
        ".claude-plugin",
        ".clinerules",
        ".codex",
        ".cursor",
        ".gemini",
        ".vscode",
        ".windsurf",
    }
)
_INSTRUCTION_FILES = frozenset(
    {
        *("claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md"),
        *("copilot-instructions.md", ".cursorrules", ".windsurfrules", ".clinerules"),
        *("soul.md", "heartbeat.md", "bootstrap.md"),
    }
)
HOST_CONFIGS = frozenset(
    {"settings.json", "settings.local.json", "hooks.json", "tasks.json", "marketplace.json", "plugin.json"}
)
_CONFIGS = frozenset({"claude_desktop_config.json", "tools.json", "openclaw.json", ".lsp.json"})


def role_of(name: str) -> str:
    lower = name.lower()
    if lower.endswith((*PROSE_ENDINGS, ".txt", ".rst")) or lower in _INSTRUCTION_FILES:
        return PROSE
    return SCRIPT if lower.endswith(_SCRIPT_ENDINGS) else DATA


def loaded_as(steps: list[str], *, in_plugin: bool) -> str:
    """config, command, agent or instructions; empty if no host loads the file by itself.

    `steps` is its path in lower case, from the repository or plugin down.
    """
    *folders, name = steps
    for_host = in_plugin or not _HOST_FOLDERS.isdisjoint(folders)
    if name in _CONFIGS or (name.endswith((".json", ".jsonc")) and "mcp" in name and "schema" not in name):
        return "config"
    if name in HOST_CONFIGS and for_host:
        return "config"
    if name in _INSTRUCTION_FILES:
        return "instructions"
    if name.endswith(PROSE_ENDINGS) and (for_host or ".github" in folders):
        for folder in folders:
            if folder in ("commands", "prompts", "agents"):
                return "agent" if folder == "agents" else "command"
            if folder in ("rules", "instructions", "output-styles", ".clinerules"):
                return "instructions"
    return ""


def is_host_folder(steps: list[str]) -> bool:
    return not _HOST_FOLDERS.isdisjoint(steps) or "skills" in steps
