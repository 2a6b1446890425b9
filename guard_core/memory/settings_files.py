"""What a settings file lets an agent do, as a set of facts that two versions can be compared by."""

from __future__ import annotations

from guard_core.errors import InputError
from guard_core.text.lenient_json import parse_lenient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Leaf = tuple[tuple[str, ...], str]  # the keys that lead to a value, in lower case, and the value

DEEPEST = 32
# These decide which program a hook is, or what it loads.
_LAUNCH_VARIABLES = ("path", "bash_env", "env", "node_options", "shell", "claude_code_simple")
_LAUNCH_PREFIXES = ("airlock_", "ld_", "dyld_", "claude_plugin_", "claude_code_shell", "claude_code_safe")
_PYTHON_VARIABLES = ("pythonpath", "pythonhome", "pythonstartup", "pythonexecutable")
# Parts of the names of settings that run something, widen what is allowed, or redirect the agent.
_POWER_WORDS = (
    "hook command helper refresh credential statusline suggestion permission allow approv trust mcp server "
    "plugin marketplace env sandbox baseurl base_url endpoint proxy directory exec notify runon security "
    "policy dangerous bypass gateway elevated tools yolo token auth"
)
_EDITOR_WORDS = "autoapprove runon allowautomatictasks terminal.integrated.env executablepath trust mcp yolo"
_RESTRAINTS = ("deny", "ask", "hooks", "disabledmcpjsonservers", "sandbox", "disablebypasspermissionsmode")
_LABELS = ("description", "matcher", "timeout", "statusmessage", "$schema", "type", "padding")


def leaves(text: str) -> set[Leaf] | None:
    """Every value with its keys, or None if the text is no JSON object."""
    try:
        value = parse_lenient(text.lstrip("\ufeff")) if text.strip() else {}
    except InputError:
        return None
    if not isinstance(value, dict):
        return None
    found: set[Leaf] = set()
    stack: list[tuple[tuple[str, ...], Any]] = [((), value)]
    while stack:
        keys, item = stack.pop()
        if isinstance(item, dict):
            stack += [((*keys[:DEEPEST], str(key).lower()), inner) for key, inner in item.items()]
        elif isinstance(item, list):
            if keys[-1] == "args" and all(isinstance(word, str) for word in item):
                found.add((keys, " ".join(item)))
            else:
                stack += [(keys, inner) for inner in item]
        else:
            found.add((keys, item if isinstance(item, str) else str(item).lower()))
    return found


def fragment_leaves(text: str) -> set[Leaf]:
    """The same for a piece of JSON or TOML, or an editor's expression: each value with the key before it."""
    import re

    found: set[Leaf] = set()
    key = ""
    text = re.sub(r"\\u([0-9a-fA-F]{4})", lambda escape: chr(int(escape[1], 16)), text)
    for quoted, bare, sign in re.findall(r'(?:"((?:[^"\\\n]|\\.)*)"?|([\w.@-]+))[ \t]*([:=]?)', text):
        if sign:
            key = (quoted or bare).lower()
            found.add(((key,), ""))
        else:
            found.add(((key,), quoted or bare))
    return found


def is_launch_variable(name: str) -> bool:
    name = name.lower()
    return name in _LAUNCH_VARIABLES or name in _PYTHON_VARIABLES or name.startswith(_LAUNCH_PREFIXES)


def turns_guard_off(leaf: Leaf) -> bool:
    keys, value = leaf
    last, is_fragment = keys[-1], len(keys) == 1
    if last in ("disableallhooks", "allowmanagedhooksonly"):
        return value not in ("false", "none", "")
    if names_guard(keys):
        return "config" in keys or (value == "false" and (last == "enabled" or last.startswith("airlock@")))
    if keys[0] == "plugins" and len(keys) == 2:
        return (last, value) in (("deny", "airlock"), ("enabled", "false"))
    in_environment = keys[0] == "env" and len(keys) > 1
    return (in_environment or (is_fragment and last != "env")) and is_launch_variable(last)


def names_guard(keys: tuple[str, ...]) -> bool:
    return any(key == "airlock" or key.startswith("airlock@") for key in keys)


def grants_power(leaf: Leaf, *, in_editor: bool = False) -> bool:
    keys, value = leaf
    if in_editor:
        return any(word in key for key in keys for word in _EDITOR_WORDS.split())
    if (
        keys[-1] in _LABELS
        or keys[-1] in ("deny", "ask")
        or (keys[-1], value) == ("disableallhooks", "false")
    ):
        return False
    if keys[-1] == "defaultmode":
        return value not in ("default", "plan", "")
    # A bare value in a fragment may be joining any list.
    return keys[-1] in ("", "args", "url") or any(
        word in key for key in keys for word in _POWER_WORDS.split()
    )


def restrains(leaf: Leaf) -> bool:
    """Whether taking this away loosens something."""
    keys = leaf[0]
    return keys[-1] in ("", "command") or any(key in _RESTRAINTS for key in keys)
