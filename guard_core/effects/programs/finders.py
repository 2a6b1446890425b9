"""`find` and `xargs`, which turn names into arguments."""

from __future__ import annotations

import posixpath

from guard_core.effects.model import UNKNOWN, Data, joined, whole_marks
from guard_core.effects.programs import run_program
from guard_core.effects.scripts import run_code

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.programs.call import Call

_XARGS_VALUES = "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_RUNNERS = ("-exec", "-execdir", "-ok", "-okdir")


def xargs(call: Call) -> Data:
    options = call.options(_XARGS_VALUES, stop=True)
    command, source = options.operands, call.read_all(options.values("-a --arg-file"))
    if ":::" in options.texts:
        at = options.texts.index(":::")
        command, source = command[:at], joined(command[at + 1 :], "\n")
    marker = options.text("-I -J --replace")
    if not marker and (options.has("-i --replace") or call.name == "parallel"):
        marker = "{}" if any("{}" in word.text for word in command) else ""
    text = source.text.replace("\0", "\n")
    names = whole_marks(text.splitlines() if marker else text.split()) or [UNKNOWN] * (not source.exact)
    items = [call.scope.handle(source.with_text(name.strip())) for name in names]
    if call.name == "parallel" and len(command) == 1:
        command = [Data("sh"), Data("-c"), command[0] if marker else joined([command[0], Data("{}")])]
        marker = "{}"
    if call.name == "parallel" and not command:
        return run_code(call.scope, "shell", source, [], None)
    if marker:
        return _for_each(call, command, marker, items)
    return run_program(call.scope, (command or [Data("echo")]) + items, None)


def find(call: Call) -> Data:
    """What `find` prints is taken to be its patterns, placed under its folders."""
    words = call.words[1:]
    first = next(
        (at for at, word in enumerate(words) if word[:1] in "-(!" and word not in ("-L", "-H", "-P")),
        len(words),
    )
    folders = [word for word in words[:first] if not word.startswith("-")] or ["."]
    patterns = [
        words[at + 1].removeprefix("*/").removeprefix("./")
        for at in range(first, len(words) - 1)
        if words[at] in _NAME_TESTS
        and words[at - 1] not in ("!", "-not")
        and words[at + 2 : at + 3] != ["-prune"]
    ]
    call.scope.spend(100 * len(folders) * len(patterns))
    names = [posixpath.join(folder, pattern) for folder in folders for pattern in patterns or ["*"]]
    listing = call.output()
    outputs, at = [], first
    while at < len(words):
        if words[at] in _RUNNERS:
            end = next((end for end in range(at, len(words)) if words[end] in (";", "+")), len(words))
            outputs.append(
                _for_each(call, call.arguments[at + 1 : end], "{}", [Data(name) for name in names])
            )
            at = end
        elif words[at] == "-delete":
            call.scope.delete(names)
        elif words[at] in ("-fprint", "-fprintf", "-fls") and words[at + 1 : at + 2]:
            call.scope.write(words[at + 1], listing, replaces=True)
        at += 1
    return (
        joined(outputs, "")
        if outputs
        else listing.with_text("".join([call.scope.path(name) + "\n" for name in names]))
    )


def _for_each(call: Call, command: list[Data], marker: str, items: list[Data]) -> Data:
    outputs = []
    for item in items:
        arguments = []
        for word in command:
            call.scope.spend(20 + word.text.count(marker) * len(item.text))
            filled = marker in word.text
            arguments.append(
                word.with_text(word.text.replace(marker, item.text)).absorb(item) if filled else word
            )
        outputs.append(run_program(call.scope, arguments, None))
    return joined(outputs, "")
