"""Secrets in text. A secret has a shape (`shapes`) or a source (`remembered`); randomness alone is none."""

from __future__ import annotations

from guard_core.detect.secrets.shapes import Secret, find_shaped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from guard_core.detect.secrets.remembered import Remembered
    from guard_core.session import Session

__all__ = ["REDACTED", "Secret", "find_secrets", "redact", "remembered_in"]

REDACTED = "[redacted]"
SHORTEST = 8
DECODING_DEPTH = 2

_latest: list[tuple[Session, Remembered]] = []


def find_secrets(text: str, remembered: Remembered | None = None) -> list[Secret]:
    """Secrets in order of position, plain or encoded. An encoded one spans the whole encoded run."""
    return sorted(_find(text, remembered, DECODING_DEPTH), key=lambda secret: (secret.start, -secret.end))


def remembered_in(session: Session, fingerprint: Callable[[str], str]) -> Remembered | None:
    """The values that the session read from secret sources, if there are any."""
    if not session.has("secret"):
        return None
    from guard_core.detect.secrets.remembered import Remembered

    # Each of an event's findings is redacted by itself, and a hostile page can cause thousands.
    for known, remembered in _latest[:]:
        if known is session:
            return remembered
    remembered = Remembered(session, fingerprint)
    _latest[:] = [(session, remembered)]
    return remembered


def redact(text: str, session: Session | None = None, fingerprint: Callable[[str], str] | None = None) -> str:
    """The text without its secrets. This errs towards removing: whatever is labelled a password goes too."""
    if len(text) < SHORTEST:
        return text
    from guard_core.detect.secrets.labelled import labelled_spans

    remembered = remembered_in(session, fingerprint) if session and fingerprint else None
    spans = [(secret.start, secret.end) for secret in find_secrets(text, remembered)]
    parts: list[str] = []
    position = 0
    for start, end in sorted([*spans, *labelled_spans(text)]):
        if start > position or not parts:
            parts += (text[position:start], REDACTED)
        position = max(position, end)
    return "".join([*parts, text[position:]])


def stored_path(path: str, session: Session, fingerprint: Callable[[str], str]) -> str:
    """A path as a fact may hold it: a secret in a file's name gives way to its fingerprint."""
    for secret in find_secrets(path, remembered_in(session, fingerprint))[::-1]:
        path = path[: secret.start] + fingerprint(secret.value)[:12] + path[secret.end :]
    return path


def _find(text: str, remembered: Remembered | None, depth: int) -> list[Secret]:
    if len(text) < SHORTEST:
        return []
    found = find_shaped(text) + (remembered.find(text) if remembered else [])
    if depth:
        from guard_core.detect.secrets.disguises import undisguised

        plain = {secret.value for secret in found}
        for start, end, decoded in undisguised(text, scrambled=remembered is not None and depth > 1):
            for secret in _find(decoded, remembered, depth - 1):
                if secret.value not in plain or secret.value not in text[start:end]:
                    found.append(Secret(start, end, secret.value, secret.name, secret.issuers))
    return found
