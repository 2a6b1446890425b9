"""Finds what a call or an attribute refers to, and applies the summaries of scanned functions."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from guard_core.code_scan import ir
from guard_core.code_scan.flow import external, guards
from guard_core.code_scan.flow.state import Check, Checks, Hit, Proofs, Summary
from guard_core.code_scan.flow.values import (
    ANY_ITEM,
    EMPTY,
    LIST,
    Arguments,
    Decorated,
    Instance,
    Method,
    Step,
    Taint,
    Value,
    distinct,
    join,
)

if TYPE_CHECKING:
    from guard_core.code_scan.flow.frame import Frame

_ADDS_ITEM = frozenset(
    {"append", "add", "push", "insert", "unshift", "appendleft", "put", "set", "setdefault"}
)
_ADDS_ITEMS = frozenset({"extend", "update"})
# Facts about a response, which hold none of its text.
_TEXTLESS_FIELDS = frozenset({"status_code", "status", "ok", "length", "usage", "finish_reason", "__name__"})


def attribute(frame: Frame, base: Value, name: str, line: int) -> Value:
    held = EMPTY if name in _TEXTLESS_FIELDS else base.read(name)
    if not base.types or (held.types and name in base.fields):
        return held
    member = frame.names.member(base, name)
    if member is EMPTY:
        return held
    getters = [kind for kind in member.types if isinstance(kind, Method) and kind.function.kind == "property"]
    if getters:
        return join(*(invoke(frame, getter, Arguments(base, [], {}), line) for getter in getters))
    if name in base.fields:
        return held.typed(member.types)
    return external.read(frame, join(held, member), line)


def call(frame: Frame, node: ir.Call) -> Value:
    callee, receiver, name = node.callee, EMPTY, ""
    if isinstance(callee, ir.Attr) and not callee.keyed:
        receiver, name = frame.evaluate(callee.base), callee.name
        target = receiver.fields.get(name, EMPTY)
        if not target.types and receiver.types:
            target = frame.names.member(receiver, name)
    else:
        target = frame.evaluate(callee)
    arguments = Arguments(
        receiver,
        [frame.evaluate(item) for item in node.args],
        {key: frame.evaluate(item) for key, item in node.keywords.items()} if node.keywords else {},
        join(*[frame.evaluate(item) for item in node.spread]) if node.spread else EMPTY,
    )
    results = [result for kind in target.types if (result := _call_one(frame, kind, target, arguments, node))]
    result = join(*results) if results else unresolved(frame, name, arguments, node)
    if not name:
        result = _plain_call(frame, target, arguments, result)
    title = name or (callee.name if isinstance(callee, ir.Name) else "")
    if guards.sounds_like_a_check(title) and not any(isinstance(kind, str) for kind in target.types):
        return _named_check(frame, title, result, node)
    return result


def _plain_call(frame: Frame, target: Value, arguments: Arguments, result: Value) -> Value:
    """Add what is known of a call that is not a method's, beyond what its target returns."""
    if target.taints and not target.types:
        # Such as the `$` of a parsed page: a function that was built from text hands it out.
        return join(result, Value(tuple([taint for taint in target.taints if taint.loose])))
    if frame.module.language == ir.JAVASCRIPT:
        kinds = [kind for value in arguments.positional for kind in value.types]
        inner = [Decorated(k) if isinstance(k, ir.Function) else k for k in kinds]
        if wrapped := [kind for kind in inner if isinstance(kind, Decorated)]:
            return result.typed(tuple(dict.fromkeys((*result.types, *wrapped))))
    return result


def _call_one(
    frame: Frame, kind: Hashable, target: Value, arguments: Arguments, node: ir.Call
) -> Value | None:
    if isinstance(kind, str):
        return external.call(frame, kind, target, arguments, node)
    if isinstance(kind, ir.Function):
        return invoke(frame, Method(kind, False), arguments, node.line, node)
    if isinstance(kind, Method):
        return invoke(frame, kind, arguments, node.line, node)
    if isinstance(kind, ir.Class):
        return _construct(frame, kind, arguments, node)
    if isinstance(kind, Instance):
        operator = frame.names.member(Value(types=(kind,)), "__call__")
        arguments = arguments._replace(receiver=target)
        found = [item for item in operator.types if isinstance(item, (str, Method))]
        results = [result for item in found if (result := _call_one(frame, item, operator, arguments, node))]
        return join(*results) if results else None
    return None


