"""The rarer expansions: braces, and the operators in `${...}`."""

from __future__ import annotations

from guard_core.effects.globs import fits
from guard_core.effects.model import Data, joined
from guard_core.effects.shell.syntax import TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.scope import Scope
    from guard_core.effects.shell.syntax import Word
    from guard_core.effects.shell.words import Expander

_LONGEST_TRIMMED = 512


def expand_braces(word: Word, scope: Scope) -> list[Word]:
    """`a{b,c}` as `ab` and `ac`. Ranges stay as they are."""
    atoms: Word = []
    for kind, value, quoted in word:
        if kind == TEXT and not quoted:
            marked = value.replace("{", "\0{\0").replace("}", "\0}\0").replace(",", "\0,\0")
            atoms += [(TEXT, piece, False) for piece in marked.split("\0") if piece]
        else:
            atoms.append((kind, value, quoted))
    done, waiting = [], [atoms]
    while waiting:
        atoms = waiting.pop()
        marks = _first_group(atoms)
        scope.spend(10 * len(atoms) * (1 + len(marks)))
        if not marks:
            done.append(atoms)
        for start, end in reversed(list(zip(marks, marks[1:]))):
            waiting.append(atoms[: marks[0]] + atoms[start + 1 : end] + atoms[marks[-1] + 1 :])
    return done


def _first_group(atoms: Word) -> list[int]:
    """Where the braces and commas of the first group to close stand."""
    groups: list[list[int]] = []
    for index, (kind, value, quoted) in enumerate(atoms):
        if kind != TEXT or quoted:
            continue
        if value == "{":
            groups.append([index])
        elif value == "," and groups:
            groups[-1].append(index)
        elif value == "}" and groups and len(marks := groups.pop()) > 1:
            return [*marks, index]
    return []


def expand_parameter(expander: Expander, name: str, prefix: str, operand: Data) -> list[Data]:
    """`${name...}`, where `operand` is all that follows the name."""
    values = expander.variable(name)
    if prefix == "#":
        return [Data("$#").transformed()]
    operation = operand.text
    if operation.startswith("["):
        index, _, operation = operation[1:].partition("]")
        if index.isdecimal() and len(index) < 6 and name in expander.scope.variables:
            values = values[int(index) : int(index) + 1]
    value = joined(values)
    if prefix == "!" and value.text.isidentifier():
        return expander.variable(value.text)
    if prefix == "!":
        value.variables.append("*")
        return [value.transformed()]
    if not operation:
        return values
    sign = operation[:2] if operation[0] == ":" else operation[0]
    word = operand.with_text(operation[len(sign) :])
    if sign in (":+", "+"):
        return [word]
    if sign in (":-", "-", ":=", "="):
        if value.text and (name in expander.scope.variables or value.exact):
            return values
        word.absorb(value)  # the default, unless the environment has a value
        if "=" in sign:
            expander.scope.variables[name] = [word]
        return [word] if word.text or not value.text else values
    if sign in (":?", "?"):
        return values
    edited = _edit(value.text, operation, expander.scope) if value.exact and operand.exact else None
    return [value.absorb(operand).transformed() if edited is None else value.with_text(edited)]


def _edit(text: str, operation: str, scope: Scope) -> str | None:
    sign = operation[:2] if operation[1:2] == operation[0] and operation[0] != ":" else operation[0]
    rest = operation[len(sign) :]
    if sign in ("^^", ",,"):
        return text.upper() if sign == "^^" else text.lower()
    if sign in ("/", "//"):
        old, _, new = rest.partition("/")
        if not old or "*" in old or "?" in old or "[" in old:
            return None
        scope.spend(text.count(old) * len(new))
        return text.replace(old, new, 1 if sign == "/" else -1)
    if sign == ":":
        start, colon, length = rest.partition(":")
        try:
            tail = text[int(start or 0) :]
            return tail[: int(length or 0)] if colon else tail
        except ValueError:
            return None
    if sign[0] not in "#%" or len(text) > _LONGEST_TRIMMED:
        return None
    scope.spend(len(text) * len(text) * (1 + len(rest) // 4))
    sizes = range(len(text) + 1)
    for size in sizes if len(sign) == 1 else reversed(sizes):
        cut = size if sign[0] == "#" else len(text) - size
        if fits(text[:cut] if sign[0] == "#" else text[cut:], rest):
            return text[cut:] if sign[0] == "#" else text[:cut]
    return text
