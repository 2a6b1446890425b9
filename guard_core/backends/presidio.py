"""Finds personal data with Presidio, and never touches the network. Needs the `pii` extra."""

from __future__ import annotations

import logging
import threading
from collections.abc import Iterator
from functools import lru_cache
from time import monotonic
from typing import Any

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine, RecognizerRegistry, predefined_recognizers
from presidio_analyzer.nlp_engine import SpacyNlpEngine

from guard_core.backends.installed import LayerError

# Its other types take `setup.py` for an address, and any long number for a licence.
KINDS = {
    "CREDIT_CARD": "a card number",
    "EMAIL_ADDRESS": "a mail address",
    "IBAN_CODE": "a bank account",
    "PERSON": "a name",
    "PHONE_NUMBER": "a phone number",
    "US_SSN": "a social security number",
}
LEAST_SCORE = 0.5
NAME_REACH = 60  # characters from other personal data; alone, a name is too often a class or an author
PIECE, OVERLAP = 8000, 200

Hit = tuple[int, int, str]

_ROLE_ADDRESSES = ("git@", "noreply@", "no-reply@", "info@", "support@", "security@", "admin@", "test@")
_suffixes = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
_working = threading.Lock()


class _OfflineEmailRecognizer(predefined_recognizers.EmailRecognizer):
    def validate_result(self, pattern_text: str) -> bool:
        """Presidio's own check downloads the public suffix list."""
        is_role = pattern_text.lower().startswith(_ROLE_ADDRESSES) or ".noreply." in pattern_text
        return not is_role and bool(_suffixes(pattern_text).fqdn)


def run(job: dict[str, Any], folder: str) -> dict[str, Any]:
    text, hits = job["text"], set[Hit]()
    with _working:
        analyzer = _analyzer(job["model"])
        deadline = monotonic() + job["seconds"]
        for offset in range(0, max(len(text) - OVERLAP, 1), PIECE - OVERLAP):
            if monotonic() > deadline:
                return {"hits": sorted(hits), "finished": False}
            found = _find(analyzer, text[offset : offset + PIECE].encode("utf-8", "replace").decode())
            hits.update((offset + start, offset + end, kind) for start, end, kind in found)
    return {"hits": sorted(hits), "finished": True}


def _find(analyzer: AnalyzerEngine, text: str) -> Iterator[Hit]:
    results = [
        result
        for result in analyzer.analyze(text, "en", entities=list(KINDS))
        # A number scores low without a word such as "phone" near it, but a country code is as telling.
        if result.score >= LEAST_SCORE or (result.entity_type, text[result.start]) == ("PHONE_NUMBER", "+")
    ]
    sure = [result for result in results if result.entity_type != "PERSON"]
    for result in results:
        if any(
            result.start - NAME_REACH < each.end and each.start < result.end + NAME_REACH for each in sure
        ):
            yield result.start, result.end, KINDS[result.entity_type]


@lru_cache(maxsize=1)
def _analyzer(model: str) -> AnalyzerEngine:
    logging.getLogger("presidio-analyzer").setLevel(logging.ERROR)
    engine: Any = SpacyNlpEngine([{"lang_code": "en", "model_name": model}])
    try:  # the engine's own `load` would download a missing model
        engine.nlp = {"en": spacy.load(model, exclude=["parser"])}
    except (OSError, ValueError):
        raise LayerError(
            "the spaCy model that pii_model names is missing: python -m spacy download en_core_web_sm"
        ) from None
    recognizers = [
        _OfflineEmailRecognizer(),
        predefined_recognizers.CreditCardRecognizer(),
        predefined_recognizers.IbanRecognizer(),
        predefined_recognizers.PhoneRecognizer(),
        predefined_recognizers.SpacyRecognizer(),
        predefined_recognizers.UsSsnRecognizer(),
    ]
    return AnalyzerEngine(RecognizerRegistry(recognizers), engine, supported_languages=["en"])
