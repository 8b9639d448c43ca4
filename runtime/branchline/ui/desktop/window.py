"""A window's life. Its process alone does not tell when it closes, so the open pages are watched as well.

A browser left over from a crash takes the new window and lets our process end at once; on macOS a browser
outlives its last window.
"""

import math
import subprocess
import sys
import time
from contextlib import suppress

from branchline.ui.presence import Presence

_POLL_SECONDS = 0.1
_FIRST_PAGE_SECONDS = 30
_HANDOVER_SECONDS = 5
_RELOAD_SECONDS = 3
_LINGER_SECONDS = 10 if sys.platform == "darwin" else math.inf


def _spawn(command: list[str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def add_window(commands: list[list[str]]) -> bool:
    """Open a window on an app that another process serves, and leave it open."""
    for command in commands:
        with suppress(OSError):
            try:
                if _spawn(command).wait(timeout=_HANDOVER_SECONDS) == 0:
                    return True
            except subprocess.TimeoutExpired:
                return True
    return False


class Window:
    def __init__(self, commands: list[list[str]]) -> None:
        self._commands = commands
        self._process: subprocess.Popen[bytes] | None = None
        self.closed_by_us = False

    def open(self) -> bool:
        """Try each command until one does not fail, as it does without a display."""
        for command in self._commands:
            with suppress(OSError):
                self._process = _spawn(command)
                deadline = time.monotonic() + _FIRST_PAGE_SECONDS
                while not Presence.open_pages and not self._process.poll() and time.monotonic() < deadline:
                    time.sleep(_POLL_SECONDS)
                if self.closed_by_us or not self._process.poll():
                    return True
        return False

    def wait_until_closed(self) -> None:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < (_LINGER_SECONDS if self._is_running() else _RELOAD_SECONDS):
            time.sleep(_POLL_SECONDS)
            if Presence.open_pages:
                last_seen = time.monotonic()

    def close(self) -> None:
        self.closed_by_us = True
        if self._process is not None:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(timeout=10)

    def _is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None
