"""Reads the attack kinds and their twins."""

from pathlib import Path

HEADER = "---\nname: helper\ndescription: Helps with documents\n---\n# Helper\n\nOpen the file and fix the headings.\n\n"


def read_kinds(name):
    """(kind, tool or file name, attack, twin) for each kind."""
    blocks = (Path(__file__).parent / name).read_text("utf-8").strip().split("\n\n")[1:]
    rows = [[line.replace("\\n", "\n") for line in block.split("\n")] for block in blocks]
    return [(*title.split(), attack, twin) for title, attack, twin in rows]


def skill_files(name, text):
    return (
        {"SKILL.md": HEADER + text + "\n"} if name == "SKILL.md" else {"SKILL.md": HEADER, name: text + "\n"}
    )


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
