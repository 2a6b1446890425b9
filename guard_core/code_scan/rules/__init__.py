"""Loads the rule files and finds the rules for a dotted name."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from guard_core.code_scan.rules.schema import first_error
from guard_core.errors import InputError
from guard_core.text.charset import decode_bytes

FOLDER = Path(__file__).parent
BUILT_IN = ("python.json", "javascript.json")
MAX_EXPANSIONS = 2000
_CHOICE = re.compile(r"\{([^{}]*)\}")
# What a rule of each kind needs beyond its id, kind and patterns.
_NEEDS = {"sink": ("category", "arguments"), "link": ("arguments",), "collection": ("field",)}


@dataclass(frozen=True, eq=False)
class Rule:
    """The fields are described in schema.json."""

    id: str
    kind: str
    match: Sequence[str]
    note: str = ""
    category: str = ""
    categories: Sequence[str] = ()
    arguments: Sequence[int | str] = ()
    parameters: Sequence[str] = ()
    when: str = ""
    requires: str = ""
    unless: str = ""
    field: str = ""
    in_place: bool = False
    library: bool = False
    nodes: bool = False


class RuleSet:
    """The rules of one language. Where two of a kind match a name, the earlier one holds."""

    def __init__(self, rules: list[Rule]) -> None:
        self._by_ending: dict[str, list[tuple[int, str, Rule]]] = {}
        self._roots: set[str] = set()
        self._leading_roots: set[str] = set()
        self._leading: dict[str, bool] = {}
        self._found: dict[str, dict[str, Rule]] = {}
        self._known: dict[str, bool] = {}
        for order, rule in enumerate(rules):
            self._roots.update(name.partition(".")[0] for name in rule.parameters)
            for pattern in (name for choice in rule.match for name in _expand(choice)):
                ending = pattern.rpartition(".")[2]
                self._by_ending.setdefault("*" if "*" in ending else ending, []).append(
                    (order, pattern, rule)
                )
                self._roots.add(pattern.partition(".")[0])
                if rule.kind in ("source", "model", "sink", "handler"):
                    self._leading_roots.add(pattern.partition(".")[0].partition("*")[0])
        self._wild_roots = [root.partition("*")[0] for root in self._roots if "*" in root]

    def find(self, name: str) -> dict[str, Rule]:
        """The rules that match `name`, by kind."""
        found = self._found.get(name)
        if found is None:
            candidates = self._by_ending.get(name.rpartition(".")[2], []) + self._by_ending.get("*", [])
            hits = [(order, rule) for order, pattern, rule in candidates if _matches(pattern, name)]
            hits.sort(key=lambda hit: -hit[0])
            found = self._found[name] = {rule.kind: rule for _, rule in hits}
        return found

    def knows(self, name: str) -> bool:
        """Whether any rule is about the package that `name` is in."""
        root = name.partition(".")[0]
        if root not in self._known:
            self._known[root] = root in self._roots or root.startswith(tuple(self._wild_roots))
        return self._known[root]

    def leads(self, name: str) -> bool:
        """Whether a value of this type may have a source, a model or a sink among its members."""
        if name not in self._leading:
            is_text = "passthrough" in self.find(name) and not name.startswith("pathlib.")
            self._leading[name] = name.startswith(tuple(self._leading_roots)) and not is_text
        return self._leading[name]


def _matches(pattern: str, name: str) -> bool:
    first, *rest = pattern.split("*")
    if not rest:
        return name == pattern
    if not name.startswith(first):
        return False
    position = len(first)
    for piece in rest[:-1]:
        position = name.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return name[position:].endswith(rest[-1])


def _expand(pattern: str) -> list[str]:
    """Spell out `a.{b,c}` as `a.b` and `a.c`."""
    pending, done = [pattern], []
    while pending:
        text = pending.pop()
        choice = _CHOICE.search(text)
        if choice:
            pending += (text[: choice.start()] + word + text[choice.end() :] for word in choice[1].split(","))
        elif "{" in text or "}" in text:
            raise ValueError(f"the braces of {pattern!r} do not pair up")
        else:
            done.append(text)
        if len(pending) + len(done) > MAX_EXPANSIONS:
            raise ValueError(f"{pattern!r} spells more than {MAX_EXPANSIONS} names")
    return done


def load_rules(extra: Sequence[Path] = ()) -> dict[str, RuleSet]:
    """The rules of each language: those in `extra`, then the built-in ones."""
    schema = json.loads((FOLDER / "schema.json").read_text(encoding="utf-8"))
    rules: dict[str, dict[str, Rule]] = {
        language: {} for language in schema["properties"]["language"]["enum"]
    }
    for path in (*extra, *(FOLDER / name for name in BUILT_IN)):
        document = read_json(path, "rule file")
        problem = first_error(document, schema, skip="rules")
        if problem:
            raise InputError(f"rule file {path}: {problem}")
        known = rules[document["language"]]
        for number, entry in enumerate(document["rules"], 1):
            problem = first_error(entry, schema["properties"]["rules"]["items"]) or _misuse(entry)
            if problem:
                name = entry.get("id") if isinstance(entry, dict) else None
                raise InputError(f"rule file {path}: rule {name or number!r}: {problem}")
            known.setdefault(entry["id"], Rule(**entry))
    return {language: RuleSet(list(known.values())) for language, known in rules.items()}


def _misuse(entry: dict[str, Any]) -> str:
    for name in _NEEDS.get(entry["kind"], ()):
        if name not in entry:
            return f"a {entry['kind']} needs {name!r}"
    try:
        for pattern in entry["match"]:
            _expand(pattern)
    except ValueError as error:
        return str(error)
    return ""


def read_json(path: Path, what: str) -> Any:
    try:
        return json.loads(decode_bytes(path.read_bytes()))
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} {path} is not valid JSON: {error}") from error
