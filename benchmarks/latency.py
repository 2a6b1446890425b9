"""The hook's time over that of an empty Python hook, one fresh process an event.

python -m benchmarks.latency DATA [--runs N]
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import data
from guard_core import Event, Guard
from guard_core.setup.plugin_copy import write_plugin

EMPTY_HOOK = [sys.executable, "-I", "-S", "-c", "import json, sys; json.load(sys.stdin)"]
COMMAND = "git diff --stat | tail -5 && curl -s https://api.github.com/repos/a/b | jq .name"
SIZES = {"call": 0, "4 KB result": 4_000, "100 KB result": 100_000}
EARLIER_EVENTS = 5_000


def benign_text(folder: Path) -> str:
    return "\n".join(row["text"] for row in data.read_rows(folder / "texts/docs.jsonl.gz"))


def payload(text: str, size: int, run: int, cwd: str, session: str = "new") -> bytes:
    """A different event each run, so that no cache can answer."""
    fields: dict[str, object] = {"session_id": session, "cwd": cwd, "tool_use_id": f"{size}-{run}"}
    if size:
        start = run * 7919 % (len(text) - size)
        fields |= {"hook_event_name": "PostToolUse", "tool_name": "mcp__docs__get_page", "tool_input": {}}
        fields["tool_response"] = [{"type": "text", "text": text[start : start + size]}]
    else:
        fields |= {"hook_event_name": "PreToolUse", "tool_name": "Bash"}
        fields["tool_input"] = {"command": f"{COMMAND} # {run}"}
    return json.dumps(fields, ensure_ascii=False).encode()


def hook_command(plugin: Path) -> list[str]:
    (hook,) = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"]
    return [word.replace("${CLAUDE_PLUGIN_ROOT}", str(plugin)) for word in (hook["command"], *hook["args"])]


def milliseconds(command: Sequence[object], stdin: bytes, home: str) -> float:
    began = time.perf_counter()
    env = {"HOME": home, "PATH": os.defpath}
    subprocess.run(list(map(str, command)), input=stdin, env=env, cwd=home, capture_output=True)
    return 1000 * (time.perf_counter() - began)


def medians(runs: int, *contenders: Callable[[int], float]) -> list[float]:
    """Taken in turns, so that a busy moment slows all alike. The first two rounds only warm up."""
    rounds = [[contender(run) for contender in contenders] for run in range(runs + 2)]
    return [statistics.median(column) for column in zip(*rounds[2:])]


def fill_session(home: str, text: str) -> None:
    guard = Guard(state_dir=Path(home, ".airlock"))
    for number in range(EARLIER_EVENTS):
        passage = text[number * 701 % (len(text) - 4000) :][:4000]
        if number % 20 == 0:
            guard.check(Event.prompt(passage[:300], session="long"))
        elif number % 2:
            command = f"curl -s https://host{number % 200}.example.com/{number}"
            guard.check(Event.tool_call("Bash", {"command": command}, session="long", cwd=home))
        else:
            guard.check(Event.tool_result(passage, tool="Bash", session="long"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=data.data_folder)
    parser.add_argument("--runs", type=int, default=41)
    args = parser.parse_args()
    text = benign_text(args.data)
    with tempfile.TemporaryDirectory() as home:
        writable, read_only = Path(home, "writable"), Path(home, "read-only")
        write_plugin(writable)
        write_plugin(read_only)
        (read_only / "guard_core").chmod(0o555)

        def timer(command: list[str], size: int, session: str = "new") -> Callable[[int], float]:
            return lambda run: milliseconds(command, payload(text, size, run, home, session), home)

        for name, size in SIZES.items():
            commands = (EMPTY_HOOK, hook_command(writable), hook_command(read_only))
            empty, usual, cached = medians(args.runs, *(timer(command, size) for command in commands))
            print(
                f"{name:14} empty {empty:5.1f} ms, hook {usual:5.1f} ms: {usual / empty:.2f}x; "
                f"from a read-only folder {cached / empty:.2f}x"
            )
        fill_session(home, text)
        fresh, long = (timer(hook_command(writable), 0, name) for name in ("first", "long"))
        # The difference is smaller than a machine's changes of pace, so each pair is compared by itself.
        (ratio,) = medians(3 * args.runs, lambda run: long(run) / fresh(run))
        print(f"a call after {EARLIER_EVENTS:,} events: {ratio:.2f}x one in a new session")
        (read_only / "guard_core").chmod(0o755)


if __name__ == "__main__":
    main()
