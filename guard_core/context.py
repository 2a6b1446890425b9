"""What a check is given.

A check is a generator function of one `Context`. It yields `Finding`s, `Fact`s to remember and `Gap`s,
and changes nothing. `checks.py` lists the checks for each kind of event.
"""

from __future__ import annotations

import os
import time

from guard_core.digests import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Union

    from guard_core.effects.model import Effects
    from guard_core.events import Event
    from guard_core.files import NoFiles
    from guard_core.policy import Policy
    from guard_core.session import Fact, Session
    from guard_core.verdict import Finding, Gap

    Report = Iterator[Union[Finding, Fact, Gap]]

# Hooks are killed at 30 s and OpenClaw's at 15 s, and a killed hook lets the text through.
SECONDS_PER_EVENT = 12.0


class Context:
    __slots__ = (
        "_effects",
        "deadline",
        "event",
        "files",
        "findings",
        "fingerprint",
        "home",
        "policy",
        "probe",
        "session",
        "state_dir",
    )

    def __init__(
        self,
        event: Event,
        policy: Policy,
        session: Session,
        files: NoFiles,
        fingerprint: Callable[[str], str],
        probe: Callable[[Event], list[Finding]],
        state_dir: str | None,
    ) -> None:
        self.event = event
        self.policy = policy
        self.session = session
        self.files = files
        self.fingerprint = fingerprint  # a keyed digest, safe to store in place of a secret
        self.probe = probe  # what the checks would find in another event; nothing is saved or logged
        self.state_dir = state_dir
        self.home = os.path.expanduser("~")
        self.deadline = time.monotonic() + SECONDS_PER_EVENT
        self.findings: list[Finding] = []  # from earlier checks, less those dismissed or approved
        self._effects: Effects | None = None

    @property
    def effects(self) -> Effects:
        """What the event's call does. Worked out once, and only when asked for."""
        if self._effects is None:
            from guard_core.effects import effects_of

            event = self.event
            self._effects = effects_of(event.tool, event.arguments, event.cwd, self.home, self.files)
        return self._effects

    @property
    def call_key(self) -> str:
        """The same for a call and its result, so that a result need not work out the effects again."""
        return self.event.call_id or digest(self.call_content)

    @property
    def call_content(self) -> str:
        """The call as text, less the `description` that a model words anew at each try."""
        from guard_core.text.strings import Strings

        arguments = self.event.arguments
        return f"{self.event.tool} {Strings(arguments, lambda _, name: name == 'description').text}"

    @property
    def origin(self) -> str:
        """Where a result came from, for people."""
        for name in ("url", "file_path", "path", "uri", "command", "query"):
            value = self.event.arguments.get(name)
            if value and isinstance(value, str):
                return f"{self.event.tool} {value[:1000]}".lstrip()
        return self.event.tool
