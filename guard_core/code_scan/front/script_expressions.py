"""Lowers the expressions and patterns of JavaScript and TypeScript."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Callable

from tree_sitter import Node

from guard_core.code_scan import ir

_RAW_HTML = "dangerouslySetInnerHTML"
_OPERATORS = {
    "&&": "and",
    "||": "or",
    "??": "or",
    "==": "==",
    "===": "==",
    "!=": "==",
    "!==": "==",
    "in": "in",
}
_TEXT_TAGS = ("String.raw", "dedent")


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def literal(node: Node | None) -> str:
    return text_of(node)[1:-1]


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _key(node: Node | None) -> str:
    return literal(node) if node and node.type == "string" else text_of(node)


class Expressions(ABC):
    def __init__(self, module: ir.Module) -> None:
        self.module = module
        self.function = module.main

    @abstractmethod
    def define(self, node: Node, name: str) -> ir.Function: ...

    @abstractmethod
    def types(self, node: Node | None) -> tuple[ir.Expr, ...]: ...

    def expr(self, node: Node | None) -> ir.Expr:
        handler = _EXPRESSIONS.get(node.type) if node else None
        return handler(self, node) if node and handler else ir.NOTHING

    def field(self, node: Node, name: str) -> ir.Expr:
        return self.expr(node.child_by_field_name(name))

    def attribute(self, base: ir.Expr, name: str, line: int) -> ir.Expr:
        self.module.attributes.add(name)
        return ir.Attr(base, name, line)

    def first(self, node: Node) -> ir.Expr:
        return self.expr(next(iter(children(node)), None))

    def last(self, node: Node) -> ir.Expr:
        return self.expr(next(reversed(children(node)), None))

    def bind(
        self, pattern: Node | None, value: ir.Expr, types: tuple[ir.Expr, ...] = (), *, declares: bool = False
    ) -> list[ir.Stmt]:
        if pattern is None:
            return []
        if pattern.type in ("object_pattern", "array_pattern"):
            return self._destructure(pattern, value, declares)
        if pattern.type in ("assignment_pattern", "object_assignment_pattern"):
            either = ir.Operation("or", [value, self.field(pattern, "right")], line_of(pattern))
            return self.bind(pattern.child_by_field_name("left"), either, declares=declares)
        target = self.expr(pattern)
        if declares and isinstance(target, ir.Name):
            self.function.locals.add(target.name)
        else:
            ir.note_assignment(self.function, target)
        return [ir.Assign(target, value, line_of(pattern), types)]

    def _destructure(self, pattern: Node, value: ir.Expr, declares: bool) -> list[ir.Stmt]:
        line, position = line_of(pattern), 0
        body: list[ir.Stmt] = []
        if not isinstance(value, (ir.Name, ir.Imported)):
            whole = ir.Name(f"<whole {pattern.start_byte}>")
            body, value = [ir.Assign(whole, value, line)], whole
        for item in pattern.children:
            position += item.type == ","
            if item.type == "rest_pattern":
                body += self.bind(item.named_children[0], value, declares=declares)
            elif item.is_named and item.type != "comment" and pattern.type == "array_pattern":
                body += self.bind(item, ir.Attr(value, str(position), line, keyed=True), declares=declares)
            elif item.is_named and item.type != "comment":
                key = _key(item.child_by_field_name("key") or item.child_by_field_name("left") or item)
                target = item.child_by_field_name("value") or item
                body += self.bind(target, self.attribute(value, key, line), declares=declares)
        return body

    def assignment(self, node: Node) -> ir.Expr:
        target, value = node.child_by_field_name("left"), self.field(node, "right")
        operator = text_of(node.child_by_field_name("operator"))
        if operator:
            operands = [self.expr(target), value]
            value = ir.Text(operands) if operator == "+=" else ir.Merge(operands)
        return ir.Block(self.bind(target, value), self.expr(target))

    def member(self, node: Node) -> ir.Expr:
        name = node.child_by_field_name("property")
        return self.attribute(self.field(node, "object"), text_of(name), line_of(name or node))

    def subscript(self, node: Node) -> ir.Expr:
        base, index = self.field(node, "object"), node.child_by_field_name("index")
        if index and index.type in ("string", "number"):
            return ir.Attr(base, _key(index), line_of(node), keyed=True)
        return ir.Element(base, self.expr(index))

    def call(self, node: Node) -> ir.Expr:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        arguments, callee = node.child_by_field_name("arguments"), self.expr(function)
        if arguments and arguments.type == "template_string":
            # A tag such as sql`...` is given the values apart from the text.
            template = self.template(arguments)
            return (
                template
                if text_of(function) in _TEXT_TAGS
                else ir.Call(ir.NOTHING, [template], {}, [], line_of(node))
            )
        args = [self.expr(item) for item in children(arguments)]
        if isinstance(callee, ir.Name):
            if callee.name in ("require", "import") and args and isinstance(args[0], ir.Const):
                self.module.imports.append(ir.Imported(str(args[0].value)))
                return self.module.imports[-1]
            if callee.name == ir.SUPER:
                callee = ir.Attr(callee, ir.CONSTRUCTOR, line_of(node))
        return ir.Call(callee, args, {}, [], callee.line if isinstance(callee, ir.Attr) else line_of(node))

    def template(self, node: Node) -> ir.Expr:
        return ir.Text(
            [
                self.last(part) if part.type == "template_substitution" else ir.Const(text_of(part))
                for part in node.named_children
            ]
        )

    def binary(self, node: Node) -> ir.Expr:
        operator, line = text_of(node.child_by_field_name("operator")), line_of(node)
        operands = [self.field(node, "left"), self.field(node, "right")]
        if operator == "+":
            left = operands[0]
            return ir.Text([*left.parts, operands[1]] if isinstance(left, ir.Text) else operands)
        test = ir.Operation(_OPERATORS.get(operator, "other"), operands, line)
        return ir.negated(test, line) if operator.startswith("!") else test

    def unary(self, node: Node) -> ir.Expr:
        op = "not" if text_of(node.child_by_field_name("operator")) == "!" else "other"
        return ir.Operation(op, [self.field(node, "argument")], line_of(node))

    def ternary(self, node: Node) -> ir.Expr:
        test, then, otherwise = (
            self.field(node, name) for name in ("condition", "consequence", "alternative")
        )
        return ir.conditional(test, then, otherwise, line_of(node))

    def array(self, node: Node) -> ir.Expr:
        items = children(node)
        fixed = next((index for index, item in enumerate(items) if item.type == "spread_element"), len(items))
        lowered = [self.expr(item) for item in items]
        return ir.Items(lowered[:fixed], lowered[fixed:])

    def record(self, node: Node) -> ir.Expr:
        record = ir.Record({}, [])
        for item in children(node):
            if item.type == "spread_element":
                record.rest.append(self.last(item))
            elif item.type == "method_definition":
                name = _key(item.child_by_field_name("name"))
                record.fields[name] = self.define(item, name)
            else:
                key = _key(item.child_by_field_name("key") or item)
                value = record.fields[key] = self.expr(item.child_by_field_name("value") or item)
                if isinstance(value, ir.Function):
                    value.name = key
        return record

    def cast(self, node: Node) -> ir.Expr:
        name = ir.Name("<cast>")
        return ir.Block(
            [ir.Assign(name, self.first(node), line_of(node), self.types(children(node)[-1]))], name
        )

    def markup(self, node: Node) -> ir.Expr:
        """React escapes what an element holds, but for one attribute."""
        parts = [self.expr(child) for child in node.named_children]
        if node.type == "jsx_attribute" and text_of(node.named_children[0]) == _RAW_HTML:
            return ir.Call(ir.Imported("react", _RAW_HTML), parts[1:], {}, [], line_of(node))
        return ir.Operation("other", parts, line_of(node))

    def yield_(self, node: Node) -> ir.Expr:
        return ir.Block([ir.Return(self.last(node), line_of(node), resumes=True)], ir.NOTHING)


_EXPRESSIONS: dict[str, Callable[[Expressions, Node], ir.Expr]] = {
    **dict.fromkeys(
        (
            "identifier",
            "this",
            "import",
            "shorthand_property_identifier",
            "shorthand_property_identifier_pattern",
        ),
        lambda self, node: ir.Name(text_of(node)),
    ),
    **dict.fromkeys(
        ("arrow_function", "function_expression", "generator_function"),
        lambda self, node: self.define(node, "<callback>"),
    ),
    **dict.fromkeys(
        ("parenthesized_expression", "await_expression", "type_assertion", "jsx_expression"), Expressions.last
    ),
    **dict.fromkeys(("non_null_expression", "satisfies_expression"), Expressions.first),
    **dict.fromkeys(
        ("jsx_element", "jsx_opening_element", "jsx_self_closing_element", "jsx_attribute"),
        Expressions.markup,
    ),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), Expressions.assignment),
    **dict.fromkeys(("call_expression", "new_expression"), Expressions.call),
    "super": lambda self, node: ir.Name(ir.SUPER),
    "true": lambda self, node: ir.Const(True),
    "false": lambda self, node: ir.Const(False),
    "number": lambda self, node: ir.Const(text_of(node) != "0"),
    "string": lambda self, node: ir.Const(literal(node)),
    "regex": lambda self, node: ir.Const(text_of(node.child_by_field_name("pattern"))),
    "spread_element": lambda self, node: ir.Element(self.last(node)),
    "sequence_expression": lambda self, node: ir.Block(
        [ir.Evaluate(self.expr(item)) for item in children(node)[:-1]], self.last(node)
    ),
    "as_expression": Expressions.cast,
    "template_string": Expressions.template,
    "member_expression": Expressions.member,
    "subscript_expression": Expressions.subscript,
    "binary_expression": Expressions.binary,
    "unary_expression": Expressions.unary,
    "ternary_expression": Expressions.ternary,
    "array": Expressions.array,
    "object": Expressions.record,
    "yield_expression": Expressions.yield_,
}
