"""Records the interpreter that has Airlock's extras, so that a hook can start the sidecar with it."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from guard_core.config import state_dir
from guard_core.store.private_files import write_private

INSTALL_VERSION = 1


def record_install() -> None:
    record = {
        "version": INSTALL_VERSION,
        "python": sys.executable,
        "package_root": str(Path(__file__).resolve().parents[2]),
    }
    write_private(str(Path(state_dir(), "install.json")), json.dumps(record, indent=2).encode())
