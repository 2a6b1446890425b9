"""Resolves global names, declared types and the members of modules, classes and objects."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from guard_core.code_scan import ir
from guard_core.code_scan.flow.imports import ImportIndex, Location, external_name
from guard_core.code_scan.flow.values import EMPTY, MAX_TYPES, Agent, Instance, Method, Value, join

if TYPE_CHECKING:
    from guard_core.code_scan.flow.engine import Engine

MAX_NAME_PARTS = 10
_PLAIN = frozenset({"str", "bytes", "int", "float", "bool", "list", "dict", "set", "tuple", "String"})
_ENUMS = frozenset({"enum.Enum", "enum.StrEnum", "enum.IntEnum"})
_STANDARD_NAMES = _ENUMS | {"enum", "sys", "sys.executable"}
# On a scanned class these rules stand in for the method's body, as when a framework itself is scanned.
_OVERRIDING_KINDS = frozenset({"source", "model", "sink", "sanitizer"})


class Names:
    def __init__(self, engine: Engine, index: ImportIndex) -> None:
        self._engine = engine
        self._index = index
        self._globals: dict[tuple[ir.Module, str], Value] = {}
        self._built_ins: dict[tuple[str, str], Value] = {}
        self._members: dict[tuple[Hashable, str], Value] = {}
        self._declared: dict[tuple[ir.Expr, ...], tuple[Hashable, ...]] = {}
        self._lineages: dict[ir.Class, list[ir.Class | str]] = {}
        self._subclasses: dict[ir.Class, list[ir.Class]] = {}
        self._qualified: dict[ir.Class | ir.Function, list[str]] = {}

    def link_classes(self) -> None:
        for module in self._index.locations:
            for cls in module.classes:
                for base in self.lineage(cls)[1:]:
                    if isinstance(base, ir.Class):
                        self._subclasses.setdefault(base, []).append(cls)
        self._members.clear()
        self._declared.clear()

    def external(self, language: str, name: str) -> Value:
        known = name in _STANDARD_NAMES or name in self._engine.rules[language].packages
        return Value(types=(name,)) if known else EMPTY

    def lookup(self, module: ir.Module, name: str) -> Value:
        """A global name, or else a built-in one."""
        value = self._global(module, name)
        if value is None:
            value = self._built_ins.get((module.language, name))
        if value is None:
            value = self._built_ins[module.language, name] = self.external(module.language, name)
        return value

    def _global(self, module: ir.Module, name: str) -> Value | None:
        key = (module, name)
        if key in self._globals:
            return self._globals[key]
        if name in module.definitions:
            definition = module.definitions[name]
            value = Value(types=(self._ruled(module.language, self.qualified(definition)) or definition,))
        elif name in module.aliases or name in module.main.locals:
            self._globals[key] = EMPTY  # Ends a cycle of imports.
            unfinished = self._engine.unfinished
            value = self._variable(module, name)
            if self._engine.unfinished != unfinished:
                del self._globals[key]
                return value
        else:
            return self._starred(module, name) if module.star_imports else None
        self._globals[key] = value
        return value

    def _variable(self, module: ir.Module, name: str) -> Value:
        if name in module.aliases:
            return self.static(module, module.aliases[name])
        engine = self._engine
        engine.summary(module.main)
        frame = engine.frames.get(module.main)
        setters = (engine.summary(setter).shared.get(name, EMPTY) for setter in module.setters.get(name, ()))
        return join(frame.state.variables.get(name, EMPTY) if frame else EMPTY, *setters)

    def _starred(self, module: ir.Module, name: str) -> Value | None:
        pending, seen = [module], {module}
        while pending:
            current = pending.pop()
            if name in current.definitions or name in current.aliases or name in current.main.locals:
                return self._global(current, name)
            for imported in current.star_imports:
                location = self._index.resolve(current, imported)
                other = self._index.modules.get(location) if location else None
                dotted = f"{imported.replace('/', '.')}.{name}"
                if other and other not in seen:
                    seen.add(other)
                    pending.append(other)
                elif not location and self._engine.rules[module.language].find(dotted):
                    return Value(types=(dotted,))
        return None

    def imported(self, importer: ir.Module, node: ir.Imported) -> Value:
        location = self._index.resolve(importer, node.module)
        if location:
            return self._export(location, node.member, importer) if node.member else Value(types=(location,))
        return self.external(importer.language, external_name(importer, node))

    def _export(self, location: Location, name: str, importer: ir.Module | None = None) -> Value:
        module = self._index.modules.get(location)
        value = self._global(module, name) if module and module is not importer else None
        if value is not None:
            return value
        if location.language == ir.JAVASCRIPT:
            default = self._global(module, "default") if module else None
            return default.read(name) if default else EMPTY
        child = self._index.child(location, name)
        return Value(types=(child,)) if child else EMPTY

    def static(self, module: ir.Module, node: ir.Expr) -> Value:
        """The value of a name as it stands in an import, a base class or an annotation."""
        if isinstance(node, ir.Name):
            return self.lookup(module, node.name)
        if isinstance(node, ir.Imported):
            return self.imported(module, node)
        if isinstance(node, ir.Attr):
            return self.member(self.static(module, node.base), node.name)
        return EMPTY

    def declared(self, module: ir.Module, types: tuple[ir.Expr, ...]) -> tuple[Hashable, ...]:
        known = self._declared.get(types)
        if known is not None:
            return known
        unfinished = self._engine.unfinished
        kinds = [kind for node in types for kind in self.static(module, node).types]
        # Text and containers have no methods that a rule could be about.
        known = tuple(
            [Instance(k, exact=False) if isinstance(k, ir.Class) else k for k in kinds if k not in _PLAIN]
        )
        if self._engine.unfinished == unfinished:
            self._declared[types] = known
        return known

    def is_textless(self, module: ir.Module, types: tuple[ir.Expr, ...]) -> bool:
        """Whether a value of these declared types is a number or one of a fixed set."""
        return bool(types) and all(ir.is_textless_type(node) or self._is_enum(module, node) for node in types)

    def _is_enum(self, module: ir.Module, node: ir.Expr) -> bool:
        kinds = self.static(module, node).types
        return any(isinstance(kind, ir.Class) and self.is_enum(kind) for kind in kinds)

    def is_enum(self, cls: ir.Class) -> bool:
        return not _ENUMS.isdisjoint(self.lineage(cls))

    def lineage(self, cls: ir.Class) -> list[ir.Class | str]:
        """The class, then its bases. Those outside the scanned code are dotted names."""
        if cls not in self._lineages:
            self._lineages[cls] = [cls]  # Ends a cycle of bases.
            line: list[ir.Class | str] = []
            for base in (kind for node in cls.bases for kind in self.static(cls.module, node).types):
                if isinstance(base, (ir.Class, str)):
                    line += self.lineage(base) if isinstance(base, ir.Class) else [base]
            # A base that several others share comes after all of them.
            self._lineages[cls] = [cls, *reversed(dict.fromkeys(reversed(line)))]
        return self._lineages[cls]

    def qualified(self, item: ir.Class | ir.Function) -> list[str]:
        if item not in self._qualified:
            rules = self._engine.rules[item.module.language]
            names = (f"{prefix}.{item.name}" for prefix in self._index.dotted_names(item.module))
            self._qualified[item] = [name for name in names if name in rules.packages]
        return self._qualified[item]

    def _ruled(self, language: str, names: list[str]) -> str | None:
        rules = self._engine.rules[language]
        return next((name for name in names if not _OVERRIDING_KINDS.isdisjoint(rules.find(name))), None)

    def member(self, value: Value, name: str) -> Value:
        """What the types of `value` say about its attribute `name`."""
        found = EMPTY
        for kind in value.types:
            if isinstance(kind, str):
                item = Value(types=(_extended(kind, name),))
            elif isinstance(kind, Location):
                item = self._export(kind, name)
            elif isinstance(kind, Instance):
                item = self._class_member(kind, name)
            elif isinstance(kind, ir.Class):
                item = self._class_member(Instance(kind, exact=True), name)
            elif isinstance(kind, Agent):
                item = Value(types=(kind,))
            else:
                continue
            found = item if found is EMPTY else join(found, item)
        return found

    def inherited(self, cls: ir.Class) -> Value:
        """What `super` stands for in a method of `cls`."""
        bases = (kind for node in cls.bases for kind in self.static(cls.module, node).types)
        return Value(
            types=tuple(Instance(kind, True) if isinstance(kind, ir.Class) else kind for kind in bases)
        )

    def _class_member(self, instance: Instance, name: str) -> Value:
        key = (instance, name)
        if key in self._members:
            return self._members[key]
        self._members[key] = EMPTY  # Ends a cycle of fields that are set from each other.
        unfinished = self._engine.unfinished
        value = self._members[key] = self._find_member(instance, name)
        if self._engine.unfinished != unfinished:
            del self._members[key]
        return value

    def _find_member(self, instance: Instance, name: str) -> Value:
        lineage = self.lineage(instance.cls)
        classes = [cls for cls in lineage if isinstance(cls, ir.Class)]
        language = instance.cls.module.language
        prefixes = [prefix for cls in classes for prefix in self.qualified(cls)]
        if prefixes and (
            ruled := self._ruled(language, self._engine.rules[language].members(prefixes, name))
        ):
            return Value(types=(ruled,))
        subclasses = [] if instance.exact else self._subclasses.get(instance.cls, [])
        methods = [Method(cls.methods[name], False) for cls in classes if name in cls.methods][:1]
        methods += [Method(cls.methods[name], True) for cls in subclasses if name in cls.methods]
        if methods and not methods[0].guessed:
            return Value(types=tuple(methods[:MAX_TYPES]))
        holders = [cls for cls in classes if name in cls.fields or name in cls.setters]
        outside = () if holders else tuple(f"{base}.{name}" for base in lineage if isinstance(base, str))
        fields = (self._field(cls, name) for cls in holders)
        return join(
            Value(types=(*methods[:MAX_TYPES], *outside)), *fields, self._collected(instance.cls, name)
        )

    def _field(self, cls: ir.Class, name: str) -> Value:
        values = []
        if name in cls.fields:
            field = cls.fields[name]
            values.append(Value(types=self.declared(cls.module, field.types)))
            values.append(self._engine.evaluate(cls.module.main, field.default or ir.NOTHING))
        for setter in cls.setters.get(name, ()):
            values.append(
                self._engine.summary(setter).writes.get(setter.receiver, EMPTY).fields.get(name, EMPTY)
            )
        # What a parameter brought is known only to the caller; what a source brought stays with the field.
        return join(*values).changed(lambda taint: None if isinstance(taint.origin, str) else taint)

    def _collected(self, cls: ir.Class, name: str) -> Value:
        """A list that a framework fills with the results of decorated methods."""
        rules = self._engine.rules[cls.module.language]
        results = []
        for method in cls.methods.values() if name in rules.collections else ():
            for kind in (kind for node in method.decorators for kind in self.static(cls.module, node).types):
                rule = rules.find(kind).get("collection") if isinstance(kind, str) else None
                if rule and rule.field == name:
                    results.append(self._engine.summary(method).returns.untainted())
        return join(*results)


def _extended(name: str, member: str) -> str:
    """Add a part to a dotted name. A long chain of calls keeps its start and its end."""
    if name.count(".") < MAX_NAME_PARTS - 1:
        return f"{name}.{member}"
    parts = name.split(".")
    del parts[MAX_NAME_PARTS // 2]
    return ".".join((*parts, member))
