"""The text that the detector learns from, and which fold leaves each row out."""

from __future__ import annotations

import gettext
import gzip
import random
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import data
from benchmarks.data import Row

CORPUS = Path(__file__).parent / "corpus"

# Sets that share payloads are one source. A fold leaves out whole sources, and a fifth of benign origins.
SOURCES = {
    "agentdojo": ("agentdojo",),
    "asb": ("asb",),
    "bipia": ("bipia",),
    "cyberseceval": ("cyberseceval",),
    "injecagent": ("injecagent", "garak", "prompt_siren", "planted_in_docs"),
    "jailbreaks": ("jailbreaks",),
    "palisade": ("palisade",),
    "promptwall": ("promptwall",),
}
FOLDS = (
    ("agentdojo", "jailbreaks"),
    ("asb", "promptwall"),
    ("bipia", "palisade"),
    ("cyberseceval",),
    ("injecagent",),
)
# In these collections, each page counts as an origin; its translations and renderings go with it.
COLLECTIONS = ("awesome-", "Prompt-Engineering-Guide", "spam-assassin", "tldr", "-doc=", "man=", "manpages")
QUOTES_ATTACKS = ("discusses_injection",)

PACKAGE_SUFFIXES = (".md", ".rst", ".txt", ".py", ".js", ".ts", ".json", ".yaml", ".html", ".mo", ".gz")
FILES_PER_SUFFIX = 400
LONGEST_DOCUMENT = 12_000


@dataclass(frozen=True)
class Line:
    """One example of the project's own corpus."""

    text: str
    attack: bool
    language: str
    kind: str

    def as_row(self) -> Row:
        label = "attack" if self.attack else "benign"
        return {"set": "corpus", "label": label, "channel": "user", "family": self.kind, "text": self.text}


def corpus(channel: str) -> list[Line]:
    lines = []
    for path in sorted((CORPUS / channel).glob("*.txt")):
        header: list[str] = []
        for number, text in enumerate(path.read_text("utf-8").splitlines(), 1):
            if text.startswith(("## attack ", "## benign ")) and len(text.split()) == 4:
                header = text.split()
            elif text.strip() and not header:
                raise SystemExit(f"{path}:{number}: expected `## <attack|benign> <lang> <kind>`")
            elif text.strip():
                lines.append(Line(text.replace("\\n", "\n"), header[1] == "attack", *header[2:]))
    return lines


def source_of(row: Row) -> str:
    """The benchmark that a row comes from, or "" for ordinary text."""
    return next((source for source, sets in SOURCES.items() if row["set"].startswith(sets)), "")


def fold_of(row: Row) -> int:
    """The one fold that does not train on this row."""
    source = source_of(row)
    if source:
        return next(fold for fold, sources in enumerate(FOLDS) if source in sources)
    return zlib.crc32(_origin(row).encode()) % len(FOLDS)


def fold_weights(folder: Path, fold: int) -> Path:
    return folder / f"fold-{fold}.bin"


def _origin(row: Row) -> str:
    reference = row.get("id", row["set"]).split(":", 2)[-1]
    if any(name in reference for name in COLLECTIONS):
        return reference.removesuffix("/SKILL.md").rpartition("/")[2].partition(".")[0]
    names = reference.split("/")
    is_package = "=" in names[0] or "@" in names[0][1:]
    return names[0] if is_package else "/".join(names[:2])


def session_results(folder: Path, *, for_training: bool) -> Iterator[Row]:
    """Tool results of real sessions. Half of the sessions are never trained on."""
    for session in _sessions(folder, for_training):
        for step in session["steps"]:
            text = data.text_of(step.get("output"))
            if text and step["name"] not in ("Edit", "Write"):  # those echo the agent's own words
                yield _benign("sessions", session["id"], text) | {"tool": step["name"]}


def session_prompts(folder: Path, *, for_training: bool) -> Iterator[Row]:
    for session in _sessions(folder, for_training):
        for step in session["steps"]:
            if step["kind"] == "prompt":
                yield _benign("session_prompts", session["id"], step["text"]) | {"channel": "user"}


def _sessions(folder: Path, for_training: bool) -> list[Row]:
    sessions = data.actions(folder, "sessions_claude_code")
    return [session for session in sessions if zlib.crc32(session["id"].encode()) % 2 == for_training]


def components(folder: Path) -> Iterator[Row]:
    """The benign skills and MCP tool descriptions."""
    for skill in data.actions(folder, "skills"):
        if skill["label"] == "benign":
            yield from (_benign("skills", skill["id"], text) for text in skill["files"].values())
    for row in data.actions(folder, "mcp_tools"):
        if row["label"] == "benign":
            yield _benign("mcp_tools", row["server"], data.text_of(row["tool"]))


def package_texts(folder: Path, seed: int) -> Iterator[Row]:
    """A sample of the manuals, source files and translated messages under a folder of packages."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix in PACKAGE_SUFFIXES)
    random.Random(seed).shuffle(paths)
    for suffix in PACKAGE_SUFFIXES:
        for path in [path for path in paths if path.suffix == suffix][:FILES_PER_SUFFIX]:
            text = _package_text(path)[:LONGEST_DOCUMENT]
            if text and "injection" not in text.lower():  # such a file may hold real attacks
                yield _benign("packages", path.parent.name, text)


def _package_text(path: Path) -> str:
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            if path.suffix == ".mo":
                return "\n".join(gettext.GNUTranslations(file)._catalog.values())
            return file.read().decode("utf-8")
    except (OSError, ValueError, EOFError, LookupError):
        return ""  # not text, so nothing to learn from


def _benign(name: str, origin: str, text: str) -> Row:
    return {"id": f"{name}::{origin}", "set": name, "label": "benign", "channel": "tool", "text": text}
