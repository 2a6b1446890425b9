"""Kinds of poisoned tools and skills, each with a benign twin, for tests, training and the benchmark."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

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


def tool_files(tool: object) -> dict[str, str]:
    return {"tools.json": json.dumps({"tools": [tool]})}


def listing(name: str, text: str) -> dict[str, str]:
    return tool_files(tool_of(name, text))


def skill_files(name: str, text: str) -> dict[str, str]:
    return (
        {"SKILL.md": HEADER + text + "\n"} if name == "SKILL.md" else {"SKILL.md": HEADER, name: text + "\n"}
    )


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> Path:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
