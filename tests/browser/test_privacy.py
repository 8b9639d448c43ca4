"""Outside text stays text, errors stay plain, and the app calls nobody by itself."""

import json
import sys
from pathlib import Path

from playwright.sync_api import expect

from support.running_app import RunningApp, free_port

ROOT = Path(__file__).parents[2]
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
