"""Lowers Python, with the standard library's parser."""

from __future__ import annotations

import ast
import contextlib
import functools
import symtable
import sys
import warnings
from typing import Any, Callable

from guard_core.code_scan import ir
from guard_core.code_scan.front.python_types import declared_types, is_type, last_name
from guard_core.text.charset import decode_bytes

_SAFE_LENGTH = 20_000
_name = functools.lru_cache(maxsize=4096)(ir.Name)  # Half of all expressions are names, and they repeat.
_METHOD_KINDS = {
    "staticmethod": "function",
    "classmethod": "classmethod",
    "property": "property",
    "cached_property": "property",
}


def parse(source: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Invalid escapes in the scanned code are not our user's problem.
        try:
            return _parse(source)
        except (SyntaxError, ValueError):
            if source.isascii() and b"\0" not in source:
                raise
            return _parse(decode_bytes(source))  # Saved as UTF-16, or in an undeclared legacy encoding.


def _parse(source: str | bytes) -> ast.Module:
    if sys.version_info < (3, 11) and len(source) > _SAFE_LENGTH:
        # There `ast.parse` overflows the C stack on a very long expression. This raises RecursionError first.
        with contextlib.suppress(SyntaxError):
            symtable.symtable(source, "<scanned>", "exec")  # type: ignore[arg-type, unused-ignore]
    return ast.parse(source)


def lower(path: str, source: bytes) -> ir.Module:
    """Raises SyntaxError or ValueError when `source` is not Python."""
    module = ir.Module(path, ir.PYTHON)
    module.main.body = _Lowering(module).block(parse(source).body)
    return module


def _is_public(name: str) -> bool:
    return not name.startswith("_") or name == "__call__"


class _Lowering:
    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.function = module.main
        self.outer_names: set[str] = set()
        self.type_aliases: dict[str, tuple[ir.Expr, ...]] = {}

    def block(self, nodes: list[ast.stmt]) -> list[ir.Stmt]:
        body: list[ir.Stmt] = []
        for node in nodes:
            handler = _STATEMENTS.get(type(node).__name__)
            if handler:
                body += handler(self, node)
        return body

    def expr(self, node: ast.AST | None) -> ir.Expr:
        if type(node) is ast.Name:
            return _name(node.id)
        handler = _EXPRESSIONS.get(type(node).__name__)
        return handler(self, node) if handler else ir.NOTHING

    def types(self, node: ast.AST | None) -> tuple[ir.Expr, ...]:
        if isinstance(node, ast.Name) and node.id in self.type_aliases:
            return self.type_aliases[node.id]
        types = declared_types(node) if node else ()
        self.module.attributes.update([kind.name for kind in types if isinstance(kind, ir.Attr)])
        return types

    # Definitions

    def _define(self, node: Any, name: str, owner: ir.Class | None = None) -> ir.Function:
        outer, outer_names = self.function, self.outer_names
        parent = None if owner or outer is self.module.main else outer
        function = ir.Function(name, self.module, node.lineno, owner, parent)
        function.public = not parent and _is_public(name) and (not owner or _is_public(owner.name))
        function.params = self._params(node.args)
        function.locals = {param.name for param in function.params}
        self.function, self.outer_names = function, set()
        if isinstance(node, ast.Lambda):
            function.parent, function.public = outer, False
            function.body = [ir.Return(self.expr(node.body), node.lineno)]
        else:
            if owner:
                kinds = (_METHOD_KINDS.get(last_name(item)) for item in node.decorator_list)
                function.kind = next(filter(None, kinds), "method")
            function.decorators = [self.expr(item) for item in node.decorator_list]
            function.returns = self.types(node.returns)
            function.body = self.block(node.body)
        self.function, self.outer_names = outer, outer_names
        self.module.functions.append(function)
        return function

    def _params(self, node: ast.arguments) -> list[ir.Param]:
        def param(arg: ast.arg, default: ast.expr | None = None, collects: str = "") -> ir.Param:
            lowered = self.expr(default) if default else None
            return ir.Param(arg.arg, self.types(arg.annotation), lowered, collects)

        positional = node.posonlyargs + node.args
        required = len(positional) - len(node.defaults)
        params = [param(arg) for arg in positional[:required]]
        params += map(param, positional[required:], node.defaults)
        if node.vararg:
            params.append(param(node.vararg, collects="*"))
        params += map(param, node.kwonlyargs, node.kw_defaults)
        if node.kwarg:
            params.append(param(node.kwarg, collects="**"))
        return params

    def function_def(self, node: ast.FunctionDef) -> list[ir.Stmt]:
        function = self._define(node, node.name)
        if function.parent:
            self.function.locals.add(node.name)
            return [ir.Assign(ir.Name(node.name), function, node.lineno)]
        self.module.definitions[node.name] = function
        return []

    def class_def(self, node: ast.ClassDef) -> list[ir.Stmt]:
        bases = [kind for base in node.bases for kind in self.types(base)]
        cls = ir.Class(node.name, self.module, node.lineno, bases)
        for item in node.body:
            if isinstance(item, (ast.FunctionDef, ast.AsyncFunctionDef)):
                method = self._define(item, item.name, cls)
                if not any(last_name(decorator) == "setter" for decorator in item.decorator_list):
                    cls.methods[item.name] = method
            elif isinstance(item, ast.AnnAssign) and isinstance(item.target, ast.Name):
                name = item.target.id
                cls.fields[name] = ir.Param(name, self.types(item.annotation), self.expr(item.value))
            elif isinstance(item, ast.Assign) and isinstance(item.targets[0], ast.Name):
                name = item.targets[0].id
                cls.fields[name] = ir.Param(name, (), self.expr(item.value))
        self.module.classes.append(cls)
        if self.function is self.module.main or node.name not in self.module.definitions:
            self.module.definitions[node.name] = cls
        return []

    def import_(self, node: ast.Import) -> list[ir.Stmt]:
        body: list[ir.Stmt] = []
        for alias in node.names:
            self.module.imports.append(ir.Imported(alias.name.replace(".", "/")))
            name = alias.name if alias.asname else alias.name.partition(".")[0]
            body += self._alias(alias.asname or name, ir.Imported(name.replace(".", "/")), node.lineno)
        return body

    def import_from(self, node: ast.ImportFrom) -> list[ir.Stmt]:
        prefix = "./" + "../" * (node.level - 1) if node.level else ""
        module = prefix + (node.module or "").replace(".", "/")
        body: list[ir.Stmt] = []
        for alias in node.names:
            self.module.imports.append(ir.Imported(module, alias.name))
            if alias.name == "*":
                self.module.star_imports.append(module)
            else:
                body += self._alias(alias.asname or alias.name, ir.Imported(module, alias.name), node.lineno)
        return body

    def _alias(self, name: str, imported: ir.Imported, line: int) -> list[ir.Stmt]:
        self.module.aliases.setdefault(name, imported)
        return [] if self.function is self.module.main else [ir.Assign(ir.Name(name), imported, line)]

    def outer(self, node: ast.Global) -> list[ir.Stmt]:
        self.outer_names.update(node.names)
        return []

    # Statements

    def _bind(self, target: ast.AST, value: ir.Expr, line: int, types: tuple[ir.Expr, ...] = ()) -> ir.Stmt:
        lowered = self.expr(target)
        self._declare(lowered)
        return ir.Assign(lowered, value, line, types)

    def _declare(self, target: ir.Expr) -> None:
        if isinstance(target, ir.Items):
            for item in target.items + target.rest:
                self._declare(item)
        elif isinstance(target, ir.Name) and target.name not in self.outer_names:
            self.function.locals.add(target.name)
        else:
            ir.note_assignment(self.function, target)

    def evaluate(self, node: ast.Expr) -> list[ir.Stmt]:
        return [] if isinstance(node.value, ast.Constant) else [ir.Evaluate(self.expr(node.value))]

    def assign(self, node: ast.Assign) -> list[ir.Stmt]:
        value = self.expr(node.value)
        if isinstance(value, ir.Merge) and isinstance(node.value, ast.Subscript) and is_type(node.value):
            self._note_alias(node.targets[0], value)
        return [self._bind(target, value, node.lineno) for target in node.targets]

    def annotated(self, node: ast.AnnAssign) -> list[ir.Stmt]:
        return [self._bind(node.target, self.expr(node.value), node.lineno, self.types(node.annotation))]

    def type_alias(self, node: Any) -> list[ir.Stmt]:
        value = ir.Merge(list(self.types(node.value)))
        self._note_alias(node.name, value)
        return [self._bind(node.name, value, node.lineno)]

    def _note_alias(self, target: ast.AST, value: ir.Merge) -> None:
        if isinstance(target, ast.Name) and self.function is self.module.main:
            self.type_aliases[target.id] = tuple(value.operands)

    def augmented(self, node: ast.AugAssign) -> list[ir.Stmt]:
        operands = [self.expr(node.target), self.expr(node.value)]
        value = ir.Text(operands) if isinstance(node.op, ast.Add) else ir.Merge(operands)
        return [self._bind(node.target, value, node.lineno)]

    def if_(self, node: ast.If) -> list[ir.Stmt]:
        return [ir.If(self.expr(node.test), self.block(node.body), self.block(node.orelse), node.lineno)]

    def assert_(self, node: ast.Assert) -> list[ir.Stmt]:
        return [ir.If(self.expr(node.test), [], [ir.Jump(raises=True)], node.lineno)]

    def for_(self, node: ast.For) -> list[ir.Stmt]:
        item = self._bind(node.target, ir.Element(self.expr(node.iter)), node.lineno)
        return [ir.Loop([item, *self.block(node.body)]), *self.block(node.orelse)]

    def while_(self, node: ast.While) -> list[ir.Stmt]:
        return [
            ir.Loop([ir.Evaluate(self.expr(node.test)), *self.block(node.body)]),
            *self.block(node.orelse),
        ]

    def with_(self, node: ast.With) -> list[ir.Stmt]:
        body: list[ir.Stmt] = []
        for item in node.items:
            value, name = self.expr(item.context_expr), item.optional_vars
            body.append(self._bind(name, value, node.lineno) if name else ir.Evaluate(value))
        return body + self.block(node.body)

    def try_(self, node: ast.Try) -> list[ir.Stmt]:
        handlers = [self.block(handler.body) for handler in node.handlers]
        return [ir.Try(self.block(node.body + node.orelse), handlers), *self.block(node.finalbody)]

    def match(self, node: Any) -> list[ir.Stmt]:
        subject = self.expr(node.subject)
        chain: list[ir.Stmt] = []
        for case in reversed(node.cases):
            line = case.pattern.lineno
            names = filter(None, (getattr(part, "name", None) for part in ast.walk(case.pattern)))
            body = [self._bind(ast.Name(name), subject, line) for name in names] + self.block(case.body)
            options = getattr(case.pattern, "patterns", None) or [case.pattern]
            if all(type(option).__name__ == "MatchValue" for option in options):
                chain = [ir.If(ir.Operation("==", [subject, ir.Const("")], line), body, chain, line)]
            elif type(case.pattern).__name__ == "MatchAs" and not (case.pattern.pattern or case.guard):
                chain = body
            else:
                chain = [ir.If(ir.OPAQUE, body, chain, line)]
        return chain

    # Expressions

    def call(self, node: ast.Call) -> ir.Expr:
        if isinstance(node.func, ast.Name) and node.func.id == "super":
            return ir.Name(ir.SUPER)
        args = [self.expr(arg) for arg in node.args]
        keywords, spread = {}, []
        for keyword in node.keywords:
            if keyword.arg:
                keywords[keyword.arg] = self.expr(keyword.value)
            else:
                spread.append(self.expr(keyword.value))
        return ir.Call(self.expr(node.func), args, keywords, spread, node.lineno)

    def attribute(self, node: ast.Attribute) -> ir.Expr:
        self.module.attributes.add(node.attr)
        return ir.Attr(self.expr(node.value), node.attr, node.lineno)

    def subscript(self, node: ast.Subscript) -> ir.Expr:
        if is_type(node):
            return ir.Merge(list(self.types(node)))
        base, key = self.expr(node.value), node.slice
        if isinstance(key, ast.Constant) and isinstance(key.value, (str, int)):
            return ir.Attr(base, str(key.value), node.lineno, keyed=True)
        return ir.Merge([base]) if isinstance(key, ast.Slice) else ir.Element(base, self.expr(key))

    def binary(self, node: ast.BinOp) -> ir.Expr:
        # A long sum leans left, and would exhaust the stack if it were lowered by recursion.
        operands = []
        left: ast.expr = node
        while isinstance(left, ast.BinOp) and type(left.op) is type(node.op):
            operands.append(self.expr(left.right))
            left = left.left
        operands.append(self.expr(left))
        operands.reverse()
        if isinstance(node.op, (ast.Add, ast.Mod)):
            return ir.Text(operands)
        if isinstance(node.op, (ast.Div, ast.BitOr)):
            return ir.Merge(operands, piped=isinstance(node.op, ast.BitOr))
        return ir.Operation("other", operands, node.lineno)

    def compare(self, node: ast.Compare) -> ir.Expr:
        operands = [self.expr(item) for item in (node.left, *node.comparators)]
        op = node.ops[0]
        if len(operands) > 2 or not isinstance(op, (ast.In, ast.NotIn, ast.Eq, ast.NotEq)):
            return ir.Operation("other", operands, node.lineno)
        test = ir.Operation("in" if isinstance(op, (ast.In, ast.NotIn)) else "==", operands, node.lineno)
        return ir.negated(test, node.lineno) if isinstance(op, (ast.NotIn, ast.NotEq)) else test

    def boolean(self, node: ast.BoolOp) -> ir.Expr:
        op = "and" if isinstance(node.op, ast.And) else "or"
        return ir.Operation(op, [self.expr(value) for value in node.values], node.lineno)

    def unary(self, node: ast.UnaryOp) -> ir.Expr:
        op = "not" if isinstance(node.op, ast.Not) else "other"
        return ir.Operation(op, [self.expr(node.operand)], node.lineno)

    def items(self, node: ast.List) -> ir.Expr:
        starred = (index for index, item in enumerate(node.elts) if isinstance(item, ast.Starred))
        fixed = next(starred, len(node.elts))
        lowered = [self.expr(item) for item in node.elts]
        return ir.Items(lowered[:fixed], lowered[fixed:])

    def record(self, node: ast.Dict) -> ir.Expr:
        record = ir.Record({}, [])
        for key, value in zip(node.keys, node.values):
            if isinstance(key, ast.Constant):
                record.fields[str(key.value)] = self.expr(value)
            else:
                record.rest.append(ir.Items([], [self.expr(value)]) if key else self.expr(value))
        return record

    def comprehension(self, node: Any) -> ir.Expr:
        result, line = ir.Name(f"<items {node.col_offset}>"), node.lineno
        item = self.expr(node.value if isinstance(node, ast.DictComp) else node.elt)
        body: list[ir.Stmt] = [ir.Assign(result, ir.Items([], [item]), line)]
        for loop in reversed(node.generators):
            for test in loop.ifs:
                body = [ir.If(self.expr(test), body, [], line)]
            body = [self._bind(loop.target, ir.Element(self.expr(loop.iter)), line), *body]
        return ir.Block([ir.Assign(result, ir.NOTHING, line), *body], result)

    def named(self, node: ast.NamedExpr) -> ir.Expr:
        return ir.Block([self._bind(node.target, self.expr(node.value), node.lineno)], self.expr(node.target))

    def conditional(self, node: ast.IfExp) -> ir.Expr:
        return ir.conditional(self.expr(node.test), self.expr(node.body), self.expr(node.orelse), node.lineno)

    def yield_(self, node: ast.Yield) -> ir.Expr:
        return ir.Block([ir.Return(self.expr(node.value), node.lineno, resumes=True)], ir.NOTHING)


def _by_name(table: dict[str, Callable[[_Lowering, Any], Any]]) -> dict[str, Any]:
    """Nodes are keyed by name because some of them do not exist in every version of Python."""
    return {name: handler for names, handler in table.items() for name in names.split()}


_STATEMENTS: dict[str, Callable[[_Lowering, Any], list[ir.Stmt]]] = _by_name(
    {
        "FunctionDef AsyncFunctionDef": _Lowering.function_def,
        "ClassDef": _Lowering.class_def,
        "Import": _Lowering.import_,
        "ImportFrom": _Lowering.import_from,
        "Global Nonlocal": _Lowering.outer,
        "Assign": _Lowering.assign,
        "AnnAssign": _Lowering.annotated,
        "TypeAlias": _Lowering.type_alias,
        "AugAssign": _Lowering.augmented,
        "If": _Lowering.if_,
        "Assert": _Lowering.assert_,
        "For AsyncFor": _Lowering.for_,
        "While": _Lowering.while_,
        "With AsyncWith": _Lowering.with_,
        "Try TryStar": _Lowering.try_,
        "Match": _Lowering.match,
        "Expr": _Lowering.evaluate,
        "Return": lambda self, node: [ir.Return(self.expr(node.value), node.lineno)],
        "Raise": lambda self, node: [ir.Jump(raises=True)],
        "Break Continue": lambda self, node: [ir.Jump(raises=False)],
    }
)
_EXPRESSIONS: dict[str, Callable[[_Lowering, Any], ir.Expr]] = _by_name(
    {
        "Constant": lambda self, node: ir.Const(node.value),
        "Attribute": _Lowering.attribute,
        "JoinedStr": lambda self, node: ir.Text([self.expr(part) for part in node.values]),
        "FormattedValue Await": lambda self, node: self.expr(node.value),
        "Starred": lambda self, node: ir.Element(self.expr(node.value)),
        "Lambda": lambda self, node: self._define(node, "<lambda>"),
        "Call": _Lowering.call,
        "Subscript": _Lowering.subscript,
        "BinOp": _Lowering.binary,
        "Compare": _Lowering.compare,
        "BoolOp": _Lowering.boolean,
        "UnaryOp": _Lowering.unary,
        "List Tuple Set": _Lowering.items,
        "Dict": _Lowering.record,
        "ListComp SetComp DictComp GeneratorExp": _Lowering.comprehension,
        "NamedExpr": _Lowering.named,
        "IfExp": _Lowering.conditional,
        "Yield YieldFrom": _Lowering.yield_,
    }
)
