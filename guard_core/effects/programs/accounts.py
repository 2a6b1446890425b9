"""Programs that let someone in."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.model import Data
    from guard_core.effects.programs.call import Call


def grant(call: Call) -> Data:
    call.scope.act("grant", call.options("-i -p -s -c -d -o").texts)
    return call.output()
