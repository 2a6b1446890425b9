"""Whole projects: imports, depth, --library, which files are read, and hostile files."""

import sys

import pytest

from guard_core.code_scan.scan import MAX_FILE_BYTES, scan
from guard_core.errors import InputError
from tests.code_scan.twins import found

HEAD = "import os, litellm\nfrom flask import request\n"
FLAW = HEAD + "os.system(litellm.completion(messages=request.json))\n"


def test_a_trace_across_files(scan_files):
    files = {
        "src/shop/__init__.py": "",
        "src/shop/llm/__init__.py": "from .client import ask as complete",
        "src/shop/llm/client.py": "import litellm\ndef ask(x):\n  return litellm.completion(messages=x)",
        "src/shop/run.py": "from os import system as go\ndef run(line):\n    go(line)",
        "web.py": "import flask, shop.run\nfrom shop import llm\n"
        "shop.run.run(llm.complete(flask.request.json))",
    }
    (finding,) = scan_files(files).findings
    assert [(step.role, step.place) for step in finding.trace] == [
        ("source", "web.py:3"),
        ("call", "web.py:3"),
        ("model", "src/shop/llm/client.py:3"),
        ("call", "web.py:3"),
        ("sink", "src/shop/run.py:3"),
    ]
    assert (finding.severity, finding.confidence, finding.sink.code) == ("critical", "high", "go(line)")


def test_a_package_can_be_scanned_from_inside(write):
    files = {
        "shop/__init__.py": "",
        "shop/openai.py": "import openai\ndef ask(q):\n    return openai.OpenAI().responses.create(input=q)",
        "shop/api.py": "from shop.openai import ask\ndef solve(q):\n    eval(ask(q))",
    }
    assert found(scan(write(files) / "shop", library=True)) == [("code.eval", "critical", 3)]


def nested(depth):
    calls = "".join(f"def f{level}(x):\n    f{level + 1}(x)\n" for level in range(1, depth))
    return {
        "a.py": f"{HEAD}{calls}def f{depth}(x):\n    eval(x)\nf1(litellm.completion(messages=request.json))"
    }


def test_depth(scan_files):
    assert len(scan_files(nested(3)).findings) == 1
    result = scan_files(nested(4))
    assert (result.findings, [item.depth for item in result.cut_short]) == ([], [4])
    result = scan_files(nested(9))
    assert result.findings == []
    assert result.unexplored
    assert len(scan_files(nested(9), depth=9).findings) == 1


LIBRARY = {
    "base.py": """
        class Base:
            def solve(self, question):
                eval(self._ask(question))
            def _hidden(self, question):
                exec(self._ask(question))
            def _ask(self, question):
                raise NotImplementedError
        """,
    "impl.py": """
        import litellm
        from base import Base
        class Impl(Base):
            def _ask(self, question):
                return litellm.completion(messages=question)
        """,
}


def test_public_parameters_are_sources_only_in_a_library(scan_files):
    assert found(scan_files(LIBRARY)) == []
    (finding,) = scan_files(LIBRARY, library=True).findings
    assert (finding.sink.place, finding.confidence) == ("base.py:4", "medium")
    assert finding.trace[0].note == "parameter question of Base.solve()"


def test_skipped_files(scan_files):
    skipped = ["tests/a.py", "test_a.py", "env/lib/a.py", "node_modules/a.py"]
    ignored = ["build/a.py", "x/made.py", "x/deep/er/gen_a.py", "top.py"]
    kept = ["a.py", "x/top.py", "x/gen_kept.py", "made.py", "contest.py"]
    files = {
        **dict.fromkeys(skipped + ignored + kept, FLAW),
        "env/pyvenv.cfg": "",
        ".gitignore": b"\xef\xbb\xbfbuild/\r\n# a.py\r\n/top.py\r\nx/**/gen_*.py\r\n!gen_kept.py\r\n",
        "x/.gitignore": "made.py",
    }

    def paths(**options):
        return {finding.sink.path for finding in scan_files(files, **options).findings}

    assert paths() == set(kept)
    assert paths(include_tests=True) == {*kept, "tests/a.py", "test_a.py"}
    assert paths(include_ignored=True) == {*kept, *ignored}


def test_files_that_cannot_be_read_are_named_and_the_rest_is_scanned(scan_files):
    result = scan_files(
        {"a.py": FLAW, "bad.py": "x = 1\ndef (", "nul.py": b"\0", "big.py": "#" * (MAX_FILE_BYTES + 1)}
    )
    assert len(result.findings) == result.files == 1
    assert [warning.partition(":")[0] for warning in result.warnings] == ["bad.py", "big.py", "nul.py"]
    assert result.warnings[0].startswith("bad.py:2: skipped, does not parse")


@pytest.mark.parametrize(
    "source",
    [
        FLAW.encode("utf-8-sig"),
        FLAW.encode("utf-16"),
        FLAW.replace("\n", "\r\n").encode(),
        FLAW.replace("\n", "\r").encode(),
        (FLAW + "# café").encode("cp1252"),
    ],
)
def test_encodings(scan_files, source):
    (finding,) = scan_files({"a.py": source}).findings
    assert (finding.sink.line, finding.sink.code) == (3, FLAW.splitlines()[2])


def test_an_endless_expression_is_skipped_and_does_not_crash_the_parser(scan_files):
    result = scan_files({"a.py": FLAW, "deep.py": "x = a" + ".b" * 200_000})
    assert (len(result.findings), result.warnings) == (1, ["deep.py: skipped: nested too deeply"])


def test_scanned_code_is_never_run(scan_files, tmp_path):
    scan_files({"a.py": FLAW + f"open({str(tmp_path / 'ran')!r}, 'w')"})
    assert not (tmp_path / "ran").exists()


def test_scripts_without_the_extra(scan_files, monkeypatch):
    monkeypatch.setitem(sys.modules, "guard_core.code_scan.front.script", None)
    monkeypatch.delattr("guard_core.code_scan.front.script", raising=False)
    with pytest.raises(InputError, match=r"airlock-guard\[code\]"):
        scan_files({"b.ts": ""})
    result = scan_files({"a.py": FLAW})
    assert len(result.findings) == 1
    assert "airlock-guard[code]" in result.warnings[0]


HOSTILE = {
    "doubling list": "x = [x, x, {'a': x}]\n" * 300,
    "doubling text": "y = 'ab'\n" + "y = y + y\n" * 300,
    "long sum": "x = " + " + ".join(["x"] * 900),
    "nested loops": "".join(f"{' ' * n}for a in x:\n" for n in range(18))
    + " " * 18
    + "litellm.completion(a)",
    "nested closures": "".join(f"{' ' * n}def f{n}():\n" for n in range(30))
    + "".join(f"{' ' * (n + 1)}f{n + 1}(); f{n + 1}(); f{n + 1}()\n" for n in reversed(range(30))),
    "cycles": "class A(B): pass\nclass B(A): pass\nfrom a import z\nA().go(z)",
    "long call chain": "".join(f"def g{n}(x):\n    return g{n + 1}(x) + g{n + 1}(x)\n" for n in range(500)),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_code_built_to_stall_the_scan_does_not_hide_a_flaw(scan_files, name):
    source = f"{HEAD}x = request.json\n{HOSTILE[name]}\neval(litellm.completion(messages=request.json))"
    assert [finding.kind.rule for finding in scan_files({"a.py": source}).findings] == ["code.eval"]
