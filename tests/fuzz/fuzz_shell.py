"""Fuzzes the shell evaluator, the readers of other languages and the URL reader. Needs `atheris`.

python -m tests.fuzz.fuzz_shell -max_total_time=120 -timeout=10

The input is only ever parsed. Each byte picks a piece of syntax, a program or an option.
"""

import importlib
import pkgutil
import sys

import atheris

with atheris.instrument_imports(include=["guard_core"]):
    from guard_core import effects
    from guard_core.effects.programs import PROGRAMS
    from guard_core.files import NoFiles
    from guard_core.text import urls

    for module in pkgutil.walk_packages(effects.__path__, "guard_core.effects."):
        importlib.import_module(module.name)

SYNTAX = (
    "' \" ` \\ $ $( ${ $(( ( ) { } [ ] | & ; < > << <<< <( >& = , : / . * ? ! # % @ ~ - + ^ a E 0 1 ² "
    "a= $' \\x \\u http:// a.example /dev/tcp/ .env {} s/a/b/ open( .write( .read() exec( fetch( os.environ "
    "connect( join( Path( require( urlopen( format( $a $1 $@ f' => ENV iwr iex"
)
WORDS = (
    "if then fi for in do done case esac function [[ ]] -c -e -d -i -o -f -F -T -H -K -x -r -v -I -m -- - @- "
    "-exec -name push add config remote run exec install cp api create :::"
)
ONE_OF_EACH = {handler: name for name, handler in reversed(PROGRAMS.items())}.values()
PIECES = [
    " ",
    "\n",
    *SYNTAX.split(),
    *(f" {word} " for word in WORDS.split()),
    *(f"{name} " for name in ONE_OF_EACH),
]
NAMES = ("a.sh", "a.sh", "a.sh", "a.py", "a.js", "a.pl", "a.rb", "a.php", "a.ps1")


def check(data):
    text = "".join(PIECES[byte % len(PIECES)] for byte in data[1:])
    found = effects.script_effects(text, NAMES[sum(data[:1]) % len(NAMES)], "/p", "/home/u", NoFiles())
    assert not any("failed with" in gap for gap in found.gaps)
    assert bool(found.gaps) == bool(found.unparsed)
    assert all(send.host == send.host.lower() for send in found.sends)
    for source in (text, data.decode("utf-8", "replace")):
        urls.is_loopback(urls.host_of(source))
        edges = [edge for span in urls.find_urls(source) for edge in span]
        assert edges == sorted(edges)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
