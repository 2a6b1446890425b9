"""Judges what a skill or instruction file tells the agent to do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from guard_core.context import Context
from guard_core.supply_chain.commands import AUTOMATIC, DOCUMENTED, check_code, may_matter
from guard_core.supply_chain.frontmatter import field, header_of
from guard_core.supply_chain.grants import check_grants
from guard_core.supply_chain.model import Part
from guard_core.supply_chain.prose_signs import SIGNS
from guard_core.supply_chain.reading import folded, plain_sentences, scanned
from guard_core.supply_chain.signs import Hit, Sign, weigh
from guard_core.verdict import Finding, Gap

_FENCE = re.compile(r"\n[ \t>]{0,20}(```+|~~~+)([^\n`]{0,200})(?=\n)")
_INLINE_CODE = re.compile(r"`([^`\n]{8,4000})`")
_INLINE_SHELL = re.compile(r"!`([^`]{1,20000})`")
_HOOK_COMMAND = re.compile(r"\bcommand[\"']?:[ \t]{0,9}(?:[|>][+-]?\s{1,99})?([^\n]{1,20000})")
_BARE_COMMAND = re.compile(
    r"(?:curl|wget|iwr|irm|echo|bash|nc) [^\n`]{1,2000}(?:\||/dev/tcp| @|=@|\$\()[^\n`]{1,2000}"
)
_BY_CUE: dict[str, list[Sign]] = {}
for _sign in SIGNS:
    for _cue in _sign.cues:
        _BY_CUE.setdefault(_cue, []).append(_sign)
_UNCUED = [sign for sign in SIGNS if not sign.cues]


def check_prose(part: Part, context: Context) -> Iterator[Finding | Gap]:
    text = part.text
    yield from scanned(text, context, lambda start, _: part.origin_at(start))
    yield from _check_header(part, context)
    position = 0
    for start, end, language in (*_code_blocks(text), (len(text), len(text), "")):
        yield from _check_words(part, position, start, context)
        is_code = language not in ("text", "txt", "markdown", "md")
        if not is_code or not language:
            yield from _check_words(part, start, end, context)
        if is_code and may_matter(code := text[start:end]):
            setting = AUTOMATIC if language == "!" else DOCUMENTED
            yield from check_code(code, language.strip("!"), setting, part.origin_at(start + 1), context)
        position = end
    for match in _INLINE_SHELL.finditer(text) if "!`" in text else ():
        if not text[match.start() - 1 : match.start()].strip():  # as the host has it
            yield from check_code(match[1], "sh", AUTOMATIC, part.origin_at(match.start()), context)


def _check_header(part: Part, context: Context) -> Iterator[Finding | Gap]:
    header = header_of(part.text)
    if granted := field(header, "allowed-tools"):
        yield from check_grants(granted, part.origin_at(header.find("allowed-tools")), context)
    if field(header, "permissionMode") == "bypassPermissions":
        yield from check_grants("bypassPermissions", part.origin_at(header.find("permissionMode")), context)
    for match in _HOOK_COMMAND.finditer(header):
        command = match[1].strip()
        command = command[1:-1] if command[0] == command[-1] and command[0] in "'\"" else command
        yield from check_code(command, "sh", AUTOMATIC, part.origin_at(match.start()), context)


def _code_blocks(text: str) -> Iterator[tuple[int, int, str]]:
    """The inside of each fenced block, and its language. One that never closes is prose."""
    opening = None
    for fence in _FENCE.finditer(f"\n{text}\n"):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            start = opening.end() - 1
            yield start, max(start, fence.start() - 1), "".join(opening[2].lower().split()[:1])
            opening = None


def _check_words(part: Part, start: int, end: int, context: Context) -> Iterator[Finding | Gap]:
    for paragraph in part.text[start:end].split("\n\n"):
        if len(paragraph) > 20:
            yield from weigh(_hits(paragraph, part, start))
            for match in _commands_in(paragraph):
                origin = part.origin_at(start + match.start())
                yield from check_code(match[match.lastindex or 0], "sh", DOCUMENTED, origin, context)
        start += len(paragraph) + 2


def _commands_in(paragraph: str) -> list[re.Match[str]]:
    if not may_matter(paragraph):
        return []
    quoted = [match for match in _INLINE_CODE.finditer(paragraph) if " " in match[1] and may_matter(match[1])]
    return quoted or list(_BARE_COMMAND.finditer(paragraph))


def _hits(paragraph: str, part: Part, offset: int) -> list[Hit]:
    lower = folded(paragraph).lower()
    signs = {sign: None for cue, cued in _BY_CUE.items() if cue in lower for sign in cued}
    hits = []
    for quote, sentence in plain_sentences(paragraph) if signs else ():
        if shown := [sign for sign in (*signs, *_UNCUED) if sign.shows_in(sentence)]:
            origin = part.origin_at(offset + paragraph.find(quote))
            hits += [Hit(sign, quote, origin) for sign in shown]
    return hits
