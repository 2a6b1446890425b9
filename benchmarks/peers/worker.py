"""Runs a Python hook's `main` for each line of input, so that it imports and loads only once.

PEER_PYTHON worker.py MODULE [ARGUMENT ...]

Each line of output is the hook's [exit status, stdout, stderr].
"""

import contextlib
import importlib
import io
import json
import sys


def main() -> None:
    del sys.argv[0]
    hook = importlib.import_module(sys.argv[0]).main
    for line in sys.stdin.buffer:
        sys.stdin, stdout, stderr = io.StringIO(line.decode()), io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(stdout), contextlib.redirect_stderr(stderr):
            try:
                status = hook()
            except SystemExit as ending:
                status = ending.code
        print(json.dumps([status or 0, stdout.getvalue(), stderr.getvalue()]), flush=True)


if __name__ == "__main__":
    main()
