"""Releases with published vulnerabilities. Their wheels are unpacked and read, never installed."""

import zipfile

import pytest

from guard_core.code_scan.rules import FOLDER
from guard_core.code_scan.scan import scan
from tests.support import tools


def unpacked(requirement):
    folder = tools.TOOLS / "releases" / requirement.replace("==", "-")

    def download():
        pip = (tools.python_env("pip", "pip"), "-m", "pip")
        tools.run_installer(*pip, "download", "--no-deps", "--only-binary=:all:", "-d", folder, requirement)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            wheel.extractall(folder)

    return tools.install_once(folder, [requirement], download)


def paths(requirement):
    result = scan(unpacked(requirement), library=True, include_ignored=True)
    return {(item.kind.rule, item.trace[0].function, item.sink.place) for item in result.findings}


@pytest.mark.full
def test_vanna_cve_2024_5565():
    assert paths("vanna==0.5.5") == {("code.eval", "VannaBase.ask", "vanna/base/base.py:1998")}


@pytest.mark.full
def test_langchain_cve_2023_36258_and_cve_2023_29374():
    assert paths("langchain==0.0.131") == {
        ("code.eval", "PALChain._call", "langchain/chains/pal/base.py:64"),
        ("code.eval", "LLMMathChain._call", "langchain/chains/llm_math/base.py:59"),
        ("code.eval", "LLMMathChain._acall", "langchain/chains/llm_math/base.py:59"),
        ("code.shell", "LLMBashChain._call", "langchain/chains/llm_bash/base.py:68"),
        ("code.query", "SQLDatabaseChain._call", "langchain/chains/sql_database/base.py:85"),
        ("code.url", "APIChain._call", "langchain/requests.py:27"),
    }


def test_no_rule_names_the_vulnerable_code():
    rules = (FOLDER / "python.json").read_text(encoding="utf-8").lower()
    assert [
        name for name in ("vanna", "submit_prompt", "plotly", "palchain", "llmmath") if name in rules
    ] == []
