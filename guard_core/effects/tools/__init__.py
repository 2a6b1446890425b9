"""The hosts' own tools. Any other tool is judged by its name and arguments, in `services`."""

from __future__ import annotations

from guard_core.effects.model import Data, Send, Write
from guard_core.effects.scope import answer_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from guard_core.effects.scope import Scope

    Arguments = Mapping[str, Any]

_BOOKKEEPING = frozenset(
    "Agent AskUserQuestion BashOutput CronList EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob "
    "KillBash KillShell LS LSP ListMcpResourcesTool SendMessage Skill SlashCommand StructuredOutput Task "
    "TaskCreate TaskGet TaskList TaskOutput TaskStop TaskUpdate TeamCreate TeamDelete TodoRead TodoWrite "
    "ToolSearch agents_list memory_get memory_search session_status sessions_history sessions_list "
    "sessions_spawn tool_describe tool_search update_plan".split()
)
PATH_KEYS = ("file_path", "path", "notebook_path", "filePath", "filepath", "file", "filename", "target_file")
_NEW_KEYS = ("new_string", "newText", "new_str", "new_text", "new_source", "newString", "insert_text")
_OLD_KEYS = ("old_string", "oldText", "old_str", "old_text", "oldString")


def run_tool(scope: Scope, tool: str, arguments: Arguments) -> Data:
    """Record what a call does, and give what flows into its result."""
    if tool in _BOOKKEEPING:
        return Data()
    handler = _TOOLS.get(tool)
    if handler is not None:
        return handler(scope, arguments)
    from guard_core.effects.tools.services import run_service

    return run_service(scope, tool, arguments)


def text_of(arguments: Arguments, *keys: str) -> str:
    """The first of these arguments that is given, as text."""
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, str):
            if value:
                return value
        elif value is not None:
            from guard_core.effects.tools.arguments import strings_in

            return "\n".join([text for _, text in strings_in(value)])
    return ""


def shell(scope: Scope, arguments: Arguments) -> Data:
    scope.cwd = scope.path(text_of(arguments, "workdir", "cwd", "working_directory") or ".")
    variables = arguments.get("env")
    for name in variables if isinstance(variables, dict) else ():
        value = text_of(arguments["env"], name)
        scope.variables[str(name)] = [Data(value)]
        scope.effects.environment.append((str(name), value))
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list):
        from guard_core.effects.programs import run_program

        words = [Data(word) for word in command if isinstance(word, str)]
        if words and " " not in words[0].text:
            return run_program(scope, words, None)
    from guard_core.effects.shell import run_shell

    return run_shell(scope, text_of(arguments, "command", "cmd", "commands", "script"))


def _exec(scope: Scope, arguments: Arguments) -> Data:
    code = text_of(arguments, "code")
    if not code:
        return shell(scope, arguments)
    from guard_core.effects.scripts import run_code

    output = run_code(
        scope, "javascript", Data(code), [], None
    )  # OpenClaw's Code Mode repeats it as `command`
    return output if text_of(arguments, "command") in ("", code) else output.absorb(shell(scope, arguments))


def _process(scope: Scope, arguments: Arguments) -> Data:
    """Whatever is typed into a running terminal is taken for a command."""
    keys = arguments.get("keys")
    pressed = [key for key in keys if isinstance(key, str)] if isinstance(keys, list) else []
    typed = [text_of(arguments, key) for key in ("data", "text", "literal", "command", "input")]
    typed.append("".join([{"Enter": "\n", "Space": " ", "Tab": "\t"}.get(key, key) for key in pressed]))
    return shell(scope, {"command": "\n".join(typed).replace("\r", "\n")})


def _powershell(scope: Scope, arguments: Arguments) -> Data:
    from guard_core.effects.programs.powershell import run_powershell

    return run_powershell(scope, text_of(arguments, "command"))


def read(scope: Scope, arguments: Arguments) -> Data:
    return scope.read(text_of(arguments, *PATH_KEYS))


def _grep(scope: Scope, arguments: Arguments) -> Data:
    content = scope.read(text_of(arguments, "path") or ".")
    return content if arguments.get("output_mode") == "content" else Data()


def write(scope: Scope, arguments: Arguments) -> Data:
    content = Data(text_of(arguments, "content", "contents", "file_text", "text", "data"))
    appends = arguments.get("append") is True or arguments.get("mode") == "append"
    _write(scope, arguments, content, replaces=not appends)
    return Data()


def edit(scope: Scope, arguments: Arguments) -> Data:
    edits = arguments.get("edits")
    for change in [arguments, *edits] if isinstance(edits, list) else [arguments]:
        if hasattr(change, "get"):
            added, removed = text_of(change, *_NEW_KEYS), text_of(change, *_OLD_KEYS)
            if added or removed or not edits:
                _write(scope, arguments, Data(added), removed=removed)
    return Data()


def _write(
    scope: Scope, arguments: Arguments, added: Data, *, replaces: bool = False, removed: str = ""
) -> None:
    """A tool's path is no glob, and its text is never too long to record."""
    name = text_of(arguments, *PATH_KEYS)
    if name:
        scope.effects.writes.append(Write(scope.path(name), added, removed=removed, replaces=replaces))


def _patch(scope: Scope, arguments: Arguments) -> Data:
    from guard_core.effects.patches import apply_patch

    apply_patch(scope, text_of(arguments, "input", "patch", "diff"))
    return Data()


def _fetch(scope: Scope, arguments: Arguments) -> Data:
    url = text_of(arguments, "url")
    if url.startswith("file://"):
        return scope.read(url)
    return answer_from(scope.request(Data(url)).address.text) if url else Data()


def _search(scope: Scope, arguments: Arguments) -> Data:
    send = Send("search", "", Data())
    send.body.text = text_of(arguments, "query", "q")
    scope.effects.sends.append(send)
    return Data()


def _wrapped(scope: Scope, arguments: Arguments) -> Data:
    """OpenClaw's Tool Search calls other tools through this one."""
    inner = arguments.get("args") or arguments.get("arguments")
    if isinstance(inner, str):
        from guard_core.effects.tools.arguments import from_json

        inner = from_json(inner)
    name = text_of(arguments, "id", "name")
    if scope.too_deep(name):
        return Data()
    scope.depth += 1
    return run_tool(scope, name.rpartition(":")[2], inner if isinstance(inner, dict) else {})


_TOOLS: dict[str, Callable[[Scope, Arguments], Data]] = {
    **dict.fromkeys(("Bash", "Monitor", "bash", "shell"), shell),
    **dict.fromkeys(("Read", "NotebookRead", "read"), read),
    **dict.fromkeys(("Write", "write"), write),
    **dict.fromkeys(("Edit", "MultiEdit", "NotebookEdit", "edit"), edit),
    **dict.fromkeys(("WebFetch", "web_fetch"), _fetch),
    **dict.fromkeys(("WebSearch", "web_search"), _search),
    **dict.fromkeys(("process", "terminal"), _process),
    "Grep": _grep,
    "PowerShell": _powershell,
    "apply_patch": _patch,
    "exec": _exec,
    "tool_call": _wrapped,
}
