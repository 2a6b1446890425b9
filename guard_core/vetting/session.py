"""Vetting at the start of a Claude Code session.

An index keeps, for each source, the stamps of its files and the facts that its components give a session.
While the stamps hold, nothing is read or judged, and the facts are copied into the new session.
"""

from __future__ import annotations

import os
import time

from guard_core.files import LocalFiles
from guard_core.store.pins import Pins
from guard_core.vetting import discovery, recall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from guard_core.guard import Guard
    from guard_core.vetting.discovery import Source
    from guard_core.vetting.results import Result

    Entry = dict[str, Any]  # a source: stamps, and components: {identity: {digest, facts, dismissals}}

SECONDS_AT_START = 5.0  # what does not fit waits for the next session


def start_line(guard: Guard, session_id: str, project_dir: str) -> str:
    """Vet what is new or changed, and give the session its flags and doubts. Empty if there is no news."""
    policy, store = guard.policy, guard._store
    if policy.disable or not policy.vetting or store.folder is None:
        return ""
    start = _Start(guard, session_id, project_dir, Pins(store.folder))
    try:
        start.load("index:user", discovery.claude_code_user())
        start.load(f"index:{project_dir}", discovery.claude_code_project(project_dir))
        start.load_live_tools()
    finally:
        start.remember()
    if not (start.results or start.postponed):
        return ""
    from guard_core.vetting.news import line_about

    return line_about(start.results, start.postponed)


class _Start:
    def __init__(self, guard: Guard, session_id: str, project_dir: str, pins: Pins) -> None:
        self._guard = guard
        self._session_id = session_id
        self._project_dir = project_dir
        self._pins = pins
        self._deadline = time.monotonic() + SECONDS_AT_START
        self._components: dict[str, Entry] = {}
        self.results: list[Result] = []
        self.postponed = 0

    def load(self, name: str, sources: Iterable[Source]) -> None:
        index, rules = self._pins.load(name), recall.rules_in_force(self._guard)
        known = index.get("sources", {}) if index.get("rules") == rules else {}
        entries = {}
        for source in sources:
            if not _is_airlock(source):
                entry = known.get(source.path)
                entries[source.path] = entry if entry and self._holds(entry) else self._read(source, entry)
                self._components.update(entries[source.path]["components"])
        if entries != known:
            self._pins.save(name, {"rules": rules, "sources": entries})

    def _holds(self, entry: Entry) -> bool:
        stamp = LocalFiles().stamp
        if not entry["stamps"] or any(stamp(path) != seen for path, seen in entry["stamps"].items()):
            return False
        return all(map(self._same_dismissals, entry["components"].values()))

    def _same_dismissals(self, component: Entry) -> bool:
        return recall.same_dismissals(self._guard, component, self._project_dir)

    def _read(self, source: Source, entry: Entry | None) -> Entry:
        """Without stamps, the entry is looked at again in the next session."""
        before = entry["components"] if entry else {}
        if time.monotonic() > self._deadline:
            self.postponed += 1
            return {"stamps": {}, "components": before}
        from guard_core.vetting.sources import read_source

        reading, components, settled = read_source(source), {}, True
        for component in reading.components:
            old = before.get(component.identity)
            if old and old["digest"] == component.digest() and self._same_dismissals(old):
                components[component.identity] = old
            elif time.monotonic() > self._deadline:
                self.postponed += 1
                settled = False
            else:
                from guard_core.vetting.examiner import Examiner

                result = Examiner(self._guard, session=self._session_id, cwd=self._project_dir).examine(
                    component
                )
                self.results.append(result)
                components[component.identity] = recall.kept(result)
                if any(gap.error for gap in result.gaps):
                    settled = False
        return {"stamps": reading.stamps if settled else {}, "components": components}

    def load_live_tools(self) -> None:
        for server, tools in self._pins.load(recall.LIVE_TOOLS).get("servers", {}).items():
            if server in self._components and not self._all_allowed(tools["causes"]):
                self._components[f"tools:{server}"] = tools

    def _all_allowed(self, causes: list[list[str]]) -> bool:
        allowed = self._guard._store.allowed
        return bool(causes) and all(allowed(keys, self._project_dir) for keys in causes)

    def remember(self) -> None:
        recall.remember(self._guard, self._session_id, self._components.values(), self.results)


def _is_airlock(source: Source) -> bool:
    """By where it runs from. Any plugin could take the name."""
    own = os.environ.get("CLAUDE_PLUGIN_ROOT")
    return bool(source.plugin and own and os.path.realpath(own) == os.path.realpath(source.path))
