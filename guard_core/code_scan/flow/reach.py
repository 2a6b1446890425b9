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
    defining = (module for module in users if _defines_model(names, rules[module.language], module))
    near = _with_users(users, defining, set())
    for language, rule_set in rules.items():
        importers: dict[str, list[ir.Module]] = {}
        modules = [module for module in users if module.language == language]
        for module in modules:
            for node in module.imports:
                if not index.resolve(module, node.module):
                    importers.setdefault(external_name(module, node), []).append(module)
        spelled = {module: _spelled_names(index, module) for module in modules}
        for start, words in rule_set.model_words.items():
            related = (name for name in importers if name.startswith(start) or start.startswith(name))
            importing = _with_users(users, (module for name in related for module in importers[name]), near)
            if importing:
                # Importing a large framework for its other parts does not bring a model along.
                mentioning = (m for m in modules if m not in near and _mentions(spelled[m], words))
                near |= importing & _with_users(users, mentioning, near)
    return near


def _with_users(
    users: dict[ir.Module, list[ir.Module]], modules: Iterable[ir.Module], known: set[ir.Module]
) -> set[ir.Module]:
    """`modules` and whatever uses them, but for those that are `known`, whose users are known too."""
    found = set(modules) - known
    pending = list(found)
    while pending:
        fresh = set(users[pending.pop()]) - found - known
        found |= fresh
        pending += fresh
    return found


def _mentions(text: str | None, words: set[str]) -> bool:
    return text is None or any(map(text.__contains__, words))


def _spelled_names(index: ImportIndex, module: ir.Module) -> str | None:
    """The members that a file takes from anything, or None where they need not be written out."""
    if not all(index.resolve(module, name) for name in module.star_imports):
        return None
    imports = (*module.imports, *(node for node in module.aliases.values() if isinstance(node, ir.Imported)))
    return " ".join((*module.attributes, *(f"{node.module} {node.member}" for node in imports)))


def _imported_modules(index: ImportIndex, module: ir.Module) -> Iterator[ir.Module]:
    for node in module.imports:
        location = index.resolve(module, node.module)
        member = index.child(location, node.member) if location and node.member else None
        yield from (index.modules[found] for found in (location, member) if found and found in index.modules)


def _defines_model(names: Names, rules: RuleSet, module: ir.Module) -> bool:
    """A rule may also name a function or a method of the scanned code."""
    for function in module.functions:
        owners = names.qualified(function.owner or function)
        for name in rules.members(owners, function.name) if function.owner else owners:
            if "model" in rules.find(name):
                return True
    return False
