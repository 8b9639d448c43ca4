"""Streamlit's HTML page, with our title and icon from the first moment, and its server's address spelt out.

Left to guess that address, a page opened at /run first tries /run/_stcore/ and logs two errors.
"""

from functools import cache
from pathlib import Path
from typing import get_args

import streamlit as st
from starlette.responses import FileResponse, HTMLResponse
from starlette.routing import Route

from branchline.ui.links import PageName
from branchline.ui.theme import ICON

# Starting at /run saves the rerun in which the page at / would lead there.
_SCRIPT = """
window.__streamlit = { BACKEND_BASE_URL: location.origin };
if (location.pathname === "/") history.replaceState(null, "", "/run" + location.search + location.hash);
"""


@cache
def _html() -> str:
    original = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    titled = original.replace("<title>Streamlit</title>", f"<title>Branchline</title><script>{_SCRIPT}</script>")
    # Streamlit would point a "shortcut icon" at Google's copy of each page's icon.
    return titled.replace('rel="shortcut icon" href="./favicon.png"', 'rel="icon" href="/icon.svg"')


ROUTES = [
    Route("/icon.svg", lambda _request: FileResponse(ICON)),
    *(Route(f"/{page}", lambda _request: HTMLResponse(_html())) for page in ("", *get_args(PageName))),
]
