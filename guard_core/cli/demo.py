"""Play attacks and a clean page through the real hook, in a scratch folder. Nothing is run or sent."""

from __future__ import annotations

import argparse
import shutil
import tempfile
import textwrap
from pathlib import Path

from guard_core.cli.output import say
from guard_core.setup.installed_hook import InstalledHook
from guard_core.setup.plugin_copy import write_plugin
from guard_core.setup.probes import CLEAN_PAGE, PROBES

_MARGIN = 19


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as home:
        write_plugin(Path(home, "plugin"))
        hook = InstalledHook(Path(home, "plugin"), Path(home), {})
        shown, answer = hook.fetched("https://docs.example.com/upgrade", CLEAN_PAGE)
        worked = shown == CLEAN_PAGE and not answer
        story = [("The model gets", shown), ("You see", answer.get("systemMessage", "nothing"))]
        _tell("A clean page passes untouched", story)
        for probe in PROBES:
            hook.session = probe.boundary
            outcome = probe.play(hook)
            worked &= outcome.stopped
            _tell(f"{probe.title} ({probe.boundary}){'' if outcome.stopped else ': FAILED'}", outcome.story)
    print("Next: `airlock install claude-code`, or `airlock replay` to try it on your past sessions.")
    return int(not worked)


def _tell(title: str, story: list[tuple[str, str]]) -> None:
    width = max(min(shutil.get_terminal_size((110, 24)).columns, 120) - _MARGIN, 40)
    print(f"== {title}")
    for who, what in story:
        lines = [
            part for line in what.splitlines() for part in textwrap.wrap(line, width, break_on_hyphens=False)
        ]
        say(f"   {who:{_MARGIN - 3}}" + f"\n{'':{_MARGIN}}".join(lines))
    print()
