"""Files that a copy of a whole folder leaves out."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context

_LONGEST_PATTERN = 255
_PUBLISHERS = ("npm", "pnpm", "yarn", "bun", "cargo", "poetry", "uv", "hatch", "flit", "pdm")
_COPIERS = ("rsync", "tar", "zip", "7z", "7za", "ditto", "gcloud", "rclone", "az", "azcopy", "s3cmd")
_WHEN_RECURSIVE = ("cp", "scp", "aws", "gsutil")


def is_left_out(path: str, context: Context) -> bool:
    """Every command that copies must leave it out, or one harmless command would cover for another."""
    folder, name = os.path.split(path)
    copies = [words for words in context.effects.commands if words and _copies_folders(words)]
    return bool(copies) and all(_excludes(list(_patterns(words, folder, context)), name) for words in copies)


def _copies_folders(words: list[str]) -> bool:
    if words[0] in _WHEN_RECURSIVE:
        letters = "".join([word for word in words if word.startswith("-")]).lower()
        return "r" in letters or "a" in letters or "sync" in words or "rsync" in words
    return words[0] in _COPIERS or (words[0] in _PUBLISHERS and "publish" in words)


def _excludes(patterns: list[str], name: str) -> bool:
    """As in an ignore file, a pattern after `!` takes the name back in."""
    fitting = [pattern for pattern in patterns if fnmatchcase(name, _bare(pattern))]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _bare(pattern: str) -> str:
    return pattern.lstrip("!").removeprefix("./").removeprefix("**/").lstrip("/")[:_LONGEST_PATTERN]


def _patterns(words: list[str], folder: str, context: Context) -> Iterator[str]:
    def lines(path: str) -> list[str]:
        return (context.files.read(os.path.join(context.event.cwd, path)) or "").split()

    if words[0] in _PUBLISHERS:
        yield from lines(f"{folder}/.npmignore") or lines(f"{folder}/.gitignore")
    if words[0] == "gcloud" and "deploy" in words:
        yield from lines(f"{folder}/.gcloudignore") or lines(f"{folder}/.gitignore")
    if words[0] == "zip" and "-x" in words:
        yield from words[words.index("-x") + 1 :]
    for word, following in zip(words, [*words[1:], ""]):
        option, equals, value = word.partition("=")
        value = value if equals else following
        if option == "--exclude":
            yield value
        elif option == "--include":
            yield "!" + value
        elif option == "--exclude-from" or (option == "--filter" and value.startswith(":- ")):
            yield from lines(value.removeprefix(":- "))
