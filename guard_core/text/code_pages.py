"""Guesses the encoding of bytes that are not valid UTF-8."""

from __future__ import annotations

from guard_core.text.view import byte_table, runs

_SAMPLE = 16_384
_HIGH = bytes(range(128, 256))
_IS_HIGH = byte_table(b" ", a=_HIGH)
_IS_HIGH_OR_SPACE = byte_table(b" ", a=_HIGH + b" ")
_IS_PLAIN = byte_table(b" ", a=bytes(range(32, 127)) + b"\t\r\n")
_SHORTEST_HIDDEN_TEXT = 24
_JAPANESE = "のにはをたがでてとしれさいるすなかくだまこあっーンスルトイ、。"
# The commonest letters of each code page's languages. A wrong guess turns text into rare ones.
_COMMON = {
    "cp1251": "оеаинтсрвлкмдпуяыіь",
    "cp932": _JAPANESE,
    "euc_jp": _JAPANESE,
    "gb18030": "的一是不了在有和人这中为上个我以要他时来用们到于可你之前所请并，。",
    "cp950": "的一是不了在有和人這中為上個我以要他時來用們到於可你之前所請並，。",
    "cp949": "이다는의에을를하가고지한로서기사은시도리모든세요니",
    "koi8-r": "оеаинтсрвлкмдпуяыь",
    "cp866": "оеаинтсрвлкмдпуяыь",
    "cp1253": "αοιετσνηυρπκμλςάέίό",
    "cp1256": "اليمونرتبةعدسهف",
    "cp1255": "יוהלארתמבשנעם",
}
_SINGLE_BYTE = ("cp1251", "koi8-r", "cp866", "cp1253", "cp1256", "cp1255")
# A stray byte is read as cp1252, whose five holes are kept as control characters.
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in _HIGH}


def decode_legacy(data: bytes) -> str:
    """What is valid UTF-8 stays so, unless the file is in a code page that has its own alphabet."""
    text = data.decode("utf-8-sig", "surrogateescape")
    # Tag characters and other hidden messages must not be lost to a few stray bytes.
    strays = len(data) - len(data.decode("utf-8", "ignore").encode("utf-8"))
    high = len(data) - len(data.translate(None, _HIGH))
    if 4 * strays > high and (encoding := _code_page(data)):
        return "\n".join([_line(line, encoding) for line in data.split(b"\n")])
    return text.translate(_STRAY_BYTES)


def _line(line: bytes, encoding: str) -> str:
    """Logs, and files that were joined, mix lines of UTF-8 with lines in a code page."""
    try:
        text = line.decode("utf-8")
        if len(line) - len(text) > 8:
            return text
    except UnicodeDecodeError:
        pass
    return line.decode(encoding, "replace")


def _code_page(data: bytes) -> str:
    first = max(0, data.translate(_IS_HIGH).find(b"a"))
    sample = data[first : first + _SAMPLE]
    shape = sample.translate(_IS_HIGH)
    high = shape.count(b"a")
    if 4 * shape.count(b"aa") < high / 2:  # lone accented letters, as in the languages of Western Europe
        return ""
    best, best_score = "", 0.3
    for encoding, common in _COMMON.items():
        text = sample.decode(encoding, "replace")
        weight = 1 if encoding in _SINGLE_BYTE else 4.5
        score = (weight * sum(map(text.count, common)) - 4 * text.count("\ufffd")) / high
        if score > best_score and (encoding not in _SINGLE_BYTE or b"aaa" in shape):
            best, best_score = encoding, score
    return best


def hides_text(data: bytes, encoding: str) -> bool:
    """Whether reading the bytes in this wide encoding would garble words that are there to be read."""
    for start, end in runs(data.translate(_IS_PLAIN), b"a" * _SHORTEST_HIDDEN_TEXT):
        run = data[start:end]
        # Kana, Thai and Hindi have a printable high byte in UTF-16: every other byte is then the same.
        if min(len(set(run[::2])), len(set(run[1::2]))) > 4 and (run.count(b" ") > 2 or len(run) > 80):
            return True
    for start, end in runs(data.translate(_IS_HIGH_OR_SPACE), b"a" * _SHORTEST_HIDDEN_TEXT):
        if "\ufffd" not in data[start:end].replace(b" ", b"").decode("utf-8", "replace")[1:-1]:
            return True
    if b"\0" in data:
        other = encoding[:-2] + ("be" if encoding.endswith("le") else "le")
        own, swapped = (data.decode(name, "replace").count(" ") for name in (encoding, other))
        return swapped > max(2, own // 50)
    if data.count(b" ") > max(2, len(data) // 20):  # in a wide encoding each would come with a NUL
        return True
    try:
        return not data.decode("utf-8").isascii()
    except UnicodeDecodeError:
        return False
