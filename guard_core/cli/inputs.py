"""What `scan` reads: standard input, files, folders and URLs."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Sequence

from guard_core import __version__
from guard_core.errors import InputError

LARGEST_INPUT = 64 << 20
FETCH_SECONDS = 20
_SKIPPED_FOLDERS = (".git", ".hg", ".svn", "__pycache__")
_MEDIA_SIGNATURES = (
    (b"\x89PNG\r\n", "image/png"),
    (b"\xff\xd8\xff", "image/jpeg"),
    (b"GIF87a", "image/gif"),
    (b"GIF89a", "image/gif"),
    (b"II*\x00", "image/tiff"),
    (b"MM\x00*", "image/tiff"),
    (b"%PDF-", "application/pdf"),
)


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def expand(names: Sequence[str], problems: list[str]) -> Iterator[str]:
    """Each name, with a folder replaced by its files. Links to folders are not followed."""
    for name in names:
        if not os.path.isdir(name):
            yield name
            continue
        for folder, folders, files in os.walk(name, onerror=lambda error: problems.append(_cause(error))):
            folders[:] = sorted(each for each in folders if each not in _SKIPPED_FOLDERS)
            yield from filter(os.path.isfile, (os.path.join(folder, file) for file in sorted(files)))


def read(name: str) -> bytes:
    try:
        if name == "-":
            data = sys.stdin.buffer.read(LARGEST_INPUT + 1)
        elif is_url(name):
            data = _fetch(name)
        else:
            with open(name, "rb") as file:
                data = file.read(LARGEST_INPUT + 1)
    except OSError as error:
        raise InputError(_cause(error, name)) from None
    if len(data) > LARGEST_INPUT:
        raise InputError(f"{name}: not scanned, because it is larger than {LARGEST_INPUT >> 20} MB")
    return data


def media_type(data: bytes) -> str:
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "image/webp"
    return next((kind for signature, kind in _MEDIA_SIGNATURES if data.startswith(signature)), "")


def _fetch(url: str) -> bytes:
    import gzip
    import http.client
    import urllib.request

    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"airlock/{__version__}"})
        with urllib.request.urlopen(request, timeout=FETCH_SECONDS) as response:
            packed = response.headers.get("Content-Encoding") == "gzip"
            return bytes((gzip.GzipFile(fileobj=response) if packed else response).read(LARGEST_INPUT + 1))
    except (ValueError, EOFError, http.client.HTTPException) as error:
        raise OSError(str(error)) from None


def _cause(error: OSError, name: str = "") -> str:
    return f"{name or error.filename}: {error.strerror or error}"
