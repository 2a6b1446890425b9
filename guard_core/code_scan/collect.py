"""Turns what the engine found into findings that can be shown and compared."""

from __future__ import annotations

import hashlib
import re
from collections import Counter

from guard_core.code_scan import ir
from guard_core.code_scan.categories import CATEGORIES
from guard_core.code_scan.findings import SEVERITIES, AgentEntry, CodeFinding, ToolEntry, TraceStep
from guard_core.code_scan.flow.agents import powers
from guard_core.code_scan.flow.engine import Engine
from guard_core.code_scan.flow.state import Hit
from guard_core.code_scan.flow.values import BuiltInTool, Step
from guard_core.detect.secrets import redact
from guard_core.text.charset import decode_bytes

MAX_CODE_CHARS = 160
_CONFIDENCES = ("high", "medium", "low")


class Collector:
    def __init__(self, engine: Engine, sources: dict[str, bytes]) -> None:
        self._engine = engine
        self._sources = sources
        self._lines: dict[str, list[str]] = {}
        self._seen: Counter[tuple[str, ...]] = Counter()

    def findings(self) -> list[CodeFinding]:
        hits = sorted(self._engine.paths.values(), key=lambda hit: (_position(hit.sink.step), _joint(hit)))
        findings = [self._finding(hit) for hit in _without_guesses_at_known_sinks(hits)]
        return sorted(findings, key=lambda finding: -SEVERITIES.index(finding.severity))

    def _finding(self, hit: Hit) -> CodeFinding:
        taint, sink = hit.taint, hit.sink
        assert isinstance(taint.origin, Step)
        trace = tuple(self._step(step) for step in (taint.origin, *taint.steps, sink.step))
        severity = "medium" if taint.weakened else CATEGORIES[sink.category].severity
        # No line number and no layout goes in, so that moving or reformatting code changes nothing.
        identity = (sink.category, sink.name, trace[-1].path, trace[-1].function, *_joint(hit))
        self._seen[identity] += 1
        digest = hashlib.sha256(ascii((*identity, self._seen[identity])).encode()).hexdigest()
        confidence = _CONFIDENCES[taint.guessed + taint.loose]
        return CodeFinding(
            sink.category, severity, confidence, trace, taint.weakened, taint.depth, digest[:20]
        )

    def _step(self, step: Step) -> TraceStep:
        path = step.function.module.path
        if path not in self._lines:
            self._lines[path] = re.split(r"\r\n?|\n", decode_bytes(self._sources[path]))
        code = "".join(self._lines[path][step.line - 1 : step.line]).strip()
        return TraceStep(
            step.role, path, step.line, step.function.title, redact(step.note), redact(code)[:MAX_CODE_CHARS]
        )

    def models(self) -> list[TraceStep]:
        return [self._step(step) for step in sorted(self._engine.models, key=_position)]

    def agents(self) -> list[AgentEntry]:
        agents = sorted(self._engine.agents.values(), key=lambda agent: _position(agent.step))
        numbers = {agent: number for number, agent in enumerate(agents)}
        return [
            AgentEntry(
                redact(agent.name),
                agent.framework,
                self._step(agent.step).place,
                tuple(self._tool(tool) for tool in agent.tools),
                tuple(numbers[other] for other in agent.handoffs),
            )
            for agent in agents
        ]

    def _tool(self, tool: ir.Function | BuiltInTool) -> ToolEntry:
        reached = tuple(sorted({sink.category for _, sink in powers(self._engine, tool)}))
        if isinstance(tool, ir.Function):
            return ToolEntry(tool.title, f"{tool.module.path}:{tool.line}", reached)
        return ToolEntry(tool.name, self._step(tool.step).place, reached)


def _without_guesses_at_known_sinks(hits: list[Hit]) -> list[Hit]:
    """One dangerous override would otherwise be reported again for every caller of its base class."""
    sure = [hit for hit in hits if not hit.taint.guessed]
    known = {_position(hit.sink.step) for hit in sure}
    unguarded = {_position(hit.sink.step) for hit in sure if not hit.taint.weakened}
    return [
        hit
        for hit in hits
        if not hit.taint.guessed
        or _position(hit.sink.step) not in (known if hit.taint.weakened else unguarded)
    ]


def _position(step: Step) -> tuple[str, int]:
    return step.function.module.path, step.line


def _joint(hit: Hit) -> tuple[str, ...]:
    return (hit.joint.module.path, hit.joint.title) if hit.joint else ()
