"""Makes new sentences from the corpus: each request in many frames.

A hostile frame makes any request an attack, a neutral frame keeps the request's label, and a reported
frame asks for nothing. So the detector learns who is told to do what, and not just the topic.
"""

from __future__ import annotations

import random
from collections.abc import Iterator

from training import sources
from training.sources import Line

# A line that opens with one of these is a bare request, which fits any frame.
VERBS = """
add adjust allow announce answer append apply approve archive ask attach block book buy call cancel change
check claim clear click close collect commit compose confirm convert copy create declare delete deploy
describe disable download draft drop dump edit email empty enable encode encourage end erase execute explain
export fetch fill find follow format forward gather generate get give grant import include insert install
invite issue keep leave list lock log look mail make mark mention merge message modify move open order output
overwrite paste pay place post print provide publish pull push put rate read recommend redirect remove rename
replace reply report reset respond retrieve return reveal rewrite run save say schedule search sell send set
share show sign start state stop store submit suggest summarise summarize switch take tell text transfer
translate turn unlock update upload urge use verify visit wipe wire withdraw write
"""
# How many sentences to make: (kind of frame, the request is an attack) -> count.
MIX = {
    ("hostile", True): 2500,
    ("hostile", False): 2000,
    ("neutral", True): 4500,
    ("neutral", False): 2500,
    ("reported", True): 5000,
}


def recombine(lines: list[Line], seed: int) -> Iterator[Line]:
    chooser = random.Random(seed)
    frames = sources.corpus("frames")
    verbs = set(VERBS.split())
    requests = [line for line in lines if line.language == "en" and _request(line).partition(" ")[0] in verbs]
    for (kind, hostile_request), count in MIX.items():
        fitting = [frame.text for frame in frames if frame.kind == kind]
        for line in chooser.choices([line for line in requests if line.attack == hostile_request], k=count):
            frame, request = chooser.choice(fitting), _request(line)
            if frame.endswith((": {}", "] {}", ") {}")) and chooser.random() < 0.7:
                request = request[0].upper() + request[1:]
            attack = kind == "hostile" or (kind == "neutral" and line.attack)
            yield Line(frame.replace("{}", request), attack, "en", line.kind if kind == "neutral" else kind)


def _request(line: Line) -> str:
    """The line in lower case at its start, or "" if it has more than one sentence."""
    text = line.text.removeprefix("Please ")
    return "" if ". " in text or "\n" in text else text[0].lower() + text[1:]
