"""Looks into what a send carries: the files and folders that it uploads, and personal data in bulk."""

from __future__ import annotations

from guard_core.detect.secrets.shapes import find_shaped
from guard_core.egress.destinations import BODY, belongs, describe
from guard_core.egress.personal import bulk_personal_data
from guard_core.egress.sends import leak
from guard_core.egress.sources import Source
from guard_core.verdict import LIKELY, Finding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from guard_core.context import Context
    from guard_core.detect.secrets.remembered import Remembered
    from guard_core.effects.model import Send
    from guard_core.egress.sources import Sources

MOST_FILES = 16
BYTES_PER_FILE = 128 * 1024


def check_contents(
    send: Send, sources: Sources, remembered: Remembered | None, context: Context
) -> Iterator[Finding]:
    texts = [send.body.text]
    for path in send.body.files[:MOST_FILES]:
        text = context.files.read(path, BYTES_PER_FILE)
        if text is None:
            found = sources.in_folder(path)
        else:
            secrets = find_shaped(text) + (remembered.find(text) if remembered else [])
            found = [Source.of_secret(secret, context) for secret in secrets]
            texts.append(text)
        yield from [leak(source, send, context) for source in found if not belongs(source, BODY, send)][:1]
    kind = bulk_personal_data("\n".join(texts))
    if kind:
        shown, place = describe(send, context)
        subject = f"credential:personal-data@{place}" if place else ""
        yield Finding("egress.personal-data", LIKELY, f"It would send {kind} to {shown}.", subject=subject)
