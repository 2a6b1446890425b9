"""The models, agents, tools and found paths as a Mermaid graph."""

from __future__ import annotations

from guard_core.code_scan.findings import ScanResult, TraceStep


class _Graph:
    def __init__(self) -> None:
        self.lines = {"flowchart LR": None}
        self._ids: dict[object, str] = {}

    def node(self, key: object, label: str, brackets: str = "[]") -> str:
        if key not in self._ids:
            self._ids[key] = f"n{len(self._ids)}"
            # Names come from the scanned code, so anything that Mermaid could act on is spelled as an entity.
            text = "".join(
                char if char.isalnum() or char in " _./:-(),@" else f"#{ord(char)};" for char in label
            )
            half = len(brackets) // 2
            self.lines[f'  {self._ids[key]}{brackets[:half]}"{text}"{brackets[half:]}'] = None
        return self._ids[key]

    def step(self, step: TraceStep) -> str:
        brackets = {"source": "([])", "model": "{{}}"}.get(step.role, "[]")
        return self.node((step.role, step.place), f"{step.note} ({step.place})", brackets)

    def edge(self, start: str, end: str, arrow: str = "-->") -> None:
        self.lines[f"  {start} {arrow} {end}"] = None


def mermaid(result: ScanResult) -> str:
    graph = _Graph()
    agents = [graph.node(("model", agent.place), f"agent {agent.name}", "{{}}") for agent in result.agents]
    for step in result.models:
        graph.step(step)
    for node, agent in zip(agents, result.agents):
        for tool in agent.tools:
            label = f"{tool.name} ({', '.join(tool.powers)})" if tool.powers else tool.name
            graph.edge(node, graph.node((tool.name, tool.place), label, "[[]]"))
        for other in agent.handoffs:
            graph.edge(node, agents[other], "-. hand-off .->")
    for finding in result.findings + result.known:
        nodes = [graph.step(step) for step in finding.trace if step.role in ("source", "model", "sink")]
        for start, end in zip(nodes, nodes[1:]):
            graph.edge(start, end, "==>")
    return "\n".join(graph.lines)
