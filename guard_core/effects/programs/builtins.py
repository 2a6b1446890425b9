"""The shell's own commands, and small programs that make names."""

from __future__ import annotations

import posixpath

from guard_core.effects.model import Data, joined
from guard_core.effects.shell.escapes import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.programs.call import Call


def printf(call: Call) -> Data:
    to_variable = call.words[1:2] == ["-v"] and len(call.words) > 2
    arguments = call.arguments[2 if to_variable else int(call.words[1:2] == ["--"]) :]
    if not arguments:
        return Data()
    first, *pieces = unescape(arguments[0].text).replace("%%", "\0").split("%")
    waiting, printed = [argument.text for argument in arguments[:0:-1]], []
    while True:
        call.scope.spend(10 * len(arguments[0].text))
        printed.append(first)
        for piece in pieces:
            rest = piece.lstrip("-+ #0123456789.")
            value = waiting.pop() if waiting else ""
            printed += (unescape(value) if rest[:1] == "b" else value, rest[1:])
        if not (waiting and pieces):
            break
    output = joined(arguments).with_text("".join(printed).replace("\0", "%"))
    if to_variable:
        call.scope.variables[call.words[2]] = [output]
    return Data() if to_variable else output


def declare(call: Call) -> Data:
    scope, options = call.scope, call.options("-o")
    if call.name == "set" and call.arguments:
        if "--" in call.words:
            scope.variables["@"] = options.operands
        return Data()
    if not options.operands:
        return whole_environment(call)
    for operand in options.operands:
        name, equals, value = operand.text.partition("=")
        if equals:
            scope.variables[name] = [operand.with_text(value)]
        if name in scope.variables and (call.name == "export" or options.has("-x")):
            scope.effects.environment.append((name, scope.handle(joined(scope.variables[name])).text))
    return environment(call) if options.has("-p") else Data()


def read(call: Call) -> Data:
    options = call.options("-p -d -n -N -t -u -a")
    line = call.input()
    values = [line.with_text(text) for text in line.text.splitlines()[:64]]
    if not values or "$(..." in line.text:
        values = [line.with_text(line.text or "$(...)").transformed()]
    for name in options.texts + [value.text for value in options.values("-a")] or ["REPLY"]:
        call.scope.variables[name] = values
    return Data()


def environment(call: Call) -> Data:
    names = call.options().texts
    if not names:
        return whole_environment(call)
    output = call.output()
    for name in names:
        output.variables.append(name)
        output.add(call.scope.handle(joined(call.scope.variables.get(name, []))))
    return output


def whole_environment(call: Call) -> Data:
    output = call.output()
    output.variables.append("*")
    return output


def path(call: Call) -> Data:
    scope, operands = call.scope, call.options().operands
    if call.name == "mktemp":
        return Data(f"/tmp/tmp.{len(scope.effects.commands)}\n")
    if call.name == "pwd" or not operands:
        return Data(scope.cwd + "\n")
    name = operands[0].text
    if call.name == "dirname":
        name = posixpath.dirname(name) or "."
    elif call.name == "basename":
        name = posixpath.basename(name.rstrip("/")).removesuffix(operands[1].text if operands[1:] else "")
    elif call.name != "which":
        name = scope.path(name)
    return operands[0].with_text(name + "\n")


def hidden(call: Call) -> Data:
    """The mark for unknown output, met again in code that was put together by an outer shell."""
    return joined(call.arguments).absorb(call.scope.hidden).transformed()


def history(call: Call) -> Data:
    return call.output(call.scope.read("~/.bash_history"))
