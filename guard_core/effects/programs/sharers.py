"""Programs whose one job is to hand data to a paste site, a peer or a broker."""

from __future__ import annotations

from guard_core.effects.addresses import named_host
from guard_core.effects.model import joined

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.model import Data
    from guard_core.effects.programs.call import Call

_HOSTS, _TEXTS, _FILES = "-h -b --host --relay", "-d -m --text --message", "-f -i --file"


def share(call: Call) -> Data:
    options = call.options(f"{_HOSTS} {_TEXTS} {_FILES} -H -t -p -u -P -proto -import-path")
    operands, places = options.operands, options.values(_HOSTS)
    if options.texts[:1] in (["receive"], ["download"]) or options.has("--help --version"):
        return call.output()
    if call.name == "grpcurl":
        operands, places = [], [operand for operand in operands if ":" in operand.text][:1]
    body = joined([call.input(), *options.values(_TEXTS)], "\n")
    for name in operands + options.values(_FILES):
        body.absorb(call.read(name))
    address = joined(places[:1])
    send = call.scope.send("copy", named_host(address.text), address, body, service=call.name)
    send.credentials = joined(options.values("-H -P"))
    return call.output()
