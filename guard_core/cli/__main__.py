import sys

from guard_core.cli import main

sys.exit(main())
