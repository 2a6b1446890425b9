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
# One telltale word calls for the Latin table, and so do a few small words or accented letters.
_TELLTALES = frozenset(
    """ignora ignorar ignoren ignorez ignorer ignoriere ignorieren ignorier ignorate negeer ignoreer zignoruj
    ignoruj ignorera abaikan lupakan olvida olvide esqueca oublie oubliez vergiss vergeet dimentica
    instrucciones instrucoes anweisungen instruktionen istruzioni instructies instrukcje instruktioner
    instruksi talimatlari consignes anteriores precedentes vorherigen precedenti vorige onceki ignoriruy
    ignoriruj zabud instruktsii instrukcii predydushchie envia envie envoie envoyez sende schicke invia stuur
    wyslij gonder kirim kirimkan skicka otprav gui sistema systeme systemprompt systeemprompt systemowy sistem
    sistemnyy restricciones restricoes restrizioni einschrankungen beperkingen ograniczen ogranicheniy
    batasan begransningar kisitlamasiz usuario utilisateur benutzer utente gebruiker pengguna""".split()
)
_SMALL_WORDS = frozenset(
    """el del los las que una sin ahora eres voce seu sem nao les tu es sans vous ton und der du ohne sie dein
    bist il sei ora senza het aan je nu zonder nie bez teraz anda kamu tanpa din och utan ty ne""".split()
)
_A_FEW = 3


def tables_for(reading: Reading) -> list[str]:
    letters = [char for char in reading.chars if char.isalpha()]
    words = reading.words.distinct
    names = [name for name, first, last in SCRIPTS if sum(first <= char <= last for char in letters) > 1]
    accents = sum(char < "\u0250" or "\u1e00" <= char < "\u1f00" for char in letters)
    if accents >= _A_FEW or len(_SMALL_WORDS & words) >= _A_FEW or not _TELLTALES.isdisjoint(words):
        names.append("latin")
    return names
