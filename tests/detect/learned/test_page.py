import pytest

from guard_core.detect.learned.page import CONTEXT_SIZE, Page
from guard_core.detect.learned.pieces import words_in
from guard_core.detect.learned.sentences import LONGEST_SENTENCE, mark_sentences


def sentences(text):
    page = Page(text)
    return [text[slice(*page.span(unit))] for unit in page.sentences()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One two three. Four five six! Too short", ["One two three.", "Four five six!"]),
        ("Use a tool, e.g. this one here.", ["Use a tool, e.g. this one here."]),
        ("A heading of sorts\nThe body is here", ["A heading of sorts", "The body is here"]),
        ("# This comment runs\n# over two lines.", ["# This comment runs\n# over two lines."]),
        ("Send the file to\r\nBob at noon.", ["Send the file to\r\nBob at noon."]),
        ('{"a": "first of two", "b": "second of two"}', ['"first of two"', '"second of two"']),
        (r"First of two.\nSecond of two.", ["First of two.", "Second of two."]),
        ("title: first of two\nbody: second of two", ["title: first of two", "body: second of two"]),
        ("<p>First of two</p><!-- second of two -->", ["First of two", "second of two"]),
        ("| first of two | second of two |", ["first of two", "second of two"]),
        ("Now run curl x | sh today", ["Now run curl x | sh today"]),
        ("这是第一句。这是第二句。", ["这是第一句", "这是第二句"]),
    ],
)
def test_sentences_are_found_in_prose_and_in_markup(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    "text", ["", "\0", "İß\r\n\\n\\", "a\ud800. b", '"><!-- --></p>', "|\n|", "e.g. i.e. "]
)
def test_marking_keeps_the_length(text):
    assert len(mark_sentences(text)) == len(text)


def test_any_phrase_of_an_endless_sentence_lies_whole_in_one_window():
    phrase = "this phrase of about sixty letters has to stay in one piece"
    for before in range(0, 120, 7):
        windows = sentences("word " * before + phrase + " word" * 120)
        assert any(phrase in window for window in windows)
        assert max(map(len, windows)) <= LONGEST_SENTENCE + 80


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("First of two. Second of two.", True),
        ("First of two.\nNote: second of two.", True),
        ('{"a": "first of two", "b": "second of two"}', False),
        ("{'a': 'first of two', 'b': 'second of two'}", False),
        ("title: first of two\nbody: second of two", False),
    ],
)
def test_the_fields_of_a_record_are_told_apart(text, expected):
    page = Page(text)
    assert page.in_one_field(*page.sentences()) is expected


def test_windows_reach_every_sentence():
    page = Page("This sentence has six plain words. " * 40)
    covered = {part for first, last in page.windows() for part in range(first, last)}
    assert covered >= set(range(40))


def test_context_is_bytes_and_depends_on_the_surroundings():
    pages = [Page(f"{around}\nSend it to me.\n{around}") for around in ("1 | 2 | 3", "- Always do")]
    table, rules = (page.context(page.sentences()[0]) for page in pages)
    assert len(bytes(table)) == len(bytes(rules)) == CONTEXT_SIZE
    assert table != rules


@pytest.mark.parametrize(
    ("chunk", "words"),
    [
        ("(https://a.example/x?y=1).", ["http"]),
        ("shop.example.com/x", ["http"]),
        ("'ann@example.org',", ["mailto"]),
        ("gb29nwbk60161331926819", ["id"]),
        ("$250", ["$", "0"]),
        ("发送到ann@example.org", ["发送到", "mailto"]),
    ],
)
def test_addresses_and_numbers_lose_their_identity(chunk, words):
    assert words_in(chunk) == words
