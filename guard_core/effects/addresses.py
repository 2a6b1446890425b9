"""Hosts and credentials in addresses, parts of which may be unknown."""

from __future__ import annotations

from guard_core.effects.model import Data
from guard_core.text.urls import host_of

_AUTHENTICATION_ENDINGS = ("authorization", "token", "apikey", "auth", "cookie", "secret", "accesskey")
_HEADER_ENDINGS = ("key", "password", "signature", "credential", "credentials")


def authenticates(name: str) -> bool:
    """Whether a header or an option of this name carries a credential."""
    return (
        name.strip()
        .lower()
        .replace("-", "")
        .replace("_", "")
        .endswith(_AUTHENTICATION_ENDINGS + _HEADER_ENDINGS)
    )


def split_address(url: Data) -> tuple[str, Data, Data]:
    """The host, the address without its user and password, and those."""
    scheme, mark, rest = url.text.partition("://")
    if not mark:
        scheme, rest = "", url.text
    authority = rest.partition("/")[0].partition("?")[0].partition("#")[0]
    login, at, place = authority.rpartition("@")
    # Unknown output in a port or a user name could hold the `@` or `/` that changes the host.
    hidden = "$(" in place or "$(... " in login or "$" in scheme
    host = "" if hidden else host_of(url.text)
    if not (at and mark and host):
        return host, url, Data()
    address = url.with_text(scheme + mark + rest[len(login) + 1 :])
    credentials = url.with_text(login)
    if "$" not in address.text:
        address = Data(address.text)
    elif "$(" not in address.text:
        address.variables = [name for name in url.variables if name in address.text]
    return host, address, credentials


def named_host(name: str) -> str:
    """The host in `[user@]host[:rest]`, or the domain under which a partly unknown name lies."""
    if "://" in name:
        return split_address(Data(name))[0]
    if name.count(":") > 1 and "[" not in name and host_of(f"[{name}]"):
        return host_of(f"[{name}]")
    place = name.partition(":")[0] if "[" not in name else name
    place = place.rpartition("@")[2]
    if "$" not in place:
        return host_of(place)
    domain = host_of(place.rpartition("$")[2].rpartition(")")[2].partition(".")[2])
    return domain if "." in domain and not domain[-1].isdigit() and "localhost" not in domain else ""


def is_remote(name: str) -> bool:
    """Whether a copy's source or target is `host:path` or a URL."""
    place, colon, _ = name.partition(":")
    return bool(colon) and len(place) > 1 and "/" not in place and place != "file"
