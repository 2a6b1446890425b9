"""One rough reading of Python, JavaScript, Perl, Ruby and PHP: strings, names, signs and nested brackets."""

from __future__ import annotations

from guard_core.effects.scope import MAX_DEPTH
from guard_core.effects.shell.escapes import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Token = tuple[str, Any]  # a bracket is its own kind, and holds a list of tokens

STRING, TEMPLATE, COMMAND, NAME, SIGN = "string", "template", "command", "name", "sign"
_PAIRS = {"(": ")", "[": "]", "{": "}"}
_DOUBLE_SIGNS = ("=>", "->", "::", "==", "!=", "<=", ">=", "+=", ".=", "=~", "?.")
_PREFIXES = frozenset(("f", "r", "b", "u", "rb", "br", "fr", "rf"))


class NestingError(Exception):
    pass


def tokenize(text: str, language: str) -> list[Token]:
    stack: list[list[Token]] = [[]]
    comment = {"javascript": ("//",), "php": ("//", "#")}.get(language, ("#",))
    at, size = 0, len(text)
    while at < size:
        char, tokens = text[at], stack[-1]
        if char in " \t\r":
            at += 1
        elif char.isalnum() or char in "_$":
            start, at = at, at + 1
            while at < size and (text[at].isalnum() or text[at] == "_"):
                at += 1
            tokens.append((NAME, text[start:at]))
        elif char in "'\"`":
            at = _string(text, at, language, tokens)
        elif text.startswith(comment, at) and text[at - 1 : at] != "\\":
            at = text.find("\n", at) % (size + 1)
        elif text.startswith("/*", at) and "//" in comment:
            at = text.find("*/", at + 2) % (size + 1) + 2
        elif char in _PAIRS:
            if len(stack) > MAX_DEPTH:
                raise NestingError
            stack.append([])
            tokens.append((char, stack[-1]))
            at += 1
        elif char in ")]}":
            del stack[max(1, len(stack) - 1) :]
            at += 1
        else:
            sign = text[at : at + 2] if text.startswith(_DOUBLE_SIGNS, at) else char
            tokens.append((SIGN, sign))
            at += len(sign)
    return stack[0]


def _string(text: str, at: int, language: str, tokens: list[Token]) -> int:
    quote = text[at] * 3 if language == "python" and text.startswith(text[at] * 3, at) else text[at]
    one_line = quote in ("'", '"') and language in ("python", "javascript")
    start = end = at + len(quote)
    while end < len(text) and not text.startswith(quote, end) and not (one_line and text[end] == "\n"):
        end += 2 if text[end] == "\\" else 1
    prefixed = (
        language == "python" and tokens and tokens[-1][0] == NAME and tokens[-1][1].lower() in _PREFIXES
    )
    prefix = tokens.pop()[1].lower() if prefixed and text[at - 1].isalpha() else ""
    body = text[start:end] if "r" in prefix else unescape(text[start:end])
    if language == "python":
        kind = TEMPLATE if "f" in prefix else STRING
    elif language == "javascript":
        kind = TEMPLATE if quote == "`" else STRING
    else:
        kind = {"`": COMMAND, '"': TEMPLATE}.get(quote, STRING)
    tokens.append((kind, body))
    return end + len(quote) if text.startswith(quote, end) else end


def template_pieces(text: str, language: str) -> list[str]:
    """A template's literal text and its code, by turns."""
    opener = {"python": "{", "javascript": "${", "ruby": "#{"}.get(language, "$")
    first, *rest = text.split(opener)
    pieces = [first]
    for piece in rest:
        if opener == "$":
            end = next(
                (at for at, char in enumerate(piece) if not (char.isalnum() or char == "_")), len(piece)
            )
            end = piece.find("}") + 1 if piece.startswith("ENV{") else end
            pieces += ("$" + piece[:end], piece[end:])
        else:
            code, closed, literal = piece.partition("}")
            pieces += (code, literal) if closed else ("", piece)
    return pieces
