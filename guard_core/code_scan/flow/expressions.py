"""Evaluates each kind of expression."""

from __future__ import annotations

import re
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Callable

from guard_core.code_scan import ir
from guard_core.code_scan.flow import calls, external
from guard_core.code_scan.flow.values import (
    ANY_ITEM,
    EMPTY,
    LIST,
    MARKUP,
    MAX_CONSTANT_CHARS,
    Value,
    build_text,
    join,
)

if TYPE_CHECKING:
    from guard_core.code_scan.flow.frame import Frame

_TAG = re.compile(r"</?(?:html|body|div|p|span|h[1-6]|pre|li|td|b|a|article|section)[ >]", re.I)


def _const(frame: Frame, node: ir.Const) -> Value:
    value = node.value
    if isinstance(value, str):
        return Value(
            const=value[:MAX_CONSTANT_CHARS], shape=MARKUP if "<" in value and _TAG.search(value) else ""
        )
    return EMPTY if value is None else Value(const=value)


def _attr(frame: Frame, node: ir.Attr) -> Value:
    base = frame.evaluate(node.base)
    if node.keyed:
        item = base.read(node.name)
        return item.typed(base.types) if base.types and not item.types else item
    return calls.attribute(frame, base, node.name, node.line)


def _element(frame: Frame, node: ir.Element) -> Value:
    if node.key:
        frame.evaluate(node.key)  # A key picks among the items; none of its text is in the result.
    return frame.evaluate(node.base).element()


def _text(frame: Frame, node: ir.Text) -> Value:
    parts = [frame.evaluate(part) for part in node.parts]
    if any(part.shape == LIST for part in parts):
        items = join(parts[0].fields.get(ANY_ITEM, EMPTY), *(part.element() for part in parts[1:]))
        return Value(parts[0].taints, parts[0].types, {**parts[0].fields, ANY_ITEM: items}, shape=LIST)
    return build_text(parts)


def _items(frame: Frame, node: ir.Items) -> Value:
    fields = {str(index): frame.evaluate(item) for index, item in enumerate(node.items)}
    if node.rest:
        fields[ANY_ITEM] = join(*[frame.evaluate(item) for item in node.rest])
    return Value(fields=fields, shape=LIST)


def _record(frame: Frame, node: ir.Record) -> Value:
    spread = join(*[frame.evaluate(item) for item in node.rest])
    fields = {name: frame.evaluate(item) for name, item in node.fields.items()}
    return Value(spread.taints, fields={**spread.fields, **fields})


def _merge(frame: Frame, node: ir.Merge) -> Value:
    merged = join(*[frame.evaluate(item) for item in node.operands])
    if node.piped:
        return merged.typed(tuple(_piped(kind) for kind in merged.types))
    # A slice moves the items of a list.
    return Value(fields={ANY_ITEM: merged.element()}, shape=LIST) if merged.shape == LIST else merged


def _piped(kind: Hashable) -> Hashable:
    return f"{kind.removesuffix('.pipe')}.pipe" if isinstance(kind, str) else kind


def _operation(frame: Frame, node: ir.Operation) -> Value:
    operands = [frame.evaluate(item) for item in node.operands]
    if node.op == "in":
        frame.tested.update(zip(node.operands, operands))
    elif node.op in ("and", "or"):
        value = join(*operands)
        return Value(value.taints, value.types, value.fields, None, value.shape)
    return external.ANSWERED if any(external.ANSWER in item.types for item in operands) else EMPTY


def _function(frame: Frame, node: ir.Function) -> Value:
    frame.closures.setdefault(node, 0)
    frame.engine.frames[node.parent or frame.function] = frame
    for decorator in node.decorators:
        frame.engine.decorate(node, frame.evaluate(decorator))
    return Value(types=(node,))


EVALUATORS: dict[type, Callable[[Frame, Any], Value]] = {
    ir.Const: _const,
    ir.Name: lambda frame, node: frame.variable(node.name),
    ir.Imported: lambda frame, node: frame.names.imported(frame.module, node),
    ir.Attr: _attr,
    ir.Element: _element,
    ir.Call: calls.call,
    ir.Text: _text,
    ir.Items: _items,
    ir.Record: _record,
    ir.Merge: _merge,
    ir.Operation: _operation,
    ir.Block: lambda frame, node: frame.block_value(node),
    ir.Function: _function,
}
