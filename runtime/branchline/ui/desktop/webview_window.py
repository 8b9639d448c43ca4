"""A pywebview window on the URL in the arguments. It needs a main thread, so it is a process of its own."""

import sys

import webview

from branchline.ui.desktop.programs import HEIGHT, WIDTH
from branchline.ui.theme import ASSETS

if __name__ == "__main__":
    webview.settings["ALLOW_DOWNLOADS"] = True
    webview.create_window("Branchline", sys.argv[1], width=WIDTH, height=HEIGHT, text_select=True)
    webview.start(icon=str(ASSETS / "icon.ico"))
