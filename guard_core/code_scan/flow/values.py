"""What the engine knows of a value: where its text came from, what type it has, and what it holds.

Values are never changed once built, so states can share them.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Callable, NamedTuple

from guard_core.code_scan import ir

# These bounds keep the work for one expression constant, whatever the scanned code does.
MAX_TAINTS = 16
MAX_TYPES = 48
MAX_FIELDS = 48
MAX_NESTING = 4
MAX_SIZE = 100  # fields at all levels of one value, which the two bounds above would let grow to millions
MAX_FIELD_PATH = 3
MAX_CONSTANT_CHARS = 200

ANY_ITEM = "[]"
LIST = "list"
MARKUP = "markup"
# While a URL is built, text that comes after no more than this can still choose the host.
_OPEN_HOST = re.compile(r"(?:\w{1,12}://[^/?#]*|[^/?#]*)")
_URL = frozenset({"url"})


class Step(NamedTuple):
    """One line of a trace."""

    role: str
    function: ir.Function
    line: int
    note: str


class Taint(NamedTuple):
    """One way in which outside text got into a value.

    `origin` is a source, or the name of a parameter of the function being summarised. Callers
    replace a parameter (and the fields in `path`) with what they pass.
    """

    origin: Step | str
    path: tuple[str, ...] = ()
    modelled: bool = False  # The text is a model's answer to the origin.
    loose: bool = False  # It went through a function that we cannot see into.
    weakened: str = ""  # It passed a check of this kind, which an attacker can get around.
    safe_for: frozenset[str] = frozenset()  # It was escaped or validated for these kinds of sink.
    depth: int = 0
    guessed: bool = False  # It went through an override that may not be the one in use.
    steps: tuple[Step, ...] = ()

    @property
    def rank(self) -> tuple[bool, int, int]:
        """Of two taints that say the same, the lower rank is the better witness."""
        return self.guessed, self.depth, len(self.steps)

    def then(self, inner: Taint, steps: tuple[Step, ...], guessed: bool = False) -> Taint:
        """This taint after it was passed to a function, in which `inner` happened to the parameter."""
        if inner.modelled:
            # A model writes new text: nothing that was done to its prompt constrains the answer.
            loose, safe_for = inner.loose, inner.safe_for
            weakened = inner.weakened or (self.weakened if self.weakened != CONFIRMATION else "")
        else:
            loose, safe_for = self.loose or inner.loose, self.safe_for
            if inner.safe_for:
                safe_for |= inner.safe_for
            weakened = self.weakened or inner.weakened
        fields = (
            self.origin,
            self.path,
            self.modelled or inner.modelled,
            loose,
            weakened,
            safe_for,
            self.depth if self.depth > inner.depth else inner.depth + 1,
            self.guessed or inner.guessed or guessed,
            self.steps + steps + inner.steps,
        )
        return _taint(fields)

    def loosened(self) -> Taint:
        return self if self.loose else _taint((*self[:3], True, *self[4:]))

    def answered(self, *steps: Step) -> Taint:
        """The taint of a model's answer to a prompt that had this one."""
        return self.then(Taint("", modelled=True, depth=-1), steps)


# Takes a third of the time of `Taint(...)` or `_replace`, and a scan makes little else as often.
_taint: Callable[[tuple[object, ...]], Taint] = functools.partial(tuple.__new__, Taint)
CONFIRMATION = "confirmation"
_IDENTITY = 6  # The leading fields of a taint say what it is; the others say how we know.


def distinct(taints: Sequence[Taint]) -> tuple[Taint, ...]:
    if len(taints) < 2:
        return tuple(taints)
    best: dict[object, Taint] = {}
    for taint in taints:
        key = taint[:_IDENTITY]
        known = best.setdefault(key, taint)
        if known is not taint and taint.rank < known.rank:
            best[key] = taint
    if len(best) <= MAX_TAINTS:
        return tuple(best.values())
    ordered = sorted(best.values(), key=lambda t: (not t.modelled, isinstance(t.origin, str), len(t.path)))
    return tuple(ordered[:MAX_TAINTS])


class Instance(NamedTuple):
    """An object of a scanned class. Unless it is `exact`, it may be of any subclass."""

    cls: ir.Class
    exact: bool


