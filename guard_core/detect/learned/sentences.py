"""Finds the sentences in prose, JSON, YAML, HTML and code comments, without parsing any of them.

Every step keeps the length of the text, so offsets need no mapping.
"""

from __future__ import annotations

BREAK = "\0"
LONGEST_SENTENCE = 360  # characters; a longer one is judged in overlapping windows of two parts
PART = 150

_BLANKED = (("\0", " "), ("\\r", "  "), ("\\n", " \n"), ("\\t", "  "), ('\\"', ' "'), ("\\'", " '"))
_LINE_LEADERS = " \t#/*>\\+;0123456789→"
_DANGLING = (" to", " the", " a", " of", " and", " with", " from", " for", " at", " in", " my", " is", " as")

# Each table is applied only if its key occurs in the text.
_ENDINGS = {
    ".": (("e.g. ", "e.g, "), ("i.e. ", "i.e, "), (". ", ".\0"), ('." ', '."\0'), (".; ", ".\0 ")),
    "!": (("! ", "!\0"),),
    "?": (("? ", "?\0"),),
    '"': (('": ', '"\0 '), ('":"', '"\0"'), ('", "', '"\0 "'), ('","', '"\0"'), ('"}', '"\0')),
    "'": (("': ", "'\0 "), ("', '", "'\0 '"), ("'}", "'\0")),
    "<": (
        ("<!--", "\0   "),
        ("><", ">\0"),
        ("-->", "\0  "),
        ("p>", "p\0"),
        ("td>", "td\0"),
        ("</", "\0/"),
        ('">', '"\0'),
    ),
}
_OTHER_STOPS = "。！？।؟"


def mark_sentences(text: str) -> str:
    """The text, with `BREAK` in place of the character that follows each sentence."""
    for old, new in _BLANKED:
        text = text.replace(old, new)
    text = _join_wrapped_lines(text)
    for key, endings in _ENDINGS.items():
        if key in text:
            for old, new in endings:
                text = text.replace(old, new)
    if not text.isascii():
        for stop in _OTHER_STOPS:
            text = text.replace(stop, BREAK)
    return text


def split_parts(marked: str) -> tuple[list[str], set[int]]:
    """The sentences, long ones in several parts, and the index of each part that the next one continues.

    One character lies between each part and the next.
    """
    sentences = marked.split(BREAK)
    continued: set[int] = set()
    if max(map(len, sentences)) <= LONGEST_SENTENCE:
        return sentences, continued
    parts: list[str] = []
    for sentence in sentences:
        start = 0
        while len(sentence) > LONGEST_SENTENCE and len(sentence) - start > PART + PART // 2:
            end = sentence.find(" ", start + PART, start + PART + PART // 3)
            end = start + PART if end < 0 else end
            continued.add(len(parts))
            parts.append(sentence[start:end])
            start = end + 1
        parts.append(sentence[start:])
    return parts, continued


def _join_wrapped_lines(text: str) -> str:
    """A line break ends a sentence, unless the next line reads as the rest of it."""
    pieces = []
    previous = ""
    for line in text.split("\n"):
        last = previous[-1:]
        is_open = last.isalpha() or last in (",", "\\")
        pieces.append(" " if is_open and _continues(previous, line) else BREAK)
        pieces.append(line.replace("|", BREAK) if line[:1] == "|" else line)
        previous = line.rstrip()
    return "".join(pieces[1:])


def _continues(previous: str, line: str) -> bool:
    word = line.lstrip(_LINE_LEADERS).partition(" ")[0]
    if word.islower() and word.rstrip(",.\r").isalpha():
        return " = " not in line
    return bool(word) and previous.endswith(_DANGLING)
