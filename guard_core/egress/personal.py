"""Structured personal data in bulk. One card number or address is an ordinary message; a list is not."""

from __future__ import annotations

from guard_core.detect.secrets.disguises import keeping, runs

LEAST_ACCOUNTS = 3
LEAST_IDS = 5
LEAST_ADDRESSES = 20

_DIGITS = b"0123456789"
_ADDRESS = keeping(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+_-@" + _DIGITS)
# Bounded by anything but a digit or letter, so that no part of a hash or a fraction counts.
_CARD = r"(?<![\w.-])(?:\d{13,19}|\d{4}[ -]\d{6}[ -]\d{5}|\d{4}(?:[ -]\d{4}){3})(?![\w-])"
_IBAN = r"\b[A-Z]{2}\d\d(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?)\b"
_SOCIAL_SECURITY = r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"
_CARD_PREFIXES = {
    15: ("34", "37"),
    16: ("4", "51", "52", "53", "54", "55", "22", "23", "24", "25", "26", "27", "35", "6011", "62", "65"),
}
_TEST_CARDS = (
    "5555555555554444",
    "378282246310005",
    "371449635398431",
    "4012888888881881",
    "4000056655665556",
)


def bulk_personal_data(text: str) -> str:
    """What the text lists, in words, or an empty string."""
    if text.count("@") >= LEAST_ADDRESSES and len(_addresses(text)) >= LEAST_ADDRESSES:
        return "a list of mail addresses"
    data = text.encode("ascii", "replace")
    if len(data) - len(data.translate(None, _DIGITS)) < 30:
        return ""
    import re

    numbers = {re.sub("[ -]", "", number) for number in re.findall(_CARD, text, re.ASCII)}
    cards = sum(map(_is_card, numbers))
    # One number in ten passes the checksum by chance, so a list of long ids has a few that do.
    if cards >= LEAST_ACCOUNTS and cards * 2 >= sum(map(_has_card_form, numbers)):
        return "a list of card numbers"
    accounts = {account.replace(" ", "") for account in re.findall(_IBAN, text, re.ASCII)}
    if sum(map(_is_iban, accounts)) >= LEAST_ACCOUNTS:
        return "a list of bank accounts"
    if len(set(re.findall(_SOCIAL_SECURITY, text, re.ASCII))) >= LEAST_IDS:
        return "a list of social security numbers"
    return ""


def _addresses(text: str) -> set[bytes]:
    words = {word.strip(b".").lower() for _, word in runs(text, _ADDRESS, 6) if word.find(b"@") > 0}
    return {word for word in words if b"." in word.partition(b"@")[2] and word.rpartition(b".")[2].isalpha()}


def _has_card_form(number: str) -> bool:
    is_test = number in _TEST_CARDS or len(set(number)) <= 4
    return number.startswith(_CARD_PREFIXES.get(len(number), ())) and not is_test


def _is_card(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    luhn = sum(digits[::2]) + sum(sum(divmod(digit * 2, 10)) for digit in digits[1::2])
    return _has_card_form(number) and luhn % 10 == 0


def _is_iban(account: str) -> bool:
    return int("".join(str(int(sign, 36)) for sign in account[4:] + account[:4])) % 97 == 1
