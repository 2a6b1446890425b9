"""The one decision path: load the session, run the checks, decide, save, log.

Nothing here knows the host. An error in one check is a gap, and the other checks still run.
"""

from __future__ import annotations

import os

from guard_core.checks import CHECKS, PROBED
from guard_core.context import Context
from guard_core.events import TOOL_CALL, TOOL_RESULT
from guard_core.files import LocalFiles
from guard_core.policy import Policy
from guard_core.session import Fact, Session
from guard_core.store.records import record_of
from guard_core.verdict import ASK, LIKELY, Finding, Gap, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from guard_core.events import Event
    from guard_core.files import NoFiles
    from guard_core.store import Store

RAISE_ERRORS = False  # the tests switch this on, or failing open would hide their bugs


class Guard:
    """Judges events. Its state is in memory, unless it is given a folder that others may share."""

    def __init__(
        self,
        policy: Policy | None = None,
        state_dir: str | os.PathLike[str] | None = None,
        *,
        _files: NoFiles | None = None,
        _store: Store | None = None,
    ) -> None:
        self.policy = policy or Policy()
        self._files = _files or LocalFiles()
        if _store is not None:
            self._store = _store
        elif state_dir is None:
            from guard_core.store.in_memory import MemoryStore

            self._store = MemoryStore()
        else:
            from guard_core.store.on_disk import DiskStore

            self._store = DiskStore(os.path.expanduser(state_dir))

    def check(self, event: Event) -> Verdict:
        if self.policy.disable or (self.policy.may_pause and self._store.paused()):
            return Verdict(text=event.text)
        gaps: list[Gap] = []
        try:
            session = self._store.session(event.session)
        except OSError as error:
            session = Session()
            gaps.append(_storage_gap("read", error))
        context = self._context(event, session)
        facts = self._run_checks(context, gaps)
        verdict = self._decide(context, gaps)
        facts += _facts_of(context, verdict)
        try:
            self._store.remember(event.session, facts)
            write_log(self._store, self.policy, record_of(event, verdict, facts, session), verdict)
        except OSError as error:
            verdict.gaps.append(_storage_gap("written", error))
        self._announce_gaps(event, session, verdict)
        return verdict

    def _context(self, event: Event, session: Session) -> Context:
        store = self._store
        return Context(event, self.policy, session, self._files, store.fingerprint, self._probe, store.folder)

    def _probe(self, event: Event) -> list[Finding]:
        context = self._context(event, Session())
        self._run_checks(context, [], only=PROBED)
        return context.findings

    def _run_checks(self, context: Context, gaps: list[Gap], only: tuple[str, ...] = ("",)) -> list[Fact]:
        facts: list[Fact] = []
        for switch, module, function in CHECKS[context.event.kind]:
            if (switch and not getattr(self.policy, switch)) or not module.startswith(only):
                continue
            try:
                for item in getattr(__import__(f"guard_core.{module}", fromlist=[function]), function)(
                    context
                ):
                    if isinstance(item, Fact):
                        facts.append(item)
                    elif isinstance(item, Gap):
                        gaps.append(item)
                    elif not self._dismissed(item, context):
                        context.findings.append(item)
            except Exception as error:
                if RAISE_ERRORS:
                    raise
                # The error's own text may quote what was scanned.
                gaps.append(Gap(module, f"failed with {type(error).__name__}", error=True))
        return facts

    def _dismissed(self, finding: Finding, context: Context) -> bool:
        if finding.subject and not finding.action and context.session.has("approved", finding.subject):
            return True
        if not finding.subject and context.event.kind == TOOL_CALL:
            finding.confine_to(context.call_content)
        keys = (finding.key, f"rule:{finding.rule}")
        if any(key in self.policy.allow for key in keys):
            return True
        return self.policy.may_allow and self._store.allowed(keys, context.event.cwd)

    def _decide(self, context: Context, gaps: list[Gap]) -> Verdict:
        findings = context.findings
        if not (findings or gaps):
            return Verdict(text=context.event.text)
        from guard_core.decision import decide

        return decide(context, gaps)

    def _announce_gaps(self, event: Event, session: Session, verdict: Verdict) -> None:
        """Add each gap to the person's line, once a session."""
        new = [str(gap) for gap in verdict.gaps if not session.has("shown", str(gap))]
        if new:
            verdict.notice = (
                f"{verdict.notice} Airlock could not check everything ({'; '.join(new)}).".strip()
            )
            try:
                self._store.remember(event.session, [Fact("shown", gap) for gap in new])
            except OSError:
                pass  # already among the gaps; with no memory it is shown again


def write_log(store: Store, policy: Policy, record: dict[str, Any], verdict: Verdict) -> None:
    """Alerts leave only for what reached the disk: some stores hold records back, or keep none."""
    written = store.log(record, verdict)
    wanted = policy.alert_webhook or policy.alert_telegram_token or policy.alert_otlp_endpoint
    if written and wanted and store.folder and (verdict.findings or verdict.gaps or "trust" in record):
        from guard_core.alerts import hand_over

        verdict.gaps += hand_over(policy, store.folder, record)


def _facts_of(context: Context, verdict: Verdict) -> Iterable[Fact]:
    """What the guard itself remembers: questions, their answers, and cuts."""
    event = context.event
    if event.kind == TOOL_CALL and verdict.action == ASK:
        held = [finding for finding in verdict.findings if finding.severity >= LIKELY]
        if event.attended:
            yield Fact("asked", context.call_key, [finding.subject for finding in held if finding.subject])
        else:
            yield from (Fact("refused", finding.id, finding.message) for finding in held)
    elif event.kind == TOOL_RESULT:
        # A call that was asked about has a result only if the user approved it.
        subjects = context.session.get("asked", context.call_key) if context.session.has("asked") else None
        if subjects is not None:
            yield Fact("answered", context.call_key)
            yield from (Fact("approved", subject) for subject in subjects)
        if verdict.edits:
            from guard_core.ingress.write_back import marker_facts

            yield from marker_facts(verdict.edits)


def _storage_gap(verb: str, error: OSError) -> Gap:
    return Gap("state", f"could not be {verb}: {error.strerror or type(error).__name__}", error=True)
