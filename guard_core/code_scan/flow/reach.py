"""Finds the files from which a model can be reached. The others are followed only when they are called."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from guard_core.code_scan import ir
from guard_core.code_scan.flow.imports import ImportIndex, external_name
from guard_core.code_scan.flow.names import Names
from guard_core.code_scan.rules import RuleSet


def near_models(index: ImportIndex, names: Names, rules: dict[str, RuleSet]) -> set[ir.Module]:
    users: dict[ir.Module, list[ir.Module]] = {module: [] for module in index.locations}
    for module in index.locations:
        for imported in _imported_modules(index, module):
            users[imported].append(module)
        # A base class calls its overrides without importing them.
        bases = (base for cls in module.classes for base in names.lineage(cls))
        users[module] += (base.module for base in bases if isinstance(base, ir.Class))
    near = _with_users(
        users, (module for module in users if _defines_model(names, rules[module.language], module))
    )
    for language, rule_set in rules.items():
        importers: dict[str, list[ir.Module]] = {}
        modules = [module for module in users if module.language == language]
        for module in modules:
            for node in module.imports:
                if not index.resolve(module, node.module):
                    importers.setdefault(external_name(module, node), []).append(module)
        spelled = {module: _spelled_names(module) for module in modules}
        for start, words in rule_set.model_words.items():
            related = [name for name in importers if name.startswith(start) or start.startswith(name)]
            if related:
                # Importing a large framework for its other parts does not bring a model along.
                mentioning = (
                    m for m, text in spelled.items() if text is None or any(w in text for w in words)
                )
                importing = (module for name in related for module in importers[name])
                near |= _with_users(users, importing) & _with_users(users, mentioning)
    return near


def _with_users(users: dict[ir.Module, list[ir.Module]], modules: Iterable[ir.Module]) -> set[ir.Module]:
    found = set(modules)
    pending = list(found)
    while pending:
        fresh = set(users[pending.pop()]) - found
        found |= fresh
        pending += fresh
    return found


def _spelled_names(module: ir.Module) -> str | None:
    """The members that a file takes from anything, or None where they need not be written out."""
    if module.language != ir.PYTHON or module.star_imports:
        return None
    return " ".join((*module.attributes, *(f"{node.module} {node.member}" for node in module.imports)))


def _imported_modules(index: ImportIndex, module: ir.Module) -> Iterator[ir.Module]:
    for node in module.imports:
        location = index.resolve(module, node.module)
        member = index.child(location, node.member) if location and node.member else None
        yield from (index.modules[found] for found in (location, member) if found and found in index.modules)


def _defines_model(names: Names, rules: RuleSet, module: ir.Module) -> bool:
    """A rule may also name a function or a method of the scanned code."""
    for function in module.functions:
        for name in names.qualified(function.owner or function):
            if "model" in rules.find(f"{name}.{function.name}" if function.owner else name):
                return True
    return False
