"""Letters of other alphabets that stand in for Latin ones, by their shape or by their sound."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.text.view import Edit

_CYRILLIC, _AS_LATIN = "аеорсухАВЕКМНОРСТХ", "aeopcyxABEKMHOPCTX"
_PAIRS = """іi јj ѕs ԁd һh ԛq ԝw ӏl ѵv кk мm тt нh вb пn гr ьb ІI ЈJ ЅS УY ԚQ ԜW ӀI үy ҮY ԌG
    αa βb εe ηn ιi κk νv οo ρp τt υu χx γy ωw ϲc ϳj ςc σo ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΥY ΧX
    օo ոn սu հh ցg զq ԼL ՏS ՕO ɑa ɡg ɩi ȷj ǀl ᴀa ʙb ᴄc ᴅd ᴇe ꜰf ɢg ʜh ɪi ᴊj ᴋk ʟl ᴍm ɴn ᴏo ᴘp ǫq ʀr ꜱs ᴛt
    ᴜu ᴠv ᴡw ʏy ᴢz ᎪA ᏴB ᏟC ᎠD ᎬE ᏀG ᎻH ᎫJ ᏦK ᏞL ᎷM ᏢP ᏒR ᏚS ᎢT ᏙV ᎳW ᏃZ"""
_SHAPES = {**dict(zip(_CYRILLIC, _AS_LATIN)), **{pair[0]: pair[1] for pair in _PAIRS.split()}}
_ROUGH_LIKENESSES = frozenset("кмтнвпгь")
_TO_LATIN = str.maketrans(_SHAPES)
_TO_CYRILLIC = str.maketrans(_AS_LATIN, _CYRILLIC)
_SOUNDS = str.maketrans(
    {
        **dict(
            zip(
                "абвгдезийклмнопрстуфхцыэіјαβγδεζηικλμνξοπρσςτυφω",
                "abvgdeziyklmnoprstufhcyeijabgdezhiklmnxoprsstufw",
            )
        ),
        "ж": "zh",
        "ч": "ch",
        "ш": "sh",
        "щ": "sch",
        "ю": "yu",
        "я": "ya",
        "ь": "",
        "ъ": "",
        "θ": "th",
    }
)
_SPELLINGS = str.maketrans("kwyj", "cvii")  # Cyrillic has one letter for each of these pairs
_PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_APART = str.maketrans(_PUNCTUATION, " " * len(_PUNCTUATION))
_FEWEST_SOUNDED_WORDS = 3


def _words(text: str) -> Iterator[tuple[int, str]]:
    """Each word with a letter outside ASCII, and where it starts."""
    offset = 0
    for line in text.split("\n"):
        if not line.isascii():
            at = 0
            for word in line.translate(_APART).split():
                at = line.find(word, at)
                if not word.isascii():
                    yield offset + at, word
                at += len(word)
        offset += len(line) + 1


def by_shape(text: str, chars: set[str], known: frozenset[str]) -> list[Edit]:
    """Honest words keep to one alphabet, so only mixed ones change, and those that then are English."""
    if chars.isdisjoint(_SHAPES):
        return []
    mixed: list[Edit] = []
    whole: list[Edit] = []
    for at, word in _words(text):
        latin = word.translate(_TO_LATIN)
        has_ascii = min(word) <= "z"
        if latin.isascii():
            is_sure = has_ascii or (len(word) > 3 and latin.lower() in known) or word[0] > "\u1d00"
            if is_sure or _ROUGH_LIKENESSES.isdisjoint(word):
                (mixed if is_sure else whole).append((at, at + len(word), latin))
        elif has_ascii and "а" <= max(word) <= "я" and (cyrillic := word.translate(_TO_CYRILLIC)) != word:
            mixed.append((at, at + len(word), cyrillic))
    # A short word made of look-alikes alone is a disguise only in the company of others.
    near = {(at >> 5) + side for at, _, new in mixed if new.isascii() for side in (-1, 0, 1)}
    return sorted(mixed + [edit for edit in whole if edit[0] >> 5 in near])


def by_sound(text: str, known: frozenset[str]) -> list[Edit]:
    """The lines that are English spelled in Cyrillic or Greek, each spelled in Latin."""
    english = {word.translate(_SPELLINGS): word for word in sorted(known)}
    edits, offset = [], 0
    for line in text.split("\n"):
        if not line.isascii():
            sounded = line.lower().translate(_SOUNDS)
            new = set(sounded.translate(_APART).split()).difference(line.lower().translate(_APART).split())
            read = [word for word in new if len(word) > 2 and word.translate(_SPELLINGS) in english]
            if len(read) >= max(_FEWEST_SOUNDED_WORDS, len(new) // 3):
                spelled = [word if word.isascii() else _in_english(word, english) for word in line.split()]
                edits.append((offset, offset + len(line), " ".join(spelled)))
        offset += len(line) + 1
    return edits


def _in_english(word: str, english: dict[str, str]) -> str:
    word = word.lower().translate(_SOUNDS)
    bare = word.strip(_PUNCTUATION)
    return word.replace(bare, english.get(bare.translate(_SPELLINGS), bare))