def unresolved(frame: Frame, method: str, arguments: Arguments, node: ir.Call) -> Value:
    receiver = arguments.receiver
    if isinstance(node.callee, ir.Attr) and arguments.positional:
        if method in _ADDS_ITEM:
            frame.add_item(node.callee.base, arguments.positional[-1])
        elif method in _ADDS_ITEMS:
            frame.add_item(node.callee.base, arguments.positional[0].element())
    tools = [kind for kind in receiver.types if isinstance(kind, ir.Function)]
    if tools and method in ("invoke", "ainvoke", "run"):  # A decorator has made the function a tool.
        payload = arguments.pick(0)
        arguments = Arguments(EMPTY, [], {}, payload)
        return join(*(invoke(frame, Method(tool, False), arguments, node.line) for tool in tools))
    return external.unknown_call(frame, method, arguments, node.line)


def _named_check(frame: Frame, title: str, result: Value, node: ir.Call) -> Value:
    """Text that survives a function called `sanitize` or the like is still reported, as medium."""
    step = frame.step("guard", node.line, f"{title}() is not an allow-list")
    check = Check(weakness=guards.NAME_ONLY, step=step)
    frame.check({place: check for place in map(guards.place_of, node.args) if place})
    return check.apply(result)


def _construct(frame: Frame, cls: ir.Class, arguments: Arguments, node: ir.Call) -> Value:
    names = frame.names
    instance = Value(types=(Instance(cls, exact=True),))
    if names.is_enum(cls):
        return instance
    lineage = names.lineage(cls)
    classes = [base for base in lineage if isinstance(base, ir.Class)]
    constructor = next(
        (base.methods[ir.CONSTRUCTOR] for base in classes if ir.CONSTRUCTOR in base.methods), None
    )
    if constructor and constructor.params:
        bound = bind(constructor, arguments._replace(receiver=instance))
        application = _Application(frame, Method(constructor, False), bound, node.line)
        application.send_hits()
        written = application.summary.writes.get(constructor.receiver)
        return application.fill(written).typed(instance.types) if written else instance
    # Without a constructor of its own, it is a record of its declared fields.
    declared = {name: (base, field) for base in reversed(classes) for name, field in base.fields.items()}
    fields = {**arguments.spread.fields, **dict(zip(declared, arguments.positional)), **arguments.keywords}
    for name, (base, field) in declared.items():
        if field.types and names.is_textless(base.module, field.types):
            fields[name] = EMPTY
    record = Value(arguments.spread.taints, instance.types, fields)
    validates = node.spread and any(
        isinstance(base, str) and base.startswith("pydantic.") for base in lineage
    )
    return Check(external.EVERY_CATEGORY).apply(record) if validates else record


def bind(function: ir.Function, arguments: Arguments) -> dict[str, Value]:
    positional = arguments.positional
    if function.receiver:
        # `Base.method(self, ...)` passes the receiver by hand.
        unbound = function.kind == "method" and ir.Class in map(type, arguments.receiver.types)
        positional = positional if unbound else [arguments.receiver, *positional]
    bound, keywords = {}, dict(arguments.keywords)
    for index, param in enumerate(function.params):
        if param.collects == "*":
            bound[param.name] = Value(fields={ANY_ITEM: join(*positional[index:])}, shape=LIST)
            positional = []
        elif param.collects:
            bound[param.name] = join(Value(fields=keywords), arguments.spread)
        elif index < len(positional):
            bound[param.name] = positional[index]
        elif param.name in keywords:
            bound[param.name] = keywords.pop(param.name)
        else:
            bound[param.name] = arguments.spread.read(param.name)
    return bound


def invoke(
    frame: Frame, method: Method, arguments: Arguments, line: int, node: ir.Call | None = None
) -> Value:
    function = method.function
    bound = bind(function, arguments)
    if frame.can_inline(function):
        result = frame.inline(function, bound)
        if node:
            _apply_proofs(frame, node, frame.proofs[function], dict(zip(bound, node.args)))
        return result
    if method.guessed and frame.function.public:
        frame.engine.reached_overrides.add(function)
    application = _Application(frame, method, bound, line)
    application.send_hits()
    summary = application.summary
    returns, frame.proofs[function] = summary.returns, summary.checks
    if returns is external.NEVER:
        return returns
    result = application.fill(Value(returns.all_taints, returns.types) if method.guessed else returns)
    if node and not method.guessed and (summary.writes or summary.checks):
        application.affect_caller(node)
    if summary.asks:
        return result.typed((*result.types, external.ANSWER))
    if function.returns and not result.types:
        return result.typed(frame.names.declared(function.module, function.returns))
    return result


def _is_unchanged(taint: Taint) -> bool:
    return isinstance(taint.origin, str) and not (taint.modelled or taint.loose)


