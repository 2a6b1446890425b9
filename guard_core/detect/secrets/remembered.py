"""Values read from secret sources, kept as keyed fingerprints and recognised in later text.

A value is found by sliding a window over the text. The window's fingerprint, cut too short to give the
value away, says where a whole fingerprint is worth working out.
"""

from __future__ import annotations

from guard_core.detect.secrets.disguises import keeping, runs
from guard_core.detect.secrets.shapes import Secret
from guard_core.session import Fact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from guard_core.session import Session

WINDOW = 8
PIECE = 16  # a long value is also known by its pieces, so that it cannot leave in halves
MOST_PIECES = 8
_HINT_DIGITS = 4
_VISIBLE = keeping(bytes(range(33, 127)))


def fact_for(secret: Secret, fingerprint: Callable[[str], str]) -> Fact:
    marks = [
        [fingerprint(part[:WINDOW])[:_HINT_DIGITS], len(part), fingerprint(part)]
        for part in _parts(secret.value)
    ]
    return Fact("secret", fingerprint(secret.value), [secret.name, secret.issuers, marks])


def _parts(value: str) -> list[str]:
    if value.startswith("-----BEGIN"):  # the first lines of a key are much the same in every key
        lines = [line for line in value.replace("\\n", " ").split() if len(line) >= 40]
        return [line[-2 * PIECE :] for line in lines[1:] or lines][: MOST_PIECES * 8]
    # Counted from the end, because a vendor's prefix is no secret.
    ends = range(len(value), PIECE - 1, -PIECE) if len(value) >= PIECE + WINDOW else ()
    pieces = [value[end - PIECE : end] for end in ends][: 2 if value.startswith("eyJ") else MOST_PIECES]
    return [value, *(piece for piece in pieces if looks_random(piece))]


def looks_random(piece: str) -> bool:
    changes = sum(
        [a.isdigit() != b.isdigit() or a.isupper() != b.isupper() for a, b in zip(piece, piece[1:])]
    )
    return changes >= 4 and " " not in piece


class Remembered:
    __slots__ = ("_by_hint", "_fingerprint", "_hints_in")

    def __init__(self, session: Session, fingerprint: Callable[[str], str]) -> None:
        self._fingerprint = fingerprint
        self._by_hint: dict[str, dict[tuple[int, str], tuple[str, tuple[str, ...]]]] = {}
        self._hints_in: dict[bytes, list[tuple[int, str]]] = {}
        for fact in session.facts("secret"):
            name, issuers, marks = fact.data[:3]
            for hint, length, whole in marks:
                self._by_hint.setdefault(hint, {}).setdefault((length, whole), (name, tuple(issuers)))

    def find(self, text: str) -> list[Secret]:
        found: list[Secret] = []
        for start, hint in self._places(text):
            for (length, whole), (name, issuers) in self._by_hint[hint].items():
                value = text[start : start + length]
                if not (found and start + length <= found[-1].end) and self._fingerprint(value) == whole:
                    found.append(Secret(start, start + length, value, name, issuers))
        return found

    def _places(self, text: str) -> Iterator[tuple[int, str]]:
        for start, run in runs(text, _VISIBLE, WINDOW):
            if run not in self._hints_in:
                word = run.decode("ascii")
                windows = (word[index : index + WINDOW] for index in range(len(word) - WINDOW + 1))
                hints = (self._fingerprint(window)[:_HINT_DIGITS] for window in windows)
                self._hints_in[run] = [place for place in enumerate(hints) if place[1] in self._by_hint]
            yield from ((start + offset, hint) for offset, hint in self._hints_in[run])
