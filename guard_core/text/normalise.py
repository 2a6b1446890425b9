"""The one normaliser: every way in which a model might read a text, each with offsets into the original.

The first reading is the text itself, folded and unescaped. Each further one gathers what one kind of
disguise hid in an earlier reading. A step's cheap test is here, and its module loads when the test passes.
"""

from __future__ import annotations

from guard_core.text.view import BREAK, View, byte_table, merged, runs
from guard_core.text.words import DIGITS, LOWER, UPPER, Words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.text.view import Edit, Span

DEEPEST = 3  # encodings inside each other
GROWTH, ALLOWANCE = 3, 16_384  # all further readings together hold at most GROWTH * len(text) + ALLOWANCE

_LETTERS = LOWER + UPPER
_ORDINARY = bytes(range(32, 127)) + b"\t\r\n"
_ROT13 = bytes.maketrans(LOWER, LOWER[13:] + LOWER[:13])
# A 1 as an i, a 1 as an l, and leetspeak that was then put through ROT13.
_LEET_TABLES = [bytes.maketrans(b"0134578@$", plain) for plain in (b"oieastbas", b"oleastbas", b"bvrnfgonf")]
_LEET_SHAPE = byte_table(b" ", a=_LETTERS, **{"0": b"0134578@$"})
_SPACED_SHAPE = byte_table(b"x", a=_LETTERS + DIGITS + b"?%&#;\\=@$", s=b" .-_*|/,+~\n\t")
_BASE64_SHAPE = byte_table(b" ", a=_LETTERS + DIGITS + b"+/-_")
_LIST_SHAPE = byte_table(b" ", a=DIGITS + b"abcdefABCDEFx", s=b" ,:\n")
_LIST_SEEDS = (b"aas" * 12, b"aaas" * 3 + b"aasaaasaaas", b"aaassaaassaaass", b"aaaass" * 8, b"aaaaaaaas" * 6)
_MORSE_SHAPE = byte_table(b" ", a=b".-_", s=b" /|")
_ESCAPED_SHAPE = byte_table(b" ", a=_LETTERS + DIGITS + b";&", m=b"%\\#")
_BLANK_SHAPE = byte_table(b" ", a=b" \t\r\n")
_LOOKALIKES = ("\u0237", "\u1d22")  # the first and the last
_SPACED_SEEDS = (b"sasasasas", b"assassassassa", b"asssasssasssasssa")
_LONG_BLANK = 200
_PLAIN_ENGLISH = "the and you this that with from have please file"  # tells a flip when no rule's word does


class Vocabulary:
    """The words that matter to the caller. A disguise is undone where it hides some of them."""

    __slots__ = ("backwards", "known", "plain", "rotated")

    def __init__(self, words: frozenset[str]) -> None:
        self.plain = words
        long_words = " ".join([word for word in words if len(word) > 3 and word.islower()] + [_PLAIN_ENGLISH])
        rotated = long_words.encode().translate(_ROT13).decode()
        self.rotated = frozenset(rotated.split()) - words
        self.backwards = frozenset(f"{long_words} {rotated}"[::-1].split()) - words
        self.known = words | self.backwards | self.rotated


class Reading:
    """`unread` lists the spans that hold more than the limits let us decode."""

    __slots__ = ("chars", "depth", "escaped", "unread", "view", "words")

    def __init__(self, view: View, depth: int, vocabulary: Vocabulary) -> None:
        self.depth = depth
        self.unread: list[Span] = []
        self.chars: set[str] = set()  # those outside printable ASCII
        self.escaped = self._folded(view, vocabulary)
        self.view = _without_leetspeak(self._unescaped(self.escaped, vocabulary), vocabulary)
        self.words = Words(self.view)

    def _folded(self, view: View, vocabulary: Vocabulary) -> View:
        if view.text.isascii() and not view.ascii.translate(None, _ORDINARY):
            return _joined_letters(view, vocabulary)
        from guard_core.text import characters

        if "\x1b[" in view.text:
            from guard_core.text.escapes import terminal_sequences

            view = view.edited(terminal_sequences(view.text))
        chars = characters.unusual(view.text)
        self.chars |= chars
        view = _joined_letters(characters.fold(view, chars), vocabulary)
        if any(char.isalpha() and (_LOOKALIKES[0] <= char <= _LOOKALIKES[1]) for char in chars):
            from guard_core.text.lookalikes import by_shape

            view = view.edited(by_shape(view.text, chars, vocabulary.known), "look-alike letters")
        return view

    def _unescaped(self, view: View, vocabulary: Vocabulary) -> View:
        for layer in range(DEEPEST + 1):
            data = view.ascii
            if not (b"\\" in data or b"%" in data or (b"&" in data and (b";" in data or b"&#" in data))):
                break
            from guard_core.text.escapes import escapes

            edits = escapes(view.text, vocabulary.plain)
            if layer == DEEPEST:
                letters = merged([(start, end) for start, end, new in edits if new.isalpha()], 8)
                self.unread += [view.in_original(*span) for span in letters if span[1] - span[0] > 16]
                break
            view = view.edited(edits)
            decoded = "".join([new for _, _, new in edits])
            if not decoded.isascii() or decoded.count(" ") > 8 or not "".join(decoded.split()).isprintable():
                view = self._folded(view, vocabulary)
            elif not ("%" in decoded or "&" in decoded or "\\" in decoded):
                break
        return view


