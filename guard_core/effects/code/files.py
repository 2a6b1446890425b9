"""Functions that read and write files."""

from __future__ import annotations

from guard_core.effects.code import network
from guard_core.effects.code.values import Value, unknown
from guard_core.effects.model import Data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.code.library import Library

_FILE_MODULES = ("os", "shutil", "fs", "file", "fileutils", "deno", "promises", "io", "path", "pathlib")


def read(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    file, _ = _file_of(name, owner, arguments)
    if file in ("0", "/dev/stdin", "php://stdin"):
        return Value(library.stdin)
    if file.startswith(("http://", "https://")):
        return network.request(library, "urlopen", owner, arguments)
    if not file or owner.file:
        return Value(owner.data)
    content = library.scope.read(file)
    return Value(content) if content.text else unknown(Value(content))


def write(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    if name.endswith("dump") and len(arguments) > 1:
        owner, arguments = arguments[1], [unknown(arguments[0])]
    send = owner.send or (arguments[0].send if name in ("fwrite", "fputs") and arguments else None)
    if name.endswith("sendto") and len(arguments) > 1:
        send = network.connect(library, "connect", unknown(), arguments[1:]).send
    if send is not None:
        network.transmit(library, send, arguments)
        send.uploads |= bool(arguments)
        return owner
    file, rest = _file_of(name, owner, arguments)
    if not file:
        return library.show(name, owner, arguments)
    whole = not owner.file and "append" not in name and len(rest) == 1 and name != "fwrite"
    library.scope.write(file, rest[0].whole() if rest else Data().transformed(), replaces=whole)
    return unknown()


def open_file(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    if "socket" in owner.name:
        return network.connect(library, name, owner, arguments)
    if any(value.data.text.startswith(("http://", "https://")) for value in arguments[:2]):
        opened = network.request(library, "request", owner, arguments)
        owner.send = opened.send if opened else None
        return opened
    handle = arguments.pop(0).name if library.language == "perl" and len(arguments) > 1 else ""
    if library.language == "perl":
        spec = "".join([value.data.text for value in arguments[:2]])
        file, mode = spec.lstrip("<>+ "), "w" * spec.startswith((">", "+"))
    else:
        file, rest = _file_of(name, owner, arguments)
        modes = [value.data.text for value in rest[:2] if value.key in ("", "mode")]
        mode = "w" if "writestream" in name else "".join(modes[:1])
    if not file or file.startswith("&"):
        return None
    opened = unknown()
    if len(mode) < 4 and set(mode) & set("wax+"):
        library.scope.write(file, Data().transformed())
    else:
        opened = unknown(Value(library.scope.read(file)))
    opened.file = file
    library.variables.update(dict.fromkeys((handle, handle.upper()), opened) if handle else {})
    return opened


def copy(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    if len(arguments) < 2 or not _on_files(name):
        return None
    library.scope.write(arguments[1].data.text, library.scope.read(arguments[0].data), replaces=True)
    if "rename" in name or name.endswith(("move", "mv")):
        library.scope.effects.deletes.append(library.scope.path(arguments[0].data.text))
    return unknown()


def delete(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    if _on_files(name):
        library.scope.delete([_file_of(name, owner, arguments)[0] or owner.data.text])
    return None


def _file_of(name: str, owner: Value, arguments: list[Value]) -> tuple[str, list[Value]]:
    """The file that a call is about, and its other arguments."""
    if owner.file:
        return owner.file, arguments
    verb = name.rpartition(".")[2]
    if verb.endswith(("_text", "_bytes")) or (
        owner.name.endswith("path") and owner.data.exact and verb in ("open", "unlink")
    ):
        return owner.data.text, arguments
    short = verb in (
        "read",
        "write",
        "readlines",
        "writelines",
        "dump",
        "send",
        "sendall",
        "sendto",
        "end",
    )
    if not arguments or (short and owner.name not in ("file", "io", "bun")):
        return "", arguments
    return arguments[0].file or arguments[0].data.text, arguments[1:]


def _on_files(name: str) -> bool:
    module, _, verb = name.rpartition(".")
    return not module or module.rpartition(".")[2] in _FILE_MODULES or verb.endswith(("sync", "unlink"))
