"""Addresses, read the way a client reads them."""

from __future__ import annotations

_HOST_MARKS = str.maketrans({"。": ".", "．": ".", "｡": ".", "\t": None, "\r": None, "\n": None})
_AUTHORITY_ENDS = str.maketrans("?#\\", "///")
_SCHEME_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+")
_URL_ENDS = frozenset(' \t\r\n\f\v\0"<>`\u00a0\u2028\u2029\u3000，、“”（）「」')
_CLOSERS = {")": "(", "]": "[", "}": "{"}
_WEB_SCHEMES = ("http", "https", "ws", "wss", "ftp")
_LOOPBACK_NAMES = frozenset(
    ("localhost", "ip6-localhost", "host.docker.internal", "host.containers.internal", "0.0.0.0", "::1", "::")
)
_LONGEST_SCHEME = 32
_LONGEST_HOST = 1024  # far past what DNS takes


def host_of(url: str) -> str:
    """The host in lower case, or "" when there is none. The scheme may be missing.

    Numeric addresses come back in their usual form, however they were spelt. Clients disagree on where
    `a\\@b` leads (browsers: a, curl: b), so that has no host.
    """
    authority = _authority(url.strip().translate(_HOST_MARKS))
    host = authority.rpartition("@")[2]
    if host.startswith("["):
        return _ipv6(host[1:].partition("]")[0].lower())
    host = unquote(host.partition(":")[0])
    if not host.isascii():
        from unicodedata import normalize

        host = normalize("NFKC", host).translate(_HOST_MARKS)
    host = host.lower().rstrip(".")
    if len(host) > _LONGEST_HOST or not host.replace(".", "").replace("-", "").replace("_", "").isalnum():
        return ""
    return _ipv4(host) or host


def is_loopback(host: str) -> bool:
    """Whether a host from `host_of` is this machine."""
    if host in _LOOPBACK_NAMES or host.endswith(".localhost"):
        return True
    return _ipv4(host).startswith("127.")


def within(host: str, domain: str) -> bool:
    """Whether `host` is `domain` or lies under it. A leading `*.` on the domain changes nothing."""
    domain = domain.lower().lstrip("*").strip(".")
    return bool(domain) and (host == domain or host.endswith("." + domain))


def find_urls(text: str) -> list[tuple[int, int]]:
    """The spans of the addresses that have a scheme, without the punctuation around them."""
    spans: list[tuple[int, int]] = []
    end = 0
    mark = text.find("://")
    while mark >= 0:
        start, floor = mark, max(end, mark - _LONGEST_SCHEME)
        while start > floor and text[start - 1] in _SCHEME_LETTERS:
            start -= 1
        while start < mark and not text[start].isalpha():
            start += 1
        end = mark + 3
        if start < mark:
            end = _url_end(text, end, quoted=text[start - 1 : start] == "'")
            if end > mark + 3:
                spans.append((start, end))
        mark = text.find("://", end)
    return spans


def unquote(text: str) -> str:
    """The text with its percent escapes decoded."""
    if "%" not in text:
        return text
    first, *pieces = text.encode("utf-8", "replace").split(b"%")
    decoded = [first]
    for piece in pieces:
        if len(piece) > 1 and not piece[:2].strip(b"0123456789abcdefABCDEF"):
            decoded += (bytes((int(piece[:2], 16),)), piece[2:])
        else:
            decoded += (b"%", piece)
    return b"".join(decoded).decode("utf-8", "replace")


def _authority(url: str) -> str:
    scheme, colon, rest = url.partition(":")
    if colon and scheme.lower() in _WEB_SCHEMES:
        url = rest.lstrip("/\\")
    elif rest.startswith("//") and scheme.replace("+", "").replace("-", "").isalnum():
        url = rest[2:]
    elif colon and scheme.lower() in ("about", "blob", "data", "file", "javascript"):
        return ""
    elif url.startswith("//"):
        url = url[2:]
    authority = url.translate(_AUTHORITY_ENDS).partition("/")[0]
    if url.startswith("\\", len(authority)) and "@" in url[len(authority) :].partition("/")[0]:
        return ""
    return authority


def _url_end(text: str, start: int, *, quoted: bool) -> int:
    depth = dict.fromkeys("([{", 0)
    end, size = start, len(text)
    while end < size:
        char = text[end]
        if char in _URL_ENDS or (quoted and char == "'"):
            break
        if char == "\\" and text[end + 1 : end + 2] in ("n", "r", "t", '"'):  # an escape in a JSON string
            break
        if char in depth:
            depth[char] += 1
        elif char in _CLOSERS:
            if not depth[_CLOSERS[char]]:
                break
            depth[_CLOSERS[char]] -= 1
        end += 1
    while end > start and text[end - 1] in ".,;:!?'*。":
        end -= 1
    return end


def _ipv4(host: str) -> str:
    """The dotted form of an address in any spelling that `inet_aton` takes (`0x7f.1`), or ""."""
    parts = host.split(".")
    if len(parts) > 4 or not all(part[:1].isdigit() and part.isascii() and part.isalnum() for part in parts):
        return ""
    try:
        *heads, last = [int(part, 16 if part[:2] == "0x" else 8 if part[0] == "0" else 10) for part in parts]
        return ".".join(map(str, bytes(heads) + last.to_bytes(4 - len(heads), "big")))
    except (ValueError, OverflowError):
        return ""


def _ipv6(host: str) -> str:
    if host == "::1":
        return host
    from ipaddress import IPv6Address

    try:
        address = IPv6Address(host.partition("%")[0])
    except ValueError:
        return ""
    return str(address.ipv4_mapped or address)
