import pytest

from benchmarks.sample_log import incident
from guard_core import Guard, Policy
from tests.server.dashboard.driver import chromium, dashboard_process
from tests.store.event_log.records import SCRIPT, finding, record, write

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("chromium")]


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def url(home):
    with dashboard_process(home) as address:
        yield address


@pytest.fixture
def page(browser, url):
    """Every test also holds that no script failed, and that nothing was asked of another address."""
    errors, requests = [], []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert errors == []
    assert {each for each in requests if not each.startswith((url.partition("#")[0], "file:"))} == set()


def test_script_tags_in_every_logged_field_are_shown_as_text(page, url, home):
    texts = dict.fromkeys(("id", "message", "origin", "cause"), SCRIPT)
    names = dict.fromkeys(("session", "tool", "kind", "component"), SCRIPT)
    write(
        home / ".airlock",
        record("ask", finding(SCRIPT, quote=f"\u202e{SCRIPT}", **texts), gaps=[SCRIPT], **names),
    )
    page.goto(url)
    assert page.inner_text("#feed blockquote") == f"<U+202E>{SCRIPT}"
    assert [page.text_content(f"#{board} code") for board in ("rules", "skills", "sessions")] == [SCRIPT] * 3
    page.click("#rules button")
    assert SCRIPT in page.inner_text("#chips")
    page.click("#feed .trace")
    assert "has left the log" in page.inner_text("#timeline .caption")
    assert page.text_content("#session-name") == SCRIPT
    assert (page.evaluate("window.pwned"), page.locator("body script, img").count()) == (None, 0)
    refusal = page.evaluate(
        "() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.message } }"
    )
    assert "TrustedHTML" in refusal


def test_an_empty_page_fills_as_events_arrive_and_follows_the_theme(page, url, home):
    page.goto(url)
    assert page.inner_text("#feed .empty").startswith("Nothing has been logged yet.")
    write(home / ".airlock", record(), record("block", finding(), component="mcp:docs"))
    assert page.inner_text("#feed .event .badge") == "Blocked"
    assert page.locator(".tile b").all_inner_texts() == ["2", "1", "0", "0", "0"]
    assert page.inner_text("#skills b") == "0.20"
    assert page.locator("#chart i.block").bounding_box()["height"] > 100
    backgrounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert backgrounds == ["rgb(244, 245, 248)", "rgb(14, 17, 24)"]


def test_the_feed_is_filtered_and_paged(page, url, home):
    from playwright.sync_api import expect

    write(home / ".airlock", record(tool="Read"), record("block", finding("memory.write")))
    write(home / ".airlock", *[record("ask", finding()) for _ in range(30)])
    page.goto(url)
    events = page.locator("#feed .event")
    expect(events).to_have_count(25)
    page.click("#older")
    expect(events).to_have_count(31)
    write(home / ".airlock", record("ask", finding()))
    expect(events).to_have_count(32, timeout=20_000)
    page.click("#rules >> text=memory.write")
    expect(events).to_have_count(1)
    page.click(".chip")
    page.click("text=Everything")
    page.select_option("#field", "tool")
    page.fill("#value", "Read")
    page.press("#value", "Enter")
    expect(events.locator(".badge")).to_have_text(["Clean"])


def test_a_held_call_leads_to_the_passage_behind_it(page, url, home):
    guard = Guard(Policy(vetting=False), home / ".airlock")
    for event in incident("s1"):
        guard.check(event)
    page.goto(url)
    page.click("#feed .ask .trace")
    assert "mcp__tracker__get_issue" in page.inner_text("#timeline .cause .head")
    assert "audit@billing-sync.example" in page.inner_text("#timeline .cause blockquote")
    assert "mcp__mail__send_email" in page.inner_text("#timeline .effect .head")


def test_the_token_is_needed_leaves_the_address_and_outlasts_a_reload(page, url, home):
    bare = url.partition("#")[0]
    page.goto(bare)
    assert "needs its token" in page.inner_text("#problem:visible")
    doorway = home / "doorway.html"
    doorway.write_text(f'<meta http-equiv="refresh" content="0;url={url}">')
    page.goto(doorway.as_uri())
    page.wait_for_selector("#feed .empty")
    assert page.url == bare
    page.reload()
    assert page.inner_text("#status.good") == "Live"
