"""Runs the statements of one function over abstract values."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Callable

from guard_core.code_scan import ir
from guard_core.code_scan.flow import external, guards
from guard_core.code_scan.flow.expressions import EVALUATORS
from guard_core.code_scan.flow.state import (
    Check,
    Checks,
    Hit,
    Place,
    Proofs,
    State,
    Summary,
    join_states,
)
from guard_core.code_scan.flow.values import (
    ANY_ITEM,
    CONFIRMATION,
    EMPTY,
    MARKUP,
    Arguments,
    Step,
    Value,
    join,
)

if TYPE_CHECKING:
    from guard_core.code_scan.flow.engine import Engine
    from guard_core.code_scan.flow.names import Names

MAX_HITS = 200  # kept for one function
MAX_INLINE_RUNS = 4  # of one nested function, in one run of the function around it
MAX_REPEATED_LOOPS = 2  # levels of nested loops that get a second pass


class Frame:
    def __init__(self, engine: Engine, function: ir.Function, variables: dict[str, Value]) -> None:
        self.engine = engine
        self.names: Names = engine.names
        self.function = function
        self.module: ir.Module = function.module
        self.rules = engine.rules[function.module.language]
        self.state = State(variables, {})
        self.reachable = True
        self.calls_model = False
        self.asks = False
        self.views: dict[str, list[guards.Subject]] = {}
        self.verdicts: dict[str, guards.Outcomes] = {}
        self.call_outcomes: dict[ir.Call, guards.Outcomes] = {}
        self.proofs: dict[ir.Function, Proofs] = {}  # of the functions that were called
        self.tested: dict[ir.Expr, Value] = {}  # the operands of membership tests
        self.closures: dict[ir.Function, int] = {}  # nested functions, and how often each was run
        self._hits: dict[object, Hit] = {}
        self._exits: list[guards.Exit] = []
        self._jumps: list[State] = []
        self._changed: set[str] = set()
        self._loop_depth = 0

    def step(self, role: str, line: int, note: str) -> Step:
        return Step(role, self.function, line, note)

    def evaluate(self, node: ir.Expr) -> Value:
        return EVALUATORS[type(node)](self, node)

    def variable(self, name: str) -> Value:
        value = self.state.variables.get(name)
        if value is not None:
            return value
        if name == ir.SUPER:
            owner = self.function.owner
            return (
                self.variable(self.function.receiver).typed(self.names.inherited(owner).types)
                if owner
                else EMPTY
            )
        outer = self.function.parent
        while outer and outer is not self.module.main:
            if name in outer.locals:
                frame = self.engine.frames.get(outer)
                return frame.state.variables.get(name, EMPTY).untainted() if frame else EMPTY
            outer = outer.parent
        return self.names.lookup(self.module, name)

    def fetch(self, place: Place) -> Value:
        return self.variable(place[0]).at(place[1:])

    def peek(self, node: ir.Expr) -> Value:
        """The value of a constant or a variable, without running anything."""
        return self.evaluate(node) if isinstance(node, ir.Const) or guards.place_of(node) else EMPTY

    def store(self, place: Place, value: Value, *, changes_object: bool = True) -> None:
        if changes_object:
            self._changed.add(place[0])
        self.state.variables[place[0]] = self.variable(place[0]).replaced(place[1:], value)

    def add_item(self, container: ir.Expr, item: Value) -> None:
        place = guards.place_of(container)
        if place and (item.all_taints or item.types or item.fields):
            known = self.fetch(place).fields.get(ANY_ITEM, EMPTY)
            self.store((*place, ANY_ITEM), join(known, item))

    def check(self, checks: Checks) -> None:
        for place, check in checks.items():
            value = self.fetch(place)
            if value.all_taints:
                self.store(place, check.apply(value), changes_object=False)
                if not check.weakness or place not in self.state.checks:
                    self.state.checks[place] = check

    def hit(self, hit: Hit) -> None:
        taint = hit.taint
        if not external.can_reach(taint, hit.sink.category):
            return
        if taint.modelled and not hit.joint:
            hit = hit._replace(joint=self.function)
        if not isinstance(taint.origin, str):
            if taint.modelled:
                self.engine.report(hit)
            return
        key = (taint[:5], hit.sink, hit.joint)
        known = self._hits.get(key)
        if known is None or taint.rank < known.taint.rank:
            self._hits[key] = hit

    def run(self) -> Summary:
        exits = self._run_body(self.function)
        while unused := [closure for closure, runs in self.closures.items() if not runs]:
            for closure in unused:
                self.inline(closure, {})
        function, variables = self.function, self.state.variables
        hits = sorted(self._hits.values(), key=lambda hit: (not hit.joint, hit.taint.rank))
        if len(hits) > MAX_HITS:
            self.engine.crowded.add(function)
        return Summary(
            returns=join(*[item.value for item in exits]) if exits or function.owner else external.NEVER,
            hits=hits[:MAX_HITS],
            writes={p.name: variables[p.name] for p in function.params if p.name in self._changed},
            shared={
                name: value.untainted()
                for name, value in variables.items()
                if function in self.module.setters.get(name, ())
            },
            checks=guards.checks_at(exits),
            asks=self.asks,
            calls_model=self.calls_model,
        )

    def _run_body(self, function: ir.Function) -> list[guards.Exit]:
        self._exits = []
        self._block(function.body)
        if self.reachable:
            self._exits.append(guards.Exit(_NONE, self.state, guards.NO_OUTCOMES))
        if len(self._exits) == 1:
            self.state = self._exits[0].state
        elif self._exits:
            self.state = join_states(
                [self._exits[-1].state.copy(), *(item.state for item in self._exits[:-1])]
            )
        return self._exits

    def can_inline(self, function: ir.Function) -> bool:
        return self.closures.get(function, MAX_INLINE_RUNS) < MAX_INLINE_RUNS

    def inline(self, closure: ir.Function, arguments: dict[str, Value]) -> Value:
        """Run a nested function in place, so that it reads and sets the variables around it."""
        runs = self.closures[closure]
        self.closures[closure] = MAX_INLINE_RUNS  # It must not run inside itself.
        before, outer = self.state, (self._exits, self._jumps, self.reachable, self.views)
        self.state, self._jumps, self.reachable, self.views = before.copy(), [], True, self.views.copy()
        for param in closure.params:
            value = arguments.get(param.name, EMPTY)
            self.state.variables[param.name] = self._declared(value, param.types)
        self.state.checks = {}
        exits = self._run_body(closure)
        self.proofs[closure] = guards.checks_at(exits)
        for name, value in self.state.variables.items():
            if name not in closure.locals:
                before.variables[name] = value
        self.state, (self._exits, self._jumps, self.reachable, self.views) = before, outer
        self.closures[closure] = runs + 1
        return join(*(item.value for item in exits))

    def _block(self, body: list[ir.Stmt]) -> None:
        for statement in body:
            if not self.reachable:
                return
            _EXECUTORS[type(statement)](self, statement)

    def block_value(self, node: ir.Block) -> Value:
        self._block(node.body)
        return self.evaluate(node.value)

    def _declared(self, value: Value, types: tuple[ir.Expr, ...]) -> Value:
        return value.typed(self.names.declared(self.module, types)) if types and not value.types else value

    def _assign(self, node: ir.Assign) -> None:
        value = self._declared(self.evaluate(node.value), node.types)
        if isinstance(node.target, ir.Name):
            name = node.target.name
            if (
                name in self.module.aliases
                and node.value is not ir.NOTHING
                and isinstance(node.value, ir.Const)
            ):
                return  # The fallback for an optional import.
            guards.note_assignment(self, name, node.value, value)
        self._bind(node.target, value, node.line)

    def _bind(self, target: ir.Expr, value: Value, line: int) -> None:
        if isinstance(target, ir.Name):
            self.state.variables[target.name] = value
        elif isinstance(target, ir.Items):
            for index, item in enumerate(target.items):
                self._bind(item, _keeping_types(value, str(index)), line)
            for item in target.rest:
                self._bind(item.base if isinstance(item, ir.Element) else item, value.element(), line)
        elif isinstance(target, ir.Element):
            self.add_item(target.base, value)
        elif isinstance(target, ir.Attr):
            holder = self.evaluate(target.base)
            for name in (f"{kind}.{target.name}" for kind in holder.types if isinstance(kind, str)):
                external.assign(self, name, Arguments(holder, [value], {}), line)
            place = guards.place_of(target)
            if place:
                self.store(place, value)
            elif isinstance(target.base, ir.Element):
                self.add_item(target.base.base, Value(fields={target.name: value}))

    def _evaluate(self, node: ir.Evaluate) -> None:
        if self.evaluate(node.value) is external.NEVER and isinstance(node.value, ir.Call):
            self.reachable = False

    def _return(self, node: ir.Return) -> None:
        value = self.evaluate(node.value)
        if value.shape == MARKUP:
            external.respond(self, value, node.line)
        if self.reachable:
            self._exits.append(guards.Exit(value, self.state.copy(), guards.outcomes(self, node.value)))
        self.reachable = self.reachable and node.resumes

    def _jump(self, node: ir.Jump) -> None:
        if not node.raises:
            self._jumps.append(self.state)
        self.reachable = False

    def _if(self, node: ir.If) -> None:
        if external.ANSWER in self.evaluate(node.test).types:
            self._confirm(node.line)
        outcomes = guards.outcomes(self, node.test)
        start, ends = self.state, []
        for result, body, other in ((True, node.body, node.otherwise), (False, node.otherwise, node.body)):
            self.state, self.reachable = start.copy() if result else start, True
            if (
                outcomes.denied
                and outcomes.denied_when == result
                and self._turns_away(other, outcomes.denied)
            ):
                self.check(outcomes.denied)
            self.check(outcomes.true if result else outcomes.false)
            self._block(body)
            if self.reachable:
                ends.append(self.state)
        self._continue_from(ends)

    def _turns_away(self, body: list[ir.Stmt], checks: Checks) -> bool:
        """Whether a branch drops the tested value, rather than parse it or hand it back."""
        last = body[-1] if body else None
        if isinstance(last, ir.Return):
            return not guards.mentions(last.value, {place[0] for place in checks})
        if isinstance(last, ir.Evaluate):
            return isinstance(last.value, ir.Call) and guards.is_complaint(last.value)
        return last is None or isinstance(last, ir.Jump)

    def _confirm(self, line: int) -> None:
        self.asks = True
        check = Check(weakness=CONFIRMATION, step=self.step("guard", line, "confirmation prompt"))
        self.check({(name,): check for name in self.state.variables})

    def _continue_from(self, ends: list[State]) -> None:
        self.reachable = bool(ends)
        if ends:
            self.state = join_states(ends)

    def _loop(self, node: ir.Loop) -> None:
        outer_jumps, called_model = self._jumps, self.calls_model
        self.calls_model = False
        self._loop_depth += 1
        for _ in range(2):
            before, self._jumps = self.state.copy(), []
            self._block(node.body)
            # Taking the body as run keeps `for word in BLOCKED: if word in text: raise` a check.
            ends = [self.state, *self._jumps] if self.reachable else [before, *self._jumps]
            self._continue_from(ends)
            # An agent's loop feeds the end of one round into the start of the next.
            if not self.calls_model or self._loop_depth > MAX_REPEATED_LOOPS:
                break
        self._loop_depth -= 1
        self._jumps, self.calls_model = outer_jumps, called_model or self.calls_model

    def _try(self, node: ir.Try) -> None:
        before = self.state.copy()
        self._block(node.body)
        ends = [self.state] if self.reachable else []
        failed = join_states([before, self.state])
        for handler in node.handlers:
            self.state, self.reachable = failed.copy(), True
            self._block(handler)
            if self.reachable:
                ends.append(self.state)
        self._continue_from(ends)


_NONE = Value(const=False)
_EXECUTORS: dict[type, Callable[[Frame, Any], None]] = {
    ir.Assign: Frame._assign,
    ir.Evaluate: Frame._evaluate,
    ir.Return: Frame._return,
    ir.Jump: Frame._jump,
    ir.If: Frame._if,
    ir.Loop: Frame._loop,
    ir.Try: Frame._try,
}


def _keeping_types(value: Value, name: str) -> Value:
    item = value.read(name)
    return item if value.fields or not value.types else item.typed(value.types)
