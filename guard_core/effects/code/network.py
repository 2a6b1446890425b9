"""Functions that make requests and open sockets."""

from __future__ import annotations

from guard_core.effects.addresses import authenticates, named_host
from guard_core.effects.code.values import Value, keyed, unknown
from guard_core.effects.model import Data, joined
from guard_core.effects.scope import answer_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.code.library import Library
    from guard_core.effects.model import Send

_WEB_CLIENTS = ("requests", "httpx", "http", "axios")


def request(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    verb = name.rpartition(".")[2]
    ongoing = owner.send if owner.send and not owner.send.uploads and verb == "request" else None
    ongoing = (
        arguments[0].send if arguments and arguments[0].send and verb in ("urlopen", "request") else ongoing
    )
    if ongoing is not None:
        transmit(library, ongoing, [value for value in arguments if value.send is not ongoing])
        return _answer(ongoing)
    url = keyed(arguments, "url") or next(
        (value for value in arguments[:2] if value.data.text.startswith(("http://", "https://"))), None
    )
    host = keyed(arguments, "hostname host")
    if url is None and host is not None and "http" in name:
        url = Value(joined([Data("https://"), host.data], ""))
    if url is None and arguments and (verb in ("urlopen", "fetch") or name.startswith(_WEB_CLIENTS)):
        url = arguments[0] if not arguments[0].data.exact else None
    if url is None:
        return None
    send = library.scope.request(url.data)
    rest = [value for value in arguments if value is not url]
    if verb in ("urlretrieve", "getstore") and rest:
        library.scope.write(rest.pop(0).data.text, answer_from(send.address.text), replaces=True)
    transmit(library, send, rest)
    send.uploads = (
        verb.startswith(("post", "put", "patch", "delete", "send"))
        or bool(keyed(rest, "data json body files"))
        or (
            verb in ("urlopen", "request")
            and any(not value.key and not value.data.exact and not value.items for value in rest)
        )
    )
    return _answer(send)


def connect(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value:
    place = keyed(arguments, "host peeraddr peerhost") or next(
        (
            value
            for value in (arguments[0].items if arguments else []) + arguments
            if not value.data.text.isdigit()
        ),
        None,
    )
    if (
        place is None
        or "sql" in name
        or (name.endswith("connect") and not (arguments[0].items or arguments[1:]))
    ):
        return unknown(owner, *arguments, name=name)
    if library.language == "perl" and name == "connect" and library.socket is not None:
        return _answer(library.socket)
    web = "http" in name
    send = library.scope.send("http" if web else "socket", named_host(place.data.text), place.data)
    library.socket = library.socket if web else send
    if owner.name.endswith("socket") and name.endswith(".connect"):
        owner.send = send
        owner.data = _answer(send).data
    return _answer(send)


def look_up(library: Library, name: str, owner: Value, arguments: list[Value]) -> Value | None:
    if arguments and (not name.endswith("lookup") or "dns" in name):
        library.scope.send("dns", named_host(arguments[0].data.text), arguments[0].data)
    return None


def transmit(library: Library, send: Send, values: list[Value]) -> None:
    for before, value in zip([None, *values], values):
        named = value.key or (before.data.text[:40] if before else "")
        (send.credentials if authenticates(named) else send.body).add(library.scope.handle(value.data))
        send.credentials.add(value.credentials)
        send.uploads |= (
            value.key not in ("headers", "timeout", "auth", "params", "verify") and not value.items
        )


def _answer(send: Send) -> Value:
    answer = unknown(Value(answer_from(send.address.text)))
    answer.send = send
    return answer
