"""What an expression in an inline program stands for."""

from __future__ import annotations

from guard_core.effects.model import UNKNOWN, Data, joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.model import Send


class Value:
    __slots__ = ("credentials", "data", "file", "items", "key", "name", "send")

    def __init__(self, data: Data, name: str = "") -> None:
        self.data = data
        self.name = name  # the dotted name that it was reached by, in lower case
        self.key = ""  # under which it stands in a call or a mapping
        self.items: list[Value] = []  # of a list or a mapping
        self.credentials = Data()  # items under keys such as `Authorization`, kept out of `data`
        self.file = ""  # the file that it has open
        self.send: Send | None = None  # the connection that it has open

    def copy(self) -> Value:
        other = Value(self.data, self.name)
        other.items, other.credentials, other.file, other.send = (
            self.items,
            self.credentials,
            self.file,
            self.send,
        )
        return other

    def whole(self) -> Data:
        return joined([self.data, self.credentials], "")


def unknown(*sources: Value, name: str = "") -> Value:
    """The result of something that we do not follow."""
    data = Data()
    value = Value(data, name)
    for source in sources:
        data.add(source.data if source.data.text != UNKNOWN else source.data.with_text(""), " ")
        value.credentials.add(source.credentials)
        value.send = value.send or source.send
    value.data = data.transformed()
    value.data.text = value.data.text or UNKNOWN
    return value


def keyed(values: list[Value], keys: str) -> Value | None:
    """The first value under one of these keys, here or one level down."""
    wanted = keys.split()
    candidates = values + [item for value in values[:8] for item in value.items[:64]]
    return next((value for value in candidates if value.key in wanted), None)