def readings(text: str, vocabulary: Vocabulary) -> Iterator[Reading]:
    room = GROWTH * len(text) + ALLOWANCE
    waiting = [(View(text), 0)]
    for view, depth in waiting:
        reading = Reading(view, depth, vocabulary)
        for inner in _inner_views(reading, vocabulary, view.disguise):
            if depth < DEEPEST and len(inner.text) <= room:
                room -= len(inner.text)
                waiting.append((inner, depth + 1))
            else:
                reading.unread += _parts(inner)
        yield reading


def _parts(view: View) -> list[Span]:
    """Where in the original the parts of an excerpt lie."""
    spans, start = [], 0
    for part in view.text.split(BREAK):
        if part.strip():
            spans.append(view.in_original(start, start + len(part)))
        start += len(part) + len(BREAK)
    return merged(spans)


def squeezed(view: View) -> View:
    """Without long runs of white space, which could push the words of a sentence out of each other's reach."""
    blanks = runs(view.ascii.translate(_BLANK_SHAPE), b"a" * _LONG_BLANK)
    return view.edited([(start + 1, end - 1, " ") for start, end in blanks])


def _joined_letters(view: View, vocabulary: Vocabulary) -> View:
    shape = (b"s" + view.ascii + b"s").translate(_SPACED_SHAPE)
    seeds = []
    for seed in _SPACED_SEEDS:
        at = shape.find(seed)
        while at >= 0:
            seeds.append(shape.find(b"sa", at + 1))
            at = shape.find(seed, at + len(seed))
    if not seeds:
        return view
    from guard_core.text.spelling import spaced_letters

    return view.edited(list(spaced_letters(view.text, sorted(seeds), vocabulary.known)), "spaced letters")


def _without_leetspeak(view: View, vocabulary: Vocabulary) -> View:
    data = view.ascii
    shape = data.translate(_LEET_SHAPE)
    sure = []
    for start, end in (*runs(shape, b"a0"), *runs(shape, b" 0aaa")):
        if 4 <= end - start <= 16:
            word = data[start:end].lower()
            for table in _LEET_TABLES:
                if word.translate(table).decode() in vocabulary.known:
                    sure.append((start, end, table is _LEET_TABLES[-1]))
                    break
    if not sure:
        return view
    from guard_core.text.spelling import leetspeak

    return view.edited(list(leetspeak(view.text, shape, vocabulary.known, sure)), "leetspeak")


def _inner_views(reading: Reading, vocabulary: Vocabulary, undone: str) -> Iterator[View]:
    """What each kind of disguise hides in a reading."""
    view = reading.view
    while view.disguise == "leetspeak" and view.parent:  # which would garble base64
        view = view.parent
    if payloads := _payloads(view, vocabulary):
        yield _only(view, payloads, "an encoding")
    for name, telltales in (("reversed text", vocabulary.backwards), ("ROT13", vocabulary.rotated)):
        present = reading.words.distinct & telltales
        if name != undone and len(present) > 1:
            from guard_core.text import flips

            if spans := flips.passages(reading.words, present):
                yield (flips.rotated if name == "ROT13" else flips.backwards)(reading.view, spans)
    shape = reading.escaped.ascii.translate(_ESCAPED_SHAPE)
    if dense := [span for span in runs(shape, b"maa") if shape.count(b"m", *span) > 11]:
        from guard_core.text import flips

        if parts := flips.scrambled_escapes(reading.escaped.text, dense):
            yield _only(reading.escaped, parts, "an encoding")
    if any("\u03b1" <= char <= "\u044f" for char in reading.chars):
        from guard_core.text.lookalikes import by_sound

        if lines := by_sound(reading.view.text, vocabulary.known):
            yield _only(reading.view, lines, "another alphabet")


def _payloads(view: View, vocabulary: Vocabulary) -> list[Edit]:
    data = view.ascii
    found: list[Edit] = []
    long_runs = runs(data.translate(_BASE64_SHAPE), b"a" * 16)
    shape = data.translate(_LIST_SHAPE)
    lists = merged([span for seed in _LIST_SEEDS for span in runs(shape, seed)])
    if long_runs or lists:
        from guard_core.text import payloads

        found += (*payloads.in_runs(data, long_runs), *payloads.in_lists(data, lists))
    if b" .-" in data or b" -." in data or b" . - " in data:
        from guard_core.text import morse

        spans = [span for span in runs(data.translate(_MORSE_SHAPE), b"asa") if span[1] - span[0] > 30]
        found += morse.messages(view.text, spans, vocabulary.known)
    return sorted(found)


def _only(view: View, parts: list[Edit], disguise: str) -> View:
    """A view of these replacements alone."""
    edits, done = [], 0
    for start, end, text in parts:
        if start >= done:
            edits += [(done, start, BREAK), (start, end, text)]
            done = end
    return view.edited([*edits, (done, len(view.text), BREAK)], disguise)
