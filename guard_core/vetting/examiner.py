"""Takes one component through its pin and the guard."""

from __future__ import annotations

import os

from guard_core.events import COMPONENT, Event
from guard_core.store.pins import Pins
from guard_core.supply_chain.flags import flags_for
from guard_core.verdict import Gap
from guard_core.vetting.pinning import compare
from guard_core.vetting.results import CHANGED, Result
from guard_core.vetting.tap import Tap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.guard import Guard
    from guard_core.supply_chain.model import Component

# These change with the work of every day, so a change is shown and needs no acceptance.
_FREE_TO_CHANGE = ("instructions", "settings")


class Examiner:
    def __init__(self, guard: Guard, *, session: str = "vet", cwd: str = "", pinned: bool = True) -> None:
        self._guard = guard
        self._session = session
        self._cwd = cwd or os.getcwd()
        folder = guard._store.folder
        self._pins = Pins(folder) if pinned and folder else None

    def examine(self, component: Component) -> Result:
        result, tap = Result(component), Tap(self._guard)
        try:
            if self._pins:
                self._compare(self._pins, component, result, tap)
        except OSError as error:
            result.gaps.append(_unwritten("pins", error))
        verdict = tap.guard.check(Event(COMPONENT, session=self._session, cwd=self._cwd, component=component))
        try:
            if verdict.findings or verdict.gaps:
                tap.write_log()
        except OSError as error:
            result.gaps.append(_unwritten("log", error))
        result.findings = verdict.findings
        result.gaps += verdict.gaps
        result.facts = [fact for fact in tap.facts if fact.kind != "shown"]
        result.facts += flags_for(component, verdict.findings)
        result.dismissals = [(list(keys), allowed) for keys, allowed in tap.dismissals.items()]
        return result

    def _compare(self, pins: Pins, component: Component, result: Result, tap: Tap) -> None:
        policy, free = self._guard.policy, component.kind in _FREE_TO_CHANGE

        def accepted(content: str) -> bool:
            key = f"component:{content}"
            return key in policy.allow or (policy.may_allow and tap.allowed([key], self._cwd))

        result.status, result.difference = compare(pins, component, result.digest, accepted, follow=free)
        if result.status == CHANGED and not free:
            component.difference = result.difference


def _unwritten(what: str, error: OSError) -> Gap:
    return Gap(what, f"could not be written: {error.strerror or type(error).__name__}", error=True)
