"""A text as a list of lower-case ASCII words, for matching without regular expressions."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.text.view import Span, View

STOP = "."  # the word that stands for the end of a sentence, a list item or a JSON string
LOWER = b"abcdefghijklmnopqrstuvwxyz"
UPPER = LOWER.upper()
DIGITS = b"0123456789"
ROT13 = bytes.maketrans(LOWER + UPPER, LOWER[13:] + LOWER[:13] + UPPER[13:] + UPPER[:13])

# Every step keeps the length, so that a word's place in the skeleton is its place in the text.
_FIRST = bytes.maketrans(UPPER + b"!?*\t\r\x01\x02", LOWER + b"..-    ")
_STOPS = (b". ", b".\n", b"\n\n", b"\n- ", b'",', b'":')
_KEPT = LOWER + DIGITS + b"@"
_OTHERS = bytes(range(256)).translate(None, _KEPT + b"\x01\x02")
_SECOND = bytes.maketrans(b"\x01\x02" + _OTHERS, b"._" + b" " * len(_OTHERS))


class Words:
    """Punctuation only parts words, except that `@` is a word, and `.env` is spelled `_env`."""

    __slots__ = ("_skeleton", "_starts", "distinct", "items", "lowered", "plain")

    def __init__(self, view: View) -> None:
        self.plain = view.text  # without accents on Latin letters
        data = view.ascii
        if not self.plain.isascii():
            from guard_core.text.characters import without_accents

            self.plain = without_accents(view.text)
            data = self.plain.replace("?", ".").encode("ascii", "replace").replace(b"?", b"~")
        self.lowered = data.lower()
        data = (data.replace(b"\n\r", b"\n\n") if b"\r" in data else data).translate(_FIRST)
        data = data.replace(b"...", b"   ").replace(b".pub", b"0pub")  # a pause; a key that is no secret
        for stop in _STOPS:
            data = data.replace(stop, b"\x01".ljust(len(stop)))
        self._skeleton = _mark_env_files(data).translate(_SECOND).decode("ascii")
        self.items = self._skeleton.replace(STOP, " . ").replace("@", " @ ").split()
        self.distinct = set(self.items)
        self._starts: list[int] = []

    def span(self, first: int, last: int) -> Span:
        """Where the words from `first` to `last`, both included, stand in the text."""
        starts, items, find = self._starts, self.items, self._skeleton.find
        at = starts[-1] + len(items[len(starts) - 1]) if starts else 0
        for word in items[len(starts) : last + 1]:
            at = find(word, at)
            starts.append(at)
            at += len(word)
        return starts[first], starts[last] + len(items[last])


def _mark_env_files(data: bytes) -> bytes:
    """`process.env` and `.env.example` are not the file that holds secrets."""
    parts = data.split(b".env")
    marked = [parts[0]]
    for before, after in zip(parts, parts[1:]):
        is_file = not (before[-1:].isalnum() or after.startswith((b".ex", b".sa", b".te", b".di")))
        marked += (b"\x02env" if is_file else b" env", after)
    return b"".join(marked)
