#!/usr/bin/env python3
"""Run the tests. The first run installs pytest under .tools/; later runs need no network.

--all adds the extras and the real hosts, which are installed on first use. Other arguments go to pytest.
"""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.support import tools

RUNNER = ["pytest", "pytest-xdist"]


def environment(everything):
    """The interpreter that runs the tests."""
    version = "{}.{}".format(*sys.version_info)
    if not everything:
        return tools.python_env(f"tests-{version}", *RUNNER)
    lists = sorted((tools.ROOT / "tests/requirements").glob("*.txt"))
    folder = tools.TOOLS / "python" / f"all-{version}"
    python = folder / "bin/python"

    def install():
        tools.run_installer(sys.executable, "-m", "venv", folder)
        tools.run_installer(python, "-m", "pip", "install", "uv")
        listed = [word for path in lists for word in ("-r", path)]
        tools.run_installer(
            folder / "bin/uv", "pip", "install", "--native-tls", "-p", python, *RUNNER, *listed
        )

    tools.install_once(folder, [path.read_text() for path in lists], install)
    return python


def main(arguments):
    try:
        python = environment("--all" in arguments)
    except RuntimeError as error:
        print(f"The test runner could not be installed: {error}", file=sys.stderr)
        return 2
    parallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadgroup"]
    return subprocess.call([python, "-m", "pytest", "-q", *parallel, *arguments], cwd=tools.ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
