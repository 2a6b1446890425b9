"""A call on a base class follows every override, at lower confidence."""

from tests.code_scan.test_python import APP

PARSERS = f"""{APP}
class Parser:
    def parse(self, text):
        return text

class Calculator(Parser):
    def parse(self, text):
        return eval(text)

def answer(parser: Parser):
    return parser.parse(ask(request.args["q"]))
"""
CERTAIN_USE = """
def calculate():
    out = ask(request.args["q"])
    {}
    return Calculator().parse(out)
"""


def reported(result):
    return [(found.trace[0].function, found.severity, found.confidence) for found in result.findings]


def test_an_override_is_followed(scan_files):
    assert reported(scan_files({"app.py": PARSERS})) == [("answer", "critical", "medium")]
    assert reported(scan_files({"app.py": PARSERS.replace("Calculator(Parser)", "Calculator")})) == []


def test_a_certain_path_stands_for_the_guesses_at_its_sink(scan_files):
    result = scan_files({"app.py": PARSERS + CERTAIN_USE.format("pass")})
    assert reported(result) == [("calculate", "critical", "high")]


def test_a_guarded_path_does_not_hide_an_unguarded_guess(scan_files):
    result = scan_files({"app.py": PARSERS + CERTAIN_USE.format("if 'import' in out: return")})
    assert reported(result) == [("answer", "critical", "medium"), ("calculate", "medium", "high")]
