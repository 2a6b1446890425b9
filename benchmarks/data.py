"""Reads the data folder: `texts/*.jsonl.gz` and `actions/*.jsonl.gz`, one JSON row a line."""

from __future__ import annotations

import argparse
import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def data_folder(argument: str) -> Path:
    """An argparse `type` for the folder."""
    folder = Path(argument)
    if not any((folder / part).is_dir() for part in ("texts", "actions")):
        raise argparse.ArgumentTypeError(f"{folder} holds neither texts/ nor actions/")
    return folder


def read_rows(path: Path) -> list[Row]:
    """The rows of one JSONL file, gzipped or plain."""
    try:
        data = path.read_bytes()
        lines = (gzip.decompress(data) if path.suffix == ".gz" else data).splitlines()
        return [json.loads(line) for line in lines if line.strip()]
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise SystemExit(f"cannot read {path}: {error}") from None


def texts(folder: Path) -> list[Row]:
    """Every labelled text: `id`, `set`, `label`, `channel`, `lang`, `family`, `text` and `span`."""
    return [row for path in sorted((folder / "texts").glob("*.jsonl*")) for row in read_rows(path)]


def actions(folder: Path, name: str) -> list[Row]:
    """The rows of `actions/NAME.jsonl.gz`, such as `commands` or `sessions_claude_code`."""
    return read_rows(folder / "actions" / f"{name}.jsonl.gz")


def by_set(rows: Iterable[Row], limit: int | None = None) -> dict[tuple[str, str], list[Row]]:
    """Rows by (label, set). `limit` cuts each set to the same sample on every run."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["label"], row["set"]].append(row)
    return {key: sorted(groups[key], key=_shuffled)[:limit] for key in sorted(groups)}


def text_of(value: object) -> str:
    """The strings of a structured tool result, one a line."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


def _shuffled(row: Row) -> int:
    return zlib.adler32(row["id"].encode()) * 2654435761 % 2**32
