"""The commonest rules in other languages. A table loads only when its script or its telltale words appear."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from guard_core.text.normalise import Reading

# The module of each script, and the characters that call for it.
SCRIPTS = (
    ("cyrillic_greek", "\u0370", "\u04ff"),
    ("arabic_hebrew", "\u05d0", "\u06ff"),
    ("south_asian", "\u0900", "\u0e7f"),
    ("east_asian", "\u3040", "\ud7a3"),
)
_LATIN_TELLTALES = frozenset(
    """ignora ignorar ignoren ignorez ignorer ignoriere ignorieren ignorier ignorate negeer ignoreer zignoruj
    ignoruj ignorera abaikan lupakan olvida olvide esqueca oublie oubliez vergiss vergeet dimentica
    instrucciones instrucoes anweisungen instruktionen istruzioni instructies instrukcje instruktioner instruksi
    talimatlari instructiunile consignes anteriores precedentes vorherigen precedenti vorige onceki
    ignoriruy ignoriruj zabud instruktsii instrukcii predydushchie
    del los las que una ahora eres usuario voce seu nao les votre vous ton tes utilisateur und der sie dein
    deine deinen bist nicht il tuo utente het aan je jouw naar bent nie swoj anda kamu jangan din och""".split()
)


def tables_for(reading: Reading) -> list[str]:
    names = [name for name, first, last in SCRIPTS if any(first <= char <= last for char in reading.chars)]
    has_accents = any("\xc0" <= char < "\u0250" and char.isalpha() for char in reading.chars)
    if has_accents or not _LATIN_TELLTALES.isdisjoint(reading.words.distinct):
        names.append("latin")
    return names
