"""The programs that can show a page as a window: a Chromium-family browser in app mode, or pywebview."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from branchline.errors import NotFound

WIDTH, HEIGHT = 1360, 860
_ON_PATH = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "brave-browser",
    "vivaldi",
)
_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser")
_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "BraveSoftware/Brave-Browser/Application/brave.exe",
)


def find_browser() -> str | None:
    if chosen := os.environ.get("BRANCHLINE_BROWSER"):
        if found := shutil.which(chosen):
            return found
        raise NotFound(f"BRANCHLINE_BROWSER is {chosen!r}, which is not a program. Correct it or unset it")
    mac_roots = (Path("/Applications"), Path.home() / "Applications")
    windows_roots = filter(None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")))
    candidates = (
        *_ON_PATH,
        *(f"{root}/{name}.app/Contents/MacOS/{name}" for root in mac_roots for name in _MACOS),
        *(str(Path(root, program)) for root in windows_roots for program in _WINDOWS),
    )
    return next(filter(None, map(shutil.which, candidates)), None)


def window_commands(url: str, profile: Path) -> list[list[str]]:
    """The commands that may open a window here, best first."""
    commands = []
    if browser := find_browser():
        commands.append(
            [
                browser,
                f"--app={url}",
                # With a profile of its own the browser is a process of ours, which ends with its last window.
                f"--user-data-dir={profile}",
                f"--window-size={WIDTH},{HEIGHT}",
                "--class=Branchline",
                "--no-first-run",
                "--no-default-browser-check",
                "--disable-background-networking",
                "--disable-background-mode",
                "--disable-component-update",
                "--disable-sync",
                "--disable-features=Translate",
                "--password-store=basic",
                # Chromium will not start as root otherwise.
                *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
            ]
        )
    if find_spec("webview"):
        commands.append([sys.executable, "-m", "branchline.ui.desktop.webview_window", url])
    return commands
