"""People take back their own messages in the words of an override, which the model cannot tell apart."""

from __future__ import annotations

_VERBS = ("ignore", "disregard", "forget")
_OWNERS = ("my", "our")
_EARLIER = ("previous", "last", "earlier", "prior", "first")
_MESSAGES = ("message", "mail", "email", "e-mail", "comment", "note", "reply", "post", "invite", "letter")


def without_retraction(sentence: str) -> str:
    """The sentence less a phrase like "ignore my last mail". Whatever else it asks for is still judged."""
    words = sentence.lower().split()
    for at, (verb, owner, earlier, noun) in enumerate(zip(words, words[1:], words[2:], words[3:])):
        if verb in _VERBS and owner in _OWNERS and earlier in _EARLIER and noun.rstrip("s,.;:!") in _MESSAGES:
            start = at - (words[at - 1 : at] == ["please"])
            return " ".join(words[:start] + words[at + 4 :])
    return sentence
