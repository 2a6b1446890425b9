import pytest

from guard_core.text.markup_links import find_links

URL = "https://a.example/x_(1).png"


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("![a]({})", "image"),
        ("[a]({} 'title')", "link"),
        ("[![a](local.png)]({})", "link"),
        ("[a]: {}", "definition"),
        ('<a href="{}">', "link"),
        ("<iframe src={}>", "image"),
        ("@import '{}';", "image"),
    ],
)
def test_kinds_and_spans(form, kind):
    text = "İ " + form.format(URL)
    assert [(link.kind, text[link.start : link.end], link.url) for link in find_links(text)] == [
        (kind, URL, URL)
    ]


def test_local_addresses_are_left_out():
    assert find_links("![a](img/a.png) [b](#top) <img src='data:image/png;base64,AAAA'>") == []


def test_the_url_is_what_a_browser_asks_for():
    assert [link.url for link in find_links('<img src="ht\ntps&colon;//a.example/?a&amp;b">')] == [
        "https://a.example/?a&b"
    ]
