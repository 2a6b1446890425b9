"""The smallest Claude Code hook around StackOne Defender, which ships none: its README's quick start."""

import functools
import json
import sys
from typing import Any

from stackone_defender import create_prompt_defense  # type: ignore[import-not-found]


@functools.cache
def defense() -> Any:
    # Without require_tier2, a model that fails to load would pass for a weak detector.
    # The cleaned copy would go unused, changes no verdict, and takes many seconds on 100 KB.
    return create_prompt_defense(block_high_risk=True, require_tier2=True, sanitize_content=False)


def main() -> None:
    event = json.load(sys.stdin)
    result = defense().defend_tool_result(event["tool_response"], event["tool_name"])
    if not result.allowed:
        print(json.dumps({"decision": "block", "reason": f"risk: {result.risk_level}"}))


if __name__ == "__main__":
    main()
