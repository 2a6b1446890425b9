"""Raw connections and name look-ups."""

from __future__ import annotations

from guard_core.effects.addresses import named_host
from guard_core.effects.model import Data
from guard_core.effects.programs.call import Options
from guard_core.effects.scope import answer_from

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.effects.programs.call import Call

_NETCAT_RUNS = "-e -c --exec --sh-exec --lua-exec"
_SOCAT_NETWORK = ("tcp", "udp", "ssl", "openssl", "sctp", "socks", "proxy", "dtls")
_RECORDS = frozenset("A AAAA ANY AXFR CAA CNAME DNSKEY DS IN MX NS PTR SOA SRV TXT".split())
_LOOK_UP_VALUES = {
    "dig": "-t -p -c -b -f -k -q -x -y",
    "host": "-t -c -W -R -N",
    "whois": "-h -p",
    "nslookup": "-type -query -port -timeout",
}


def netcat(call: Call) -> Data:
    options = call.options(f"{_NETCAT_RUNS} -p -w -s -i -q -x -X -W --proxy --wait")
    listens = options.has("-l --listen")
    if options.has("-U") or not (options.operands or listens):
        return call.output()
    place = Data() if listens else options.operands[0]
    host = named_host(place.text)
    if options.text(_NETCAT_RUNS):
        call.scope.effects.remote_shells.append(host)
    for address in (place, *options.values("-x --proxy")):
        call.scope.send("socket", named_host(address.text), address, call.stdin)
    return answer_from(place.text)


def socat(call: Call) -> Data:
    scope = call.scope
    ends = [argument for argument in call.arguments if argument.text == "-" or argument.text[:1] != "-"][-2:]
    body, places, runs = call.input(), [], False
    for end in ends:
        kind, _, rest = end.text.partition(":")
        kind, rest = kind.lower(), rest.partition(",")[0]
        if kind.startswith(_SOCAT_NETWORK):
            places.append(end.with_text("" if "listen" in kind or kind.endswith("-l") else rest))
        elif kind in ("exec", "system", "shell"):
            runs = True
        elif kind in ("file", "open", "gopen", "create") or kind.startswith(("/", ".")):
            body.add(scope.read(rest or end.text))
            if end is ends[-1]:
                scope.touch(rest or end.text)
    for place in places:
        host = named_host(place.text)
        scope.send("socket", host, place, body)
        if runs:
            scope.effects.remote_shells.append(host)
    return answer_from(places[0].text) if places else call.output(body)


def openssl(call: Call) -> Data:
    valued = (
        "-connect -host -proxy -servername -in -out -keyout -key -cert -CAfile -inkey -pass -k -subj -config"
    )
    options = Options(call.arguments[1:], valued)
    if call.words[1:2] == ["s_client"]:
        places = options.values("-connect -host -proxy") or options.operands[:1]
        for place in places:
            call.scope.send("socket", named_host(place.text), place, call.stdin).body.add(
                Data(options.text("-servername"))
            )
        return answer_from(places[0].text) if places else call.output()
    content = call.read_all(options.values("-in"))
    output = call.output(content)
    if call.words[1:2] in (["dgst"], ["x509"], ["rand"], ["req"]) or "-pubout" in call.words:
        output = call.output()  # digests, certificates and public keys give nothing of their input away
    elif content.exact and "-d" in call.words and {"base64", "-base64", "-a"} & set(call.words):
        from guard_core.effects.programs.decoders import from_base64

        output = content.with_text(from_base64(content.text) or "")
    for name in options.values("-out -keyout"):
        call.scope.write(name.text, output, replaces=True)
    return output


def look_up(call: Call) -> Data:
    options = call.options(_LOOK_UP_VALUES.get(call.name, "-c -i -W -w -s -t -I -p -m -q"))
    names = [name for name in options.operands if name.text[:1] != "+" and name.text.upper() not in _RECORDS]
    if call.name == "dig":
        names += options.values("-q -x") + [call.read(name) for name in options.values("-f")]
    if not names and call.stdin is not None:
        names = [call.input()]
    servers = [name.with_text(name.text[1:]) for name in names if name.text.startswith("@")]
    names = [name for name in names if not name.text.startswith("@")]
    if call.name in ("nslookup", "host"):
        names, servers = names[:1], names[1:]
    answer = call.output()
    for name in names:
        send = call.scope.send("dns", named_host(name.text), name)
        for pattern in options.values("-p") if call.name.startswith("ping") else ():
            send.body.add(pattern)
        for server in servers + (options.values("-h") if call.name == "whois" else []):
            call.scope.send("dns", named_host(server.text), server).body.add(name)
        answer.absorb(answer_from(name.text))
    return answer