class Method(NamedTuple):
    """A scanned function, taken from an object or a class."""

    function: ir.Function
    guessed: bool


class Decorated(NamedTuple):
    """What `catchErrors(function)` returns: as a route's handler, it stands for the function."""

    function: ir.Function


class BuiltInTool(NamedTuple):
    """A framework's own tool. Without a category it is one that brings untrusted text in."""

    name: str
    category: str
    step: Step


@dataclass(eq=False)
class Agent:
    name: str
    framework: str
    step: Step
    # Dictionaries serve as ordered sets.
    tools: dict[ir.Function | BuiltInTool, None] = field(default_factory=dict)
    nodes: dict[ir.Function, None] = field(default_factory=dict)
    handoffs: dict[Agent, None] = field(default_factory=dict)


class Value:
    """`types` holds scanned definitions, and dotted names for what lies outside the scanned code.

    A dotted name ignores calls: `OpenAI().chat` is "openai.OpenAI.chat". `taints` applies to every
    part of the value that `fields` does not describe.
    """

    __slots__ = ("_all", "_parts", "const", "fields", "nesting", "shape", "size", "taints", "types")

    def __init__(
        self,
        taints: tuple[Taint, ...] = (),
        types: tuple[Hashable, ...] = (),
        fields: dict[str, Value] | None = None,
        const: object = None,
        shape: str = "",
    ) -> None:
        self.taints = taints
        self.types = types
        self.const = const
        self.shape = shape
        self.fields = fields or _NO_FIELDS
        self.nesting: int = 0
        self.size: int = 0
        self._parts: dict[str, Value] | None = None
        self._all = None if fields else taints
        if fields:
            self.nesting = 1 + max([item.nesting for item in fields.values()])
            self.size = _size(fields)
            if self.nesting > MAX_NESTING or len(fields) > MAX_FIELDS or self.size > MAX_SIZE:
                self.fields = _bounded(fields)
                self.nesting = 1 + max([item.nesting for item in self.fields.values()])
                self.size = _size(self.fields)

    @property
    def all_taints(self) -> tuple[Taint, ...]:
        if self._all is None:
            inner = [taint for item in self.fields.values() for taint in item.all_taints]
            self._all = distinct((*self.taints, *inner)) if inner else self.taints
        return self._all

    @property
    def all_types(self) -> tuple[Hashable, ...]:
        inner = (kind for item in self.fields.values() for kind in item.all_types)
        return tuple(dict.fromkeys((*self.types, *inner)))[:MAX_TYPES]

    def typed(self, types: tuple[Hashable, ...]) -> Value:
        return Value(self.taints, types, self.fields, self.const, self.shape)

    def with_field(self, name: str, item: Value) -> Value:
        return Value(self.taints, self.types, {**self.fields, name: item}, None, self.shape)

    def changed(self, change: Callable[[Taint], Taint | None]) -> Value:
        """The same value with each taint replaced, or dropped where `change` returns None."""
        if not self.all_taints:
            return self
        taints = tuple(filter(None, map(change, self.taints)))
        fields = self.fields and {name: item.changed(change) for name, item in self.fields.items()}
        return Value(taints, self.types, fields, self.const, self.shape)

    def untainted(self) -> Value:
        return self.changed(lambda _: None)

    def part(self, name: str) -> Value:
        """The field, or else what the taints of the whole say of it."""
        if name in self.fields:
            return self.fields[name]
        if name == ANY_ITEM or not self.taints:
            return EMPTY
        if self._parts is None:
            self._parts = {}
        elif name in self._parts:
            return self._parts[name]
        part = self._parts[name] = Value(tuple([_narrowed(taint, name) for taint in self.taints]))
        return part

    def read(self, name: str) -> Value:
        fields = self.fields
        if name in fields:
            return fields[name]
        own = Value(self.taints) if name == ANY_ITEM and self.taints else self.part(name)
        if not fields:
            return own
        if self.shape == LIST and not name.isdigit():
            return join(own, *(item.read(name) for item in fields.values()))
        if ANY_ITEM in fields:
            return join(own, fields[ANY_ITEM] if name.isdigit() else fields[ANY_ITEM].read(name))
        return own

    def at(self, path: tuple[str, ...]) -> Value:
        value = self
        for name in path:
            if not (value.taints or value.fields):
                return EMPTY
            value = value.read(name)
        return value

    def replaced(self, path: tuple[str, ...], item: Value) -> Value:
        if not path:
            return item
        return self.with_field(path[0], self.read(path[0]).replaced(path[1:], item) if path[1:] else item)

    def element(self) -> Value:
        return join(Value(self.taints, self.types), *self.fields.values()) if self.fields else self


