"""The kinds of sink. Each is a permanent rule id, with its harm and its remedy."""

from __future__ import annotations

from typing import NamedTuple


class Category(NamedTuple):
    rule: str
    severity: str
    title: str
    fix: str


CATEGORIES = {
    "code": Category(
        "code.eval",
        "critical",
        "A model's answer is run as code",
        "Have the model choose among fixed operations and parse its answer as data. If it must write code, "
        "run that in a sandbox with no secrets and no network.",
    ),
    "shell": Category(
        "code.shell",
        "critical",
        "A model's answer is run as a command",
        "Run a fixed program with an argument list and no shell, or look the answer up in a table of "
        "allowed commands.",
    ),
    "query": Category(
        "code.query",
        "high",
        "A model's answer is run as a database query",
        "Keep the query fixed and pass the answer as a parameter. If the model must write queries, connect "
        "with a read-only role that sees only what this user may see.",
    ),
    "url": Category(
        "code.url",
        "high",
        "A model's answer chooses the address of a request",
        "Parse the URL and compare its host with an allow-list, or fix the host and encode the answer as a "
        "query value.",
    ),
    "path": Category(
        "code.path",
        "high",
        "A model's answer chooses a file",
        "Resolve the path and check that it lies inside one folder, or keep only its base name.",
    ),
    "html": Category(
        "code.html",
        "high",
        "A model's answer is written into a page as HTML",
        "Insert it as text, escape it, or clean it with an HTML sanitizer.",
    ),
}
