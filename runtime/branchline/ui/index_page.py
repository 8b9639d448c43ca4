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

_HEAD = "<title>Branchline</title><script>window.__streamlit = { BACKEND_BASE_URL: location.origin }</script>"


@cache
def _html() -> str:
    original = (Path(st.__file__).parent / "static" / "index.html").read_text(encoding="utf-8")
    return original.replace("<title>Streamlit</title>", _HEAD).replace("./favicon.png", "/icon.svg")


ROUTES = [
    Route("/icon.svg", lambda _request: FileResponse(ICON)),
    *(Route(f"/{page}", lambda _request: HTMLResponse(_html())) for page in ("", *get_args(PageName))),
]
