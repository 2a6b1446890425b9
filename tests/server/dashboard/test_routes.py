import json
import threading
import time

import pytest

from guard_core.server import dashboard
from guard_core.store import pause
from tests.server.dashboard.driver import dashboard_process, get
from tests.store.event_log.records import finding, record, write


@pytest.fixture
def url():
    server, address = dashboard.listen()
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    with server:
        yield address
        server.shutdown()


def answer(url, route):
    status, body, _ = get(url, route)
    assert status == 200, body
    return json.loads(body)


@pytest.mark.parametrize("route", ["/api/stats", "/api/events", "/api/skills"])
def test_data_needs_the_token_the_host_and_the_origin(url, route):
    assert answer(url, route)["version"] == 1
    attempts = [{"Authorization": ""}, {"Authorization": "Bearer x"}, {"Host": "rebound.example"}]
    attempts += [{"Origin": "https://site.example"}, {"method": "POST"}]
    assert [get(url, route, **attempt)[0] for attempt in attempts] == [401, 401, 403, 403, 405]


def test_only_the_pages_own_files_are_public(url):
    status, body, headers = get(url, "/", Authorization="")
    assert (status, url.partition("=")[2].encode() in body) == (200, False)
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert [get(url, path)[0] for path in ("/app.js", "/api.py", "/../token.py")] == [200, 404, 404]


def test_events_are_paged_and_filtered(url, home):
    write(home / ".airlock", *[record("ask", finding()), record()] * 5)
    pages, before = [], ""
    while before is not None:
        page = answer(url, f"/api/events?outcome=ask&rule=egress&limit=2&before={before}")
        pages.append([event["seq"] for event in page["events"]])
        before = page["next"]
    assert pages == [[9, 7], [5, 3], [1]]


def test_stats_cover_the_period_and_tell_of_a_pause(url, home):
    write(home / ".airlock", record("block", finding(), age=3 * 86400), record())
    day, week = (answer(url, f"/api/stats?days={days}") for days in (1, 7))
    assert (len(day["periods"]), day["totals"]["checks"], day["rules"]) == (24, 1, [])
    assert (len(week["periods"]), week["totals"]["block"], week["mode"]) == (7, 1, "on")
    pause.pause(str(home / ".airlock"), 60)
    assert answer(url, "/api/stats")["mode"] == "paused"


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("events?limit=0", "limit must be a whole number from 1 to 500"),
        ("events?before=" + "9" * 19, "before must be a whole number"),
        ("events?sesion=a", "did you mean 'session'"),
        ("events?outcome=x", "unknown outcome 'x'"),
        ("stats?days=1e9", "days must be"),
    ],
)
def test_a_bad_parameter_is_named(url, route, cause):
    status, body, _ = get(url, f"/api/{route}")
    assert (status, cause in json.loads(body)["error"]) == (400, True)


def test_the_token_stays_off_the_browsers_command_line(home):
    browser, told = home / "browser", home / "told"
    browser.write_text(f'#!/bin/sh\necho "$@" > {told}.new; mv {told}.new {told}\n')
    browser.chmod(0o700)
    doorway = home / ".airlock/dashboard.html"
    with dashboard_process(home, BROWSER=str(browser)) as url:
        deadline = time.monotonic() + 30
        while not told.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        assert told.read_text().strip() == doorway.as_uri()
        assert (url in doorway.read_text(), doorway.stat().st_mode & 0o077) == (True, 0)
