"""One run of a program, and its command line."""

from __future__ import annotations

from guard_core.effects.model import Data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.scope import Scope


class Call:
    __slots__ = ("arguments", "name", "scope", "stdin", "words")

    def __init__(self, scope: Scope, name: str, arguments: list[Data], stdin: Data | None) -> None:
        self.scope = scope
        self.name = name
        self.arguments = arguments
        self.stdin = stdin
        self.words = [name] + [argument.text for argument in arguments]

    def options(self, valued: str = "", *, stop: bool = False) -> Options:
        return Options(self.arguments, valued, stop=stop)

    def input(self) -> Data:
        """A copy of the standard input."""
        return Data() if self.stdin is None else self.stdin.with_text(self.stdin.text)

    def read(self, name: Data) -> Data:
        return self.input() if name.text in ("-", "/dev/stdin", "/dev/fd/0") else self.scope.read(name)

    def read_all(self, names: list[Data]) -> Data:
        """The content of the files or, without any, the standard input."""
        content = Data() if names else self.input()
        for name in names:
            content.add(self.read(name), "")
        return content

    def output(self, *sources: Data) -> Data:
        """Output that cannot be foreseen, made from these values."""
        output = Data()
        for source in sources:
            output.add(source)
        output.commands.append(self.words)
        return output.transformed()


class Options:
    """A command line as `getopt` reads it.

    `valued` lists, with spaces between, the options that take a value. With `stop`, the first operand ends
    the options, as it does for a launcher.
    """

    __slots__ = ("given", "operands")

    def __init__(self, arguments: list[Data], valued: str, *, stop: bool = False) -> None:
        self.given: list[tuple[str, Data]] = []
        self.operands: list[Data] = []
        takes_value = frozenset(valued.split())
        waiting = arguments[::-1]
        while waiting:
            argument = waiting.pop()
            text = argument.text
            if text == "--":
                break
            if not text.startswith("-") or text == "-":
                self.operands.append(argument)
                if stop:
                    break
            elif text.startswith("--") or (text[2:3].isalpha() and text.partition("=")[0] in takes_value):
                name, equals, value = text.partition("=")
                separate = not equals and name in takes_value and waiting
                self.given.append((name, waiting.pop() if separate else argument.with_text(value)))
            else:
                self._cluster(argument, takes_value, waiting)
        self.operands += waiting[::-1]

    def _cluster(self, argument: Data, takes_value: frozenset[str], waiting: list[Data]) -> None:
        text = argument.text
        for at, letter in enumerate(text[1:64], 2):
            if "-" + letter in takes_value:
                separate = at == len(text) and waiting
                self.given.append(
                    ("-" + letter, waiting.pop() if separate else argument.with_text(text[at:]))
                )
                return
            self.given.append(("-" + letter, Data()))

    def has(self, names: str) -> bool:
        return bool(self.values(names))

    def values(self, names: str) -> list[Data]:
        wanted = names.split()
        return [value for name, value in self.given if name in wanted]

    def text(self, names: str) -> str:
        """The last value given to any of these options."""
        values = self.values(names)
        return values[-1].text if values else ""

    @property
    def texts(self) -> list[str]:
        return [operand.text for operand in self.operands]
