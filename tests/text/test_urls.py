import pytest

from guard_core.text.urls import find_urls, host_of, is_loopback, unquote, within


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("HTTPS://Example.COM.:8080/a?b#c", "example.com"),
        ("example.com:80/a", "example.com"),
        ("https:example.com", "example.com"),
        ("git+ssh://git@example.com/a", "example.com"),
        ("https://good.example:x@drop.example/", "drop.example"),
        ("https://drop.example#@good.example", "drop.example"),
        ("https://drop.example?@good.example", "drop.example"),
        ("https://drop.example\\@good.example/", ""),
        ("https://%64rop。ｅxample", "drop.example"),
        ("http://3405803781", "203.0.113.5"),
        ("http://0xcb.0.0161.5", "203.0.113.5"),
        ("http://[::ffff:203.0.113.5]:1", "203.0.113.5"),
        ("http://[0:0::1]", "::1"),
        ("http://[bad", ""),
        ("https://$HOST/a", ""),
        ("file:///etc/hosts", ""),
        ("/a/b", ""),
    ],
)
def test_host_of(url, host):
    assert host_of(url) == host


def test_loopback():
    assert all(map(is_loopback, ["localhost", "a.localhost", "127.9.0.1", "::1", "host.docker.internal"]))
    assert not any(map(is_loopback, ["", "localhost.example", "127.0.0.1.example", "192.0.2.1"]))


def test_within_keeps_to_label_boundaries():
    assert within("a.example.com", "*.Example.com")
    assert not within("badexample.com", "example.com")
    assert not within("example.com.test", "example.com")
    assert not within("", "")


def test_find_urls():
    text = "See [a](https://a.example/x_(y)), 'http://b.example/'. \"ftp://c.example\\nnext\" or ://none."
    found = [text[start:end] for start, end in find_urls(text)]
    assert found == ["https://a.example/x_(y)", "http://b.example/", "ftp://c.example"]


def test_unquote():
    assert unquote("%41%c3%a9%zz%4") == "Aé%zz%4"
