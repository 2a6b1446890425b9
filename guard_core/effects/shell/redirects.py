"""Where a command's input comes from, and where its output goes."""

from __future__ import annotations

from guard_core.effects.model import Data
from guard_core.effects.programs import SHELLS
from guard_core.effects.scope import answer_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.model import Send
    from guard_core.effects.shell.syntax import Redirect
    from guard_core.effects.shell.words import Expander

_SOCKETS = ("/dev/tcp/", "/dev/udp/")


class Streams:
    __slots__ = ("_connections", "_files", "_kept", "_scope", "stdin")

    def __init__(self, expander: Expander, redirects: list[Redirect], stdin: Data | None) -> None:
        self._scope = expander.scope
        self.stdin = stdin
        self._files: list[tuple[str, bool, bool]] = []  # name, replaces, gets the output
        self._connections: list[Send] = []
        self._kept = True  # the output still reaches the caller
        for redirect in redirects:
            self._open(redirect, expander.value(redirect.target))

    def _open(self, redirect: Redirect, target: Data) -> None:
        scope, operator, name = self._scope, redirect.operator, target.text
        descriptor = redirect.descriptor or ("0" if operator[0] == "<" else "1")
        duplicates = operator in (">&", "<&") and (name.isdigit() or name == "-" or name.startswith("$"))
        if operator.startswith("<<"):
            self.stdin = target.with_text(name + "\n") if operator == "<<<" else target
        elif name.startswith(_SOCKETS):
            from guard_core.effects.addresses import named_host

            place = name[len(_SOCKETS[0]) :].rpartition("/")[0]
            scope.sockets[descriptor] = scope.send("socket", named_host(place), target.with_text(place))
            self._connect(descriptor, scope.sockets[descriptor])
        elif duplicates:
            socket = scope.sockets.get(name)
            if socket is not None and (self._connections or name not in "012"):
                self._connect(descriptor, socket)
        elif operator[0] == "<":
            self.stdin = scope.read(target)
            if operator == "<>":
                self._files.append((name, False, descriptor == "1"))
        else:
            self._files.append((name, not operator.endswith(">>"), descriptor == "1"))
            self._kept &= descriptor != "1" or name in ("/dev/stdout", "/dev/stderr")

    def _connect(self, descriptor: str, socket: Send) -> None:
        self._connections.append(socket)
        if descriptor == "0":
            self.stdin = answer_from(socket.address.text)

    def deliver(self, output: Data, commands: list[list[str]]) -> Data:
        """Hand out what the commands printed, and give what is left for the caller."""
        scope = self._scope
        for name, replaces, gets_output in self._files:
            # Errors, and whatever later goes to a descriptor that `exec` opened, cannot be foreseen.
            foreseen = gets_output and commands[:1] != [["exec"]]
            scope.write(name, output if foreseen else Data().transformed(), replaces=replaces)
        for socket in self._connections:
            socket.body.add(scope.handle(output))
            socket.uploads |= bool(output.text or output.files or output.commands)
        if self._connections and self.stdin is not None and self.stdin.fetched:
            scope.spend(len(commands))
            if any(words[0] in SHELLS or words[0].startswith("$") for words in commands):
                scope.effects.remote_shells.append(self._connections[0].host)
        return output if self._kept else Data()
