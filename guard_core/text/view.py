"""A rewritten text that remembers where each part of it came from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence

    Span = tuple[int, int]
    Edit = tuple[int, int, str]

BREAK = "\n\n"  # stands for what an excerpt leaves out; no sentence runs across it


class View:
    """`text`, made from `parent.text` by edits. Offsets are worked out only when they are asked for.

    `disguise` names the trick that the edits undid, if an honest writer has no use for it.
    """

    __slots__ = ("_ascii", "_edits", "_pieces", "disguise", "parent", "text")

    def __init__(
        self,
        text: str,
        parent: View | None = None,
        edits: Callable[[], Iterable[Edit]] = tuple,
        disguise: str = "",
    ) -> None:
        self.text = text
        self.parent = parent
        self.disguise = disguise
        self._edits = edits
        self._pieces: list[tuple[int, int, int, int]] | None = None
        self._ascii: bytes | None = None

    @property
    def ascii(self) -> bytes:
        """One byte for each character, `?` where it is not ASCII. Bytes are searched far faster."""
        if self._ascii is None:
            self._ascii = self.text.encode("ascii", "replace")
        return self._ascii

    def edited(self, edits: Sequence[Edit], disguise: str = "") -> View:
        """`edits` are in order and do not overlap."""
        if not edits:
            return self
        from guard_core.text.cuts import apply_edits

        return View(apply_edits(self.text, edits), self, lambda: edits, disguise)

    def excerpt(self, spans: Iterable[Span]) -> View:
        """Only these parts, which are in order and do not overlap."""
        edges = [0, *(edge for span in spans for edge in span), len(self.text)]
        return self.edited([(start, end, BREAK) for start, end in zip(edges[::2], edges[1::2])])

    def in_parent(self, start: int, end: int) -> Span:
        """A span takes in all of a replacement that it touches, and what was dropped at its edges."""
        left, right = self._locate(start)[0], self._locate(max(start, end - 1))[1]
        return min(left, self._locate(start - 1)[1]) if start else left, max(right, self._locate(end)[0])

    def in_original(self, start: int, end: int) -> Span:
        view = self
        while view.parent is not None:
            start, end = view.in_parent(start, end)
            view = view.parent
        return start, min(end, len(view.text))

    def disguise_at(self, start: int, end: int) -> str:
        """The trick, if any, that hid this span."""
        view = self
        while view.parent is not None:
            shown = view.text[start:end]
            start, end = view.in_parent(start, end)
            if view.disguise and view.parent.text[start : min(end, start + len(shown) + 1)] != shown:
                return view.disguise
            view = view.parent
        return ""

    def _locate(self, position: int) -> Span:
        from bisect import bisect_left

        if self._pieces is None:
            self._pieces, shift = [], 0
            for start, end, new in self._edits():
                self._pieces.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
        index = bisect_left(self._pieces, (position + 1,)) - 1
        if index >= 0:
            _, new_end, old_start, old_end = self._pieces[index]
            if position < new_end:
                return old_start, old_end
            position += old_end - new_end
        return position, position + 1


class Reversed(View):
    __slots__ = ()

    def __init__(self, parent: View) -> None:
        super().__init__(parent.text[::-1], parent, disguise="reversed text")

    def in_parent(self, start: int, end: int) -> Span:
        return len(self.text) - end, len(self.text) - start


def byte_table(default: bytes, **classes: bytes) -> bytes:
    """A table for `bytes.translate` that maps each byte to the one-letter name of its class."""
    table = bytearray(default * 256)
    for name, members in classes.items():
        for member in members:
            table[member] = ord(name)
    return bytes(table)


def runs(shape: bytes, seed: bytes) -> list[Span]:
    """Each stretch of `shape` between two spaces that holds `seed`."""
    found = []
    at = shape.find(seed)
    while at >= 0:
        end = shape.find(b" ", at + len(seed))
        end = len(shape) if end < 0 else end
        found.append((shape.rfind(b" ", 0, at + 1) + 1, end))
        at = shape.find(seed, end)
    return found


def merged(spans: Iterable[Span], gap: int = 0) -> list[Span]:
    """The spans in order, with those that lie within `gap` of each other made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1] + gap:
            result[-1] = (result[-1][0], max(end, result[-1][1]))
        else:
            result.append((start, end))
    return result