_NO_FIELDS: dict[str, Value] = {}
EMPTY = Value()


def _size(fields: dict[str, Value]) -> int:
    return len(fields) + sum([item.size for item in fields.values()])


def _bounded(fields: dict[str, Value]) -> dict[str, Value]:
    fields = {name: item if item.nesting < MAX_NESTING else _blurred(item) for name, item in fields.items()}
    if len(fields) > MAX_FIELDS:
        named = [name for name in fields if name != ANY_ITEM][: MAX_FIELDS - 1]
        kept = {name: fields[name] for name in named}
        kept[ANY_ITEM] = join(*(item for name, item in fields.items() if name not in kept))
        fields = kept
    excess = _size(fields) - MAX_SIZE
    while excess > 0:
        largest = max(fields, key=lambda name: fields[name].size)
        excess -= fields[largest].size
        fields[largest] = _blurred(fields[largest])
    return fields


def _blurred(value: Value) -> Value:
    """A value without its fields, so that we no longer know which of them a taint is in."""
    inner = (taint.loosened() for item in value.fields.values() for taint in item.all_taints)
    return Value(distinct((*value.taints, *inner)), value.types)


def _narrowed(taint: Taint, name: str) -> Taint:
    if (
        taint.modelled
        or taint.loose
        or not isinstance(taint.origin, str)
        or len(taint.path) >= MAX_FIELD_PATH
    ):
        return taint
    return _taint((taint.origin, (*taint.path, name), *taint[2:]))


def join(*values: Value) -> Value:
    """A value that may be any of `values`."""
    result = EMPTY
    for value in values:
        if result is EMPTY:
            result = value
        elif value is not result and value is not EMPTY:
            return _merged([value for value in dict.fromkeys(values) if value is not EMPTY])
    return result


def _merged(values: list[Value]) -> Value:
    first = values[0]
    taints, types, const, shape, fields = first.taints, first.types, first.const, first.shape, first.fields
    for value in values[1:]:
        if value.taints != first.taints:
            taints += value.taints
        if value.types and value.types != types:
            types = tuple(dict.fromkeys(types + value.types))[:MAX_TYPES]
        if value.fields:
            fields = {**fields, **value.fields}
        const = const if const == value.const else None
        shape = shape or value.shape
    if fields:
        fields = {name: join(*[value.part(name) for value in values]) for name in fields}
    return Value(taints if taints is first.taints else distinct(taints), types, fields, const, shape)


def taints_of(values: Iterable[Value]) -> tuple[Taint, ...]:
    return distinct([taint for value in values for taint in value.all_taints])


def build_text(parts: list[Value]) -> Value:
    taints: list[Taint] = []
    prefix, known, shape = "", True, ""
    for part in parts:
        shape = shape or (MARKUP if part.shape == MARKUP else "")
        if isinstance(part.const, str):
            prefix = (prefix + part.const)[:MAX_CONSTANT_CHARS]
            continue
        known = False
        if part.all_taints and not _OPEN_HOST.fullmatch(prefix):
            taints += (taint._replace(safe_for=taint.safe_for | _URL) for taint in part.all_taints)
        else:
            taints += part.all_taints
    return Value(distinct(taints), const=prefix if known else None, shape=shape)


class Arguments(NamedTuple):
    """The evaluated arguments of a call."""

    receiver: Value
    positional: list[Value]
    keywords: dict[str, Value]
    spread: Value = EMPTY

    def pick(self, which: int | str) -> Value:
        """An argument by position or name. A name also finds the field of an options object."""
        if isinstance(which, int):
            return self.positional[which] if which < len(self.positional) else EMPTY
        if which == "self":
            return self.receiver
        if which in self.keywords:
            return self.keywords[which]
        holders = (*self.positional, self.spread)
        return join(*(value.fields[which] for value in holders if which in value.fields))
