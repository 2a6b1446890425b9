"""The sender's process. Hooks run this file by its path, with `-I`."""

import json
import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))))
    from guard_core.alerts.outbox import Outbox
    from guard_core.alerts.sender import Sender

    folder, name, settings, lock = json.load(sys.stdin)
    Sender(Outbox(folder, name, settings)).run(lock)
