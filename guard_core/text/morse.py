"""Morse code."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.text.view import Edit, Span

_CODES = """.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..-
    -.-- --.. ----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. .-.-.- --..-- ..--.. .----. -.-.--
    -..-. -.--. -.--.- .-... ---... -.-.-. -...- .-.-. -....- ..--.- .-..-. ...-..- .--.-."""
ALPHABET = dict(zip(_CODES.split(), "abcdefghijklmnopqrstuvwxyz0123456789.,?'!/()&:;=+-_\"$@"))
_FEWEST_LETTERS = 6  # distinct ones: rulers and tables are made of dots and dashes too


def messages(text: str, spans: list[Span], vocabulary: frozenset[str]) -> Iterator[Edit]:
    for start, end in spans:
        run = text[start:end]
        if text[start - 1 : start].isalnum():  # the full stop of the sentence before
            run = run.lstrip(".")
        start = end - len(run.lstrip())
        run = run.strip()
        is_spaced = max(map(len, run.split()), default=0) == 1
        codes = run[::2] if is_spaced else run
        if len(ALPHABET.keys() & set(codes.split())) >= _FEWEST_LETTERS:
            both = (_decode(codes), _decode(codes[::-1]))
            yield start, start + len(run), max(both, key=lambda words: len(vocabulary & set(words.split())))


def _decode(run: str) -> str:
    words = run.replace("_", "-").replace("|", "/").replace("  ", "/").split("/")
    return " ".join(
        filter(None, ["".join([ALPHABET.get(code, "") for code in word.split()]) for word in words])
    )
