"""The variables at one point of a function, and what is learned by running all of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, Optional

from guard_core.code_scan import ir
from guard_core.code_scan.flow.values import EMPTY, Step, Taint, Value, join

# A variable and the fields below it.
Place = tuple[str, ...]


class Check(NamedTuple):
    """What a passed test proves of a value. With no field set, it is one of a fixed set of values."""

    safe_for: frozenset[str] = frozenset()
    weakness: str = ""
    step: Step | None = None

    def apply(self, value: Value) -> Value:
        return value.changed(self._change)

    def _change(self, taint: Taint) -> Taint | None:
        if self.safe_for:
            return taint._replace(safe_for=taint.safe_for | self.safe_for)
        if not self.step:
            return None
        if taint.weakened:
            return taint
        return taint._replace(weakened=self.weakness, steps=(*taint.steps, self.step))


Checks = dict[Place, Check]
# What a function has checked if it returns true, false, or at all (None).
Proofs = dict[Optional[bool], Checks]


def common_checks(left: Checks, right: Checks) -> Checks:
    """What holds whichever of two ways was taken: the weaker check, where both have one."""
    return {
        place: max(check, right[place], key=lambda item: (bool(item.weakness), bool(item.safe_for)))
        for place, check in left.items()
        if place in right
    }


class State:
    __slots__ = ("checks", "variables")

    def __init__(self, variables: dict[str, Value], checks: Checks) -> None:
        self.variables = variables
        self.checks = checks

    def copy(self) -> State:
        return State(self.variables.copy(), self.checks.copy())


def join_states(states: list[State]) -> State:
    """Merge `states` into the first of them."""
    first, *others = states
    variables = first.variables
    for other in others:
        for name, value in other.variables.items():
            known = variables.get(name, EMPTY)
            if known is not value:
                variables[name] = join(known, value)
        first.checks = common_checks(first.checks, other.checks)
    return first


class Sink(NamedTuple):
    step: Step
    category: str
    name: str


class Hit(NamedTuple):
    """A taint that reaches a sink. `joint` is the function in which a model's answer was sent its way."""

    taint: Taint
    sink: Sink
    joint: ir.Function | None = None


@dataclass
class Summary:
    """What a function does with its parameters, in terms that any caller can fill in."""

    returns: Value = EMPTY
    hits: list[Hit] = field(default_factory=list)
    writes: dict[str, Value] = field(default_factory=dict)  # parameters whose fields it sets
    shared: dict[str, Value] = field(default_factory=dict)  # globals that it sets
    checks: Proofs = field(default_factory=dict)
    asks: bool = False  # Its result depends on a person's answer.
    calls_model: bool = False
