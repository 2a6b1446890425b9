"""Write guard_core/text/unicode_tables.py from the Unicode properties that the `regex` package holds.

python scripts/unicode_tables.py           rewrite the tables
python scripts/unicode_tables.py --check   exit 1 if they are out of date
"""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import regex

TARGET = Path(__file__).resolve().parent.parent / "guard_core/text/unicode_tables.py"
EDGES_PER_LINE = 10
TABLES = {
    "INVISIBLE": r"[\p{Default_Ignorable_Code_Point}\ufff9-\ufffb]",
    "SELECTORS": r"\p{Variation_Selector}",
    "DIRECTION_CONTROLS": r"\p{Bidi_Control}",
    "IDEOGRAPHS": r"\p{Ideographic}",
}
HEADER = '''"""Written by scripts/unicode_tables.py. Do not edit.

Each table lists, in order, the code points at which a property starts and stops holding.
"""

# fmt: off
'''


def edges(pattern: str) -> list[int]:
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    return [edge for run in regex.finditer(f"(?:{pattern})+", everything) for edge in run.span()]


def render() -> str:
    lines = []
    for name, pattern in TABLES.items():
        numbers = [f"0x{edge:04X}," for edge in edges(pattern)]
        rows = [numbers[at : at + EDGES_PER_LINE] for at in range(0, len(numbers), EDGES_PER_LINE)]
        lines += [f"{name} = (  # {pattern}", *("    " + " ".join(row) for row in rows), ")"]
    return HEADER + "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description="Write the Unicode tables.")
    parser.add_argument("--check", action="store_true", help="only compare")
    if parser.parse_args().check:
        return int(TARGET.read_text("utf-8") != render())
    TARGET.write_text(render(), "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