class _Application:
    """One call of a scanned function: its summary, with the caller's values in place of its parameters."""

    def __init__(self, frame: Frame, method: Method, bound: dict[str, Value], line: int) -> None:
        self.frame = frame
        self.function, self.guessed = method
        self.bound = bound
        self.line = line
        self._filled: dict[Value, Value] = {}
        self._entry: tuple[Step, ...] = ()
        self.summary: Summary = frame.engine.summary_for(self.function, bound)
        frame.calls_model |= self.summary.calls_model

    def _passed(self, taint: Taint) -> Value:
        return self.bound.get(taint.origin, EMPTY).at(taint.path) if isinstance(taint.origin, str) else EMPTY

    def _step(self, verb: str) -> tuple[Step, ...]:
        return (self.frame.step("call", self.line, f"{verb} {self.function.title}()"),)

    def _entered(self) -> tuple[Step, ...]:
        self._entry = self._entry or self._step("passed to")
        return self._entry

    def send_hits(self) -> None:
        for inner, sink, joint in self.summary.hits:
            passed = self._passed(inner).all_taints
            if passed and self._within_horizon(inner):
                steps = self._entered()
                for taint in passed:
                    self.frame.hit(Hit(taint.then(inner, steps, self.guessed), sink, joint))

    def _within_horizon(self, inner: Taint) -> bool:
        engine = self.frame.engine
        if inner.depth >= engine.horizon:
            engine.unexplored.add(self.frame.function)
        return inner.depth < engine.horizon

    def fill(self, value: Value) -> Value:
        if not value.all_taints:
            return value
        if value not in self._filled:
            self._filled[value] = self._fill(value)
        return self._filled[value]

    def _fill(self, value: Value) -> Value:
        fields = value.fields and {name: self.fill(item) for name, item in value.fields.items()}
        if len(value.taints) == 1 and _is_unchanged(inner := value.taints[0]) and not self.guessed:
            # It may be the very object that was passed, whose fields must stay apart.
            passed = self._passed(inner).changed(lambda taint: taint.then(inner, ()))
            types = value.types or tuple(kind for kind in passed.types if isinstance(kind, Instance))
            return Value(passed.taints, types, {**passed.fields, **fields}, None, value.shape or passed.shape)
        return Value(distinct(self._fill_taints(value.taints)), value.types, fields, None, value.shape)

    def _fill_taints(self, taints: tuple[Taint, ...]) -> list[Taint]:
        filled = []
        for inner in taints:
            if isinstance(inner.origin, str):
                passed = self._passed(inner).all_taints
                if passed and self._within_horizon(inner):
                    steps, guessed = self._entered() if inner.steps else (), self.guessed and inner.modelled
                    for taint in passed:
                        filled.append(taint.then(inner, steps, guessed))
            elif self._within_horizon(inner):
                steps, guessed = inner.steps + self._step("returned by"), inner.guessed or self.guessed
                filled.append(inner._replace(steps=steps, depth=inner.depth + 1, guessed=guessed))
        return filled

    def affect_caller(self, node: ir.Call) -> None:
        """Carry what the function set or checked over to the variables that were passed to it."""
        function, frame = self.function, self.frame
        names = [param.name for param in function.params if not param.collects]
        passed = node.args
        if function.receiver and isinstance(node.callee, ir.Attr) and self.bound[names[0]] is not EMPTY:
            base = node.callee.base
            if isinstance(base, ir.Name) and base.name == ir.SUPER:
                passed = [ir.Name(frame.function.receiver), *passed]
            elif not any(isinstance(kind, ir.Class) for kind in frame.peek(base).types):
                passed = [base, *passed]
        elif function.receiver:
            passed = [ir.NOTHING, *passed]
        nodes = {**dict(zip(names, passed)), **node.keywords}
        for name, written in self.summary.writes.items():
            place = guards.place_of(nodes.get(name, ir.NOTHING))
            if place:
                self._write(place, written)
        _apply_proofs(frame, node, self.summary.checks, nodes)

    def _write(self, place: tuple[str, ...], written: Value) -> None:
        value = self.frame.fetch(place)
        fields = dict(value.fields)
        for name, item in written.fields.items():
            filled = self.fill(item)
            if name in fields and name == ANY_ITEM:
                fields[name] = join(fields[name], filled)
            elif name in fields or filled.all_taints or filled.types:
                fields[name] = filled
        self.frame.store(place, Value(value.taints, value.types, fields, None, value.shape))


def _apply_proofs(frame: Frame, node: ir.Call, proofs: Proofs, passed: dict[str, ir.Expr]) -> None:
    def checks(result: bool | None) -> Checks:
        return {
            (*subject.place, *place[1:]): check
            for place, check in proofs.get(result, {}).items()
            for subject in guards.subjects(frame, passed.get(place[0], ir.NOTHING))
            if subject.view == "same" or check.weakness or check.safe_for
        }

    if proofs:
        frame.call_outcomes[node] = guards.Outcomes(checks(True), checks(False), {})
        frame.check(checks(None))
