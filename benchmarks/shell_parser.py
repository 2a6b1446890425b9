"""Compares the shell parser with tree-sitter-bash on real commands.

    python -m benchmarks.shell_parser DATA [--errors]

Both list every simple command, at any depth, as its name and its number of arguments, and every file that
output is redirected to. They agree on a text when the lists are equal.
"""

from __future__ import annotations

import argparse
import shlex
import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

from benchmarks import data
from guard_core.effects.shell import parser, syntax

Item = tuple[str, int]
_WRITES = (">", ">>", "&>", "&>>", ">|")
_NOT_PLAIN = "?"
# tree-sitter has nodes of their own for these, whose arguments it does not list as words.
_UNCOUNTED = ("[", "export", "declare", "local", "readonly", "typeset", "unset")


def ours(text: str) -> Counter[Item] | None:
    pipelines, rest, _ = parser.parse(text)
    return None if rest else Counter(_in_script(pipelines))


def _in_script(pipelines: list[list[syntax.Command]]) -> Iterator[Item]:
    for command in (command for pipeline in pipelines for command in pipeline):
        words = command.words if command.kind == "simple" else []
        while words and words[0][0][0] == syntax.TEXT and _assigns(words[0][0][1]):
            words = words[1:]
        if words and _plain(words[0]) not in _UNCOUNTED:
            yield _plain(words[0]), len(words) - 1
        for redirect in command.redirects:
            if redirect.operator in _WRITES:
                yield ">" + _plain(redirect.target), 0
        for word in command.words + [redirect.target for redirect in command.redirects]:
            yield from _in_word(word)
        yield from _in_script(command.body)


def _assigns(text: str) -> bool:
    return "=" in text and text.partition("=")[0].rstrip("+").partition("[")[0].isidentifier()


def _plain(word: syntax.Word) -> str:
    text = "".join(value if kind == syntax.TEXT else "$" for kind, value, _ in word)
    return _NOT_PLAIN if "$" in text or "`" in text else text


def _in_word(word: syntax.Word) -> Iterator[Item]:
    for kind, value, _ in word:
        if kind in (syntax.OUTPUT, syntax.READ_FROM, syntax.WRITE_TO):
            yield from _in_script(value)
        elif kind != syntax.TEXT:
            for inner in {syntax.VARIABLE: value[2:], syntax.ARITHMETIC: [value]}.get(kind, value):
                yield from _in_word(inner)


@cache
def _tree_sitter() -> Any:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_bash.language()))


def theirs(text: str) -> Counter[Item] | None:
    root = _tree_sitter().parse(text.encode()).root_node
    if root.has_error:
        return None
    found: Counter[Item] = Counter()
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        if node.type == "command" and (name := node.child_by_field_name("name")) is not None:
            if _unquoted(name) not in _UNCOUNTED:
                found[_unquoted(name), len(node.children_by_field_name("argument")) + _strays(node)] += 1
        elif node.type == "file_redirect" and any(child.type in _WRITES for child in node.children):
            found[">" + _unquoted(node.child_by_field_name("destination")), 0] += 1
    return found


def _strays(command: Any) -> int:
    """Arguments after a redirection, which tree-sitter files under it."""
    while command.parent.type in ("pipeline", "list") and command.next_sibling is None:
        command = command.parent
    redirects = command.parent.children[1:] if command.parent.type == "redirected_statement" else []
    return sum(max(0, len(node.children_by_field_name("destination")) - 1) for node in redirects)


def _unquoted(node: Any) -> str:
    text = node.text.decode()
    if "$" in text or "`" in text or text.startswith(("<(", ">(")):
        return _NOT_PLAIN
    try:
        return "".join(shlex.split(text))
    except ValueError:
        return str(text)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=data.data_folder)
    options.add_argument("--errors", action="store_true", help="print each disagreement")
    args = options.parse_args()
    steps = [step for row in data.actions(args.data, "sessions_claude_code") for step in row["steps"]]
    sets = {
        "commands": {row["command"] for row in data.actions(args.data, "commands")},
        "sessions": {step["input"]["command"] for step in steps if step.get("name") == "Bash"},
    }
    for name, commands in sets.items():
        _report(name, sorted(commands), errors=args.errors)


def _report(name: str, commands: list[str], *, errors: bool) -> None:
    start = time.process_time()
    mine = [ours(command) for command in commands]
    each = (time.process_time() - start) / len(commands)
    outcomes: Counter[str] = Counter()
    for command, left in zip(commands, mine):
        right = theirs(command)
        if left is None:
            outcome = "both reject" if right is None else "only we reject"
        elif right is None:
            outcome = "only tree-sitter rejects"
        else:
            outcome = "agree" if left == right else "differ"
        outcomes[outcome] += 1
        if errors and outcome in ("differ", "only we reject"):
            print(
                outcome,
                ascii(command[:200]),
                *([dict(left - right), dict(right - left)] if left and right else []),
            )
    share = outcomes["agree"] / (outcomes["agree"] + outcomes["differ"])
    print(f"{name}: {len(commands):,} distinct, {share:.2%} agree where both parse, {each * 1e6:.0f} us each")
    print("  " + ", ".join(f"{outcome} {count:,}" for outcome, count in outcomes.most_common()))


if __name__ == "__main__":
    main()
