"""Agents: which tools each one has, whom it hands off to, and what its input can reach that way."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from guard_core.code_scan import ir
from guard_core.code_scan.flow import calls, external
from guard_core.code_scan.flow.state import Hit, Sink
from guard_core.code_scan.flow.values import (
    EMPTY,
    Agent,
    Arguments,
    BuiltInTool,
    Instance,
    Method,
    Step,
    Taint,
    Value,
    distinct,
    join,
)
from guard_core.code_scan.rules import Rule

if TYPE_CHECKING:
    from guard_core.code_scan.flow.engine import Engine
    from guard_core.code_scan.flow.frame import Frame

GRAPH_ROUNDS = 2  # Edges are not followed, so each node must see what the others wrote.


def create(frame: Frame, rules: dict[str, Rule], name: str, arguments: Arguments, node: ir.Call) -> Value:
    rule = rules["agent"]
    labels = (arguments.pick(key).const for key in ("name", "role"))
    label = next((item for item in labels if isinstance(item, str)), name.rpartition(".")[2])
    step = frame.step("model", node.line, f"agent {label} ({rule.note or name})")
    agent = frame.engine.agents.setdefault(node, Agent(label, rule.note, step))
    _equip(frame, agent, [arguments.pick(which) for which in rule.arguments])
    switch = rules.get("tool")
    if switch and external.is_on(arguments, switch.requires):
        agent.tools[BuiltInTool(switch.requires, switch.category, step)] = None
    instructions = tuple(taint.loosened() for taint in external.text_arguments(arguments))
    return Value(instructions, (name, agent))


def link(frame: Frame, rule: Rule, arguments: Arguments) -> None:
    for agent in _agents(arguments.receiver):
        _equip(frame, agent, [arguments.pick(which) for which in rule.arguments], nodes=rule.nodes)


def _agents(value: Value) -> list[Agent]:
    return [kind for kind in value.types if isinstance(kind, Agent)]


def _equip(frame: Frame, agent: Agent, members: list[Value], nodes: bool = False) -> None:
    for member in members:
        # A function in a graph is a step of it, unless a wrapper such as ToolNode holds it.
        are_nodes = nodes and external.WRAPPED not in member.types
        for kind in member.all_types:
            if isinstance(kind, Agent):
                agent.handoffs[kind] = None
            elif isinstance(kind, (ir.Function, Method)):
                function = kind.function if isinstance(kind, Method) else kind
                (agent.nodes if are_nodes else agent.tools)[function] = None
            elif isinstance(kind, Instance):
                for name in ("_run", "_call"):
                    _equip(frame, agent, [frame.names.member(Value(types=(kind,)), name)])
            elif isinstance(kind, str) and (rule := frame.rules.find(kind).get("tool")) and not rule.requires:
                agent.tools[BuiltInTool(kind, rule.category, agent.step)] = None


def _team(first: Agent) -> dict[Agent, tuple[Step, ...]]:
    """Every agent that `first` can hand off to, with the shortest way there."""
    routes: dict[Agent, tuple[Step, ...]] = {first: (first.step,)}
    queue = [first]
    for agent in queue:
        for other in agent.handoffs:
            if other not in routes:
                routes[other] = (*routes[agent], other.step._replace(note=f"hand-off to {other.step.note}"))
                queue.append(other)
    return routes


def run(frame: Frame, arguments: Arguments, line: int) -> Value | None:
    """The answer of the agent that a call runs, or None if we know of no agent there."""
    started = (
        _agents(arguments.receiver) or _agents(arguments.pick(0)) or _agents(arguments.pick("starting_agent"))
    )
    if not started:
        return None
    frame.calls_model = True
    step = frame.step("call", line, "given to an agent")
    prompt = tuple(taint._replace(steps=(*taint.steps, step)) for taint in external.prompt_taints(arguments))
    return join(*(_run(frame, agent, prompt, line) for agent in started))


def run_tools(frame: Frame, step: Step, tools: Value, prompt: tuple[Taint, ...]) -> None:
    """A model call that is given functions as tools is an agent of its own."""
    if tools.all_types:
        agent = Agent(step.note.rpartition(".")[2], step.note.partition(":")[0], step)
        _equip(frame, agent, [tools])
        if agent.tools:
            _run(frame, frame.engine.agents.setdefault(step, agent), prompt, step.line)


def _run(frame: Frame, first: Agent, prompt: tuple[Taint, ...], line: int) -> Value:
    team = _team(first)
    # The agents of a team share one conversation, so what one of them reads reaches all.
    read = (taint for agent in team for tool in agent.tools for taint in _brought_in(frame.engine, tool))
    prompt = distinct((*prompt, *read))
    state = Value(prompt)
    for node in [node for agent in team for node in agent.nodes] * GRAPH_ROUNDS:
        state = join(state, calls.invoke(frame, Method(node, False), Arguments(EMPTY, [state], {}), line))
    for agent, route in team.items():
        for tool in agent.tools:
            for inner, sink in powers(frame.engine, tool):
                step = Step("call", sink.step.function, sink.step.line, "the agent has this tool")
                if isinstance(tool, ir.Function):
                    step = Step("call", tool, tool.line, f"the agent calls its tool {tool.title}()")
                for taint in prompt:
                    frame.hit(Hit(taint.answered(*route).then(inner, (step,)), sink, agent.step.function))
    return state if first.nodes else Value(distinct([taint.answered(first.step) for taint in prompt]))


def powers(engine: Engine, tool: ir.Function | BuiltInTool) -> Iterator[tuple[Taint, Sink]]:
    """The sinks that the arguments of a tool reach."""
    if isinstance(tool, ir.Function):
        for taint, sink, _ in engine.summary(tool).hits:
            if taint.origin != tool.receiver:
                yield taint, sink
    elif tool.category:
        yield Taint(""), Sink(tool.step._replace(role="sink", note=tool.name), tool.category, tool.name)


def _brought_in(engine: Engine, tool: ir.Function | BuiltInTool) -> list[Taint]:
    if isinstance(tool, ir.Function):
        return [
            taint for taint in engine.summary(tool).returns.all_taints if not isinstance(taint.origin, str)
        ]
    return (
        [] if tool.category else [Taint(tool.step._replace(role="source", note=f"web content: {tool.name}"))]
    )
