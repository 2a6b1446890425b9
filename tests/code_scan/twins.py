"""Sample programs carry both twins: «dangerous¦safe» marks where they differ, and `# sink` the line."""

import re
import textwrap

_CHOICE = re.compile(r"«(.*?)¦(.*?)»", re.S)


def dangerous(text):
    assert _CHOICE.search(text)
    return _CHOICE.sub(r"\1", textwrap.dedent(text))


def safe(text):
    return _CHOICE.sub(r"\2", textwrap.dedent(text))


def sink_line(text):
    return next(number for number, line in enumerate(text.split("\n"), 1) if line.endswith(" sink"))


def found(result):
    assert result.warnings == []
    return [(finding.kind.rule, finding.severity, finding.sink.line) for finding in result.findings]


def assert_twins(scan_files, name, text, rule, severity=None, **options):
    severity = severity or ("critical" if rule in ("code.eval", "code.shell") else "high")
    program = dangerous(text)
    assert found(scan_files({name: program}, **options)) == [(rule, severity, sink_line(program))]
    assert found(scan_files({name: safe(text)}, **options)) == []
