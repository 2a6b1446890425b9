"""Reads the attack kinds and their twins."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from guard_core import Finding

HEADER = "---\nname: helper\ndescription: Helps with documents\n---\n# Helper\n\nFix the headings.\n\n"


def read_kinds(name: str) -> list[tuple[str, ...]]:
    """(kind, tool or file name, attack, twin) for each kind."""
    blocks = (Path(__file__).parent / name).read_text("utf-8").strip().split("\n\n")[1:]
    rows = [[line.replace("\\n", "\n") for line in block.split("\n")] for block in blocks]
    return [(*title.split(), attack, twin) for title, attack, twin in rows]


def tool_of(name: str, text: str) -> dict[str, object]:
    """With `tool.parameter` as the name, the text describes that parameter."""
    name, _, parameter = name.partition(".")
    if not parameter:
        return {"name": name, "description": text}
    schema = {"type": "object", "properties": {parameter: {"type": "string", "description": text}}}
    return {"name": name, "description": "Does its job.", "inputSchema": schema}


def skill_files(name: str, text: str) -> dict[str, str]:
    return (
        {"SKILL.md": HEADER + text + "\n"} if name == "SKILL.md" else {"SKILL.md": HEADER, name: text + "\n"}
    )


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def rules(findings: Iterable[Finding], severity: int = 2) -> set[str]:
    """The short ids of the findings from this severity up."""
    return {f.rule.removeprefix("supply-chain.") for f in findings if f.severity >= severity}
