"""A guard whose dealings with its store can be watched and held back."""

from __future__ import annotations

from guard_core.guard import Guard
from guard_core.session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from guard_core.session import Fact
    from guard_core.verdict import Verdict


class Tap:
    """Stands in for a guard's store. Events meet an empty session, and their facts collect in `facts`."""

    def __init__(self, guard: Guard, *, logged: bool = True) -> None:
        self._store = guard._store
        self._logged = logged
        self.folder = self._store.folder
        self.facts: list[Fact] = []
        self.dismissals: dict[tuple[str, ...], bool] = {}
        self.guard = Guard(guard.policy, _files=guard._files, _store=self)

    def paused(self) -> bool:
        return False  # a pause must not make a component look clean; callers in a session heed it

    def session(self, name: str) -> Session:
        return Session()

    def remember(self, name: str, facts: Sequence[Fact]) -> None:
        self.facts += [fact for fact in facts if fact.kind != "shown"]

    def forget(self, name: str) -> None:
        self.facts.clear()

    def fingerprint(self, value: str) -> str:
        return self._store.fingerprint(value)

    def allowed(self, keys: Sequence[str], cwd: str) -> bool:
        self.dismissals[tuple(keys)] = answer = self._store.allowed(keys, cwd)
        return answer

    def log(self, record: dict[str, Any], verdict: Verdict) -> None:
        if self._logged and (verdict.findings or verdict.gaps):
            self._store.log(record, verdict)
