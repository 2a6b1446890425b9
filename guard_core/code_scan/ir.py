"""The intermediate form: what every language is lowered to, and all that the engine sees.

It keeps what moves data or decides a branch. `await`, casts and arithmetic are gone.
"""

from __future__ import annotations

from dataclasses import dataclass, field

PYTHON = "python"
JAVASCRIPT = "javascript"


class Expr:
    """Anything that has a value."""


class Stmt:
    """Anything that is executed."""


@dataclass(eq=False)
class Const(Expr):
    value: object


@dataclass(eq=False)
class Name(Expr):
    name: str


@dataclass(eq=False)
class Imported(Expr):
    """A module or its member. `module` uses slashes, and starts with a dot when it is relative."""

    module: str
    member: str = ""


@dataclass(eq=False)
class Attr(Expr):
    """`base.name`, and also `base["name"]` and `base[0]` (then `keyed` is set)."""

    base: Expr
    name: str
    line: int
    keyed: bool = False


@dataclass(eq=False)
class Element(Expr):
    """Some item of a container, chosen by a loop or by a computed key."""

    base: Expr
    key: Expr | None = None


@dataclass(eq=False)
class Call(Expr):
    callee: Expr
    args: list[Expr]
    keywords: dict[str, Expr]
    spread: list[Expr]
    line: int


@dataclass(eq=False)
class Text(Expr):
    """Concatenation, interpolation or formatting."""

    parts: list[Expr]


@dataclass(eq=False)
class Items(Expr):
    """A list, tuple or set. `rest` holds the items that have no fixed position."""

    items: list[Expr]
    rest: list[Expr]


@dataclass(eq=False)
class Record(Expr):
    """A dictionary or object. `rest` holds the records that are spread into it."""

    fields: dict[str, Expr]
    rest: list[Expr]


@dataclass(eq=False)
class Merge(Expr):
    """A value with the data and types of all its operands, such as `folder / name`."""

    operands: list[Expr]
    piped: bool = False  # `prompt | model`, which rules know as `prompt.pipe`


@dataclass(eq=False)
class Operation(Expr):
    """`op` is "in", "==", "not", "and", "or", or "other" for one whose result carries no text."""

    op: str
    operands: list[Expr]
    line: int


@dataclass(eq=False)
class Block(Expr):
    """Statements inside an expression: comprehensions, conditionals and inline assignments."""

    body: list[Stmt]
    value: Expr


@dataclass(eq=False)
class Assign(Stmt):
    target: Expr
    value: Expr
    line: int
    types: tuple[Expr, ...] = ()


@dataclass(eq=False)
class Evaluate(Stmt):
    value: Expr


@dataclass(eq=False)
class Return(Stmt):
    value: Expr
    line: int
    resumes: bool = False  # a `yield`


@dataclass(eq=False)
class Jump(Stmt):
    """Leaves the block: by an exception, or else to the end of the loop."""

    raises: bool


@dataclass(eq=False)
class If(Stmt):
    test: Expr
    body: list[Stmt]
    otherwise: list[Stmt]
    line: int


@dataclass(eq=False)
class Loop(Stmt):
    body: list[Stmt]


@dataclass(eq=False)
class Try(Stmt):
    body: list[Stmt]
    handlers: list[list[Stmt]]


@dataclass(eq=False)
class Param:
    name: str
    types: tuple[Expr, ...] = ()
    default: Expr | None = None
    collects: str = ""  # "*" for the other positional arguments, "**" for the other keywords


@dataclass(eq=False, repr=False)
class Function(Expr):
    name: str
    module: Module
    line: int
    owner: Class | None = None
    parent: Function | None = None
    kind: str = "function"  # or "method", "classmethod", "property": these take a receiver first
    public: bool = False
    params: list[Param] = field(default_factory=list)
    body: list[Stmt] = field(default_factory=list)
    decorators: list[Expr] = field(default_factory=list)
    returns: tuple[Expr, ...] = ()
    locals: set[str] = field(default_factory=set)

    @property
    def title(self) -> str:
        return f"{self.owner.name}.{self.name}" if self.owner else self.name

    @property
    def receiver(self) -> str:
        return self.params[0].name if self.kind != "function" and self.params else ""


@dataclass(eq=False, repr=False)
class Class:
    name: str
    module: Module
    line: int
    bases: list[Expr] = field(default_factory=list)
    methods: dict[str, Function] = field(default_factory=dict)
    fields: dict[str, Param] = field(default_factory=dict)
    setters: dict[str, list[Function]] = field(default_factory=dict)


@dataclass(eq=False, repr=False)
class Module:
    path: str
    language: str
    aliases: dict[str, Expr] = field(default_factory=dict)
    imports: list[Imported] = field(default_factory=list)  # wherever in the file they stand
    attributes: set[str] = field(default_factory=set)  # every name of a member that is used
    star_imports: list[str] = field(default_factory=list)
    definitions: dict[str, Function | Class] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)
    classes: list[Class] = field(default_factory=list)
    setters: dict[str, list[Function]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.main = Function("<module>", self, 1)


NOTHING = Const(None)
OPAQUE = Operation("other", [], 0)
TEXTLESS_TYPES = frozenset({"int", "float", "bool", "Literal", "UUID", "number", "boolean"})
CONSTRUCTOR = "__init__"
SUPER = "<super>"
_SCRATCH = "<value>"


def is_textless_type(node: Expr) -> bool:
    return isinstance(node, (Name, Attr)) and node.name in TEXTLESS_TYPES


def negated(test: Expr, line: int) -> Expr:
    return Operation("not", [test], line)


def conditional(test: Expr, then: Expr, otherwise: Expr, line: int) -> Expr:
    result = Name(_SCRATCH)
    return Block([If(test, [Assign(result, then, line)], [Assign(result, otherwise, line)], line)], result)


def note_assignment(function: Function, target: Expr) -> None:
    """Record who sets a field or a global, so that its type can be found without running every function."""
    if isinstance(target, Attr) and isinstance(target.base, Name):
        if not function.owner or target.base.name != function.receiver:
            return
        setters = function.owner.setters.setdefault(target.name, [])
    elif isinstance(target, Name) and target.name not in function.locals and not function.parent:
        setters = function.module.setters.setdefault(target.name, [])
    else:
        return
    if function not in setters[-1:] and function is not function.module.main:
        setters.append(function)
