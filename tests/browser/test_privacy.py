"""Outside text stays text, errors stay plain, and the app calls nobody by itself."""

import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from branchline.service.programs.folders import app_folder
from support.recorder import recorder
from support.running_app import RunningApp

TEXTS = [
    "![x](http://127.0.0.1:1/a.png) [link](/run) <img src=x onerror=alert(1)> <b>bold</b> &amp;",
    "**bold** _it_ `code` ~~gone~~ $x^2$ \\* | a | b |",
    ":red[red] :smile: :+1: :material/home: :streamlit: 12:30:45 key:value",
    "http://site.invalid/x WWW.site.invalid ann@site.invalid",
    "a -> b <- c <-> d -- e >= f <= g ~= h --port",
    "# heading",
    "1. first",
    "- 审批：通过",
    "> quote",
]
# A page of the test's own, under the app's real guard and error handler.
SCRIPT = f"""
import streamlit as st
from starlette.middleware import Middleware
from branchline.errors import Conflict
from branchline.ui import refusals, text
from branchline.ui.guard import Guard

def main():
    with st.container(key="escaped"):
        for line in {TEXTS!r}:
            st.markdown(text.escape(line))
    with refusals.shown():
        raise Conflict("**already** answered")
    if image := st.query_params.get("image"):
        st.markdown(f"![unescaped]({{image}})")
    if st.button("Break"):
        raise KeyError("internal detail")

app = st.App(main, middleware=[Middleware(Guard)], on_script_error=refusals.show_uncaught)
"""
# Runs the app, and logs and stops every attempt to reach or look up anything but loopback.
WATCHED_APP = """
import sys
def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    else:
        host = arguments[0] if event in ("socket.getaddrinfo", "socket.gethostbyname") else None
    if host is not None:
        print("network:", host, file=sys.stderr, flush=True)
        if host != "127.0.0.1":
            raise OSError("not on loopback")
sys.addaudithook(watch)
from branchline.cli import main
main()
"""


@pytest.fixture(scope="module")
def sample(tmp_path_factory, chromium_path):
    with RunningApp(tmp_path_factory.mktemp("sample")) as app:
        (app.folder / "sample.py").write_text(SCRIPT, encoding="utf-8")
        shutil.copytree(app_folder() / ".streamlit", app.folder / ".streamlit")
        yield app.start_with_streamlit("sample.py")


def test_escaped_text_shows_letter_for_letter(sample, visit):
    page = visit(sample)
    escaped = page.locator(".st-key-escaped")
    expect(escaped.get_by_test_id("stMarkdown")).to_have_text(TEXTS)
    expect(escaped.locator("a, img, b, strong, em, code, del, h1, li, blockquote, .katex")).to_have_count(0)


def test_errors_are_plain_messages(sample, visit):
    visit.allow("internal detail")
    page = visit(sample)
    expect(page.get_by_role("alert")).to_contain_text("**already** answered")
    page.get_by_role("button", name="Break").click()
    expect(page.get_by_role("alert").last).to_contain_text("Something went wrong")
    expect(page.locator("body")).not_to_contain_text(re.compile("internal detail|Traceback|KeyError"))
    assert "internal detail" in sample.log


def test_an_image_that_escaped_escaping_is_still_not_fetched(sample, visit):
    visit.allow("pixel.png")
    with recorder() as (url, requests):
        page = visit(sample)
        with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
            page.goto(f"/?image={url}/pixel.png")
    assert requests == []


def test_neither_the_server_nor_its_pages_call_anyone(own_app, visit):
    own_app.env["STREAMLIT_BROWSER_GATHER_USAGE_STATS"] = "true"
    own_app.start_command([sys.executable, "-c", WATCHED_APP, "--port", str(own_app.port), "--no-browser"])
    page = visit(own_app, "/run?flow=echo")
    page.get_by_test_id("stMain").get_by_role("textbox").first.fill("My name is Ada")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("thread="))
    for name in ("Inbox", "Design", "Memory", "Settings"):
        page.get_by_test_id("stHeader").get_by_role("link", name=name).click()
        expect(page).to_have_title(f"{name} · Branchline")
        expect(page.locator(".stApp")).to_have_attribute("data-test-script-state", "notRunning")
    assert set(re.findall("network: (.*)", own_app.log)) == {"127.0.0.1"}
