"""`branchline --desktop` with a real window, on a virtual screen."""

import json
import shutil
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from Xlib import X, error
from Xlib.display import Display
from Xlib.protocol.event import ClientMessage

from branchline.ui.server import is_serving
from support.running_app import require, wait_until

COMMAND = [sys.executable, "-m", "branchline", "--desktop", "--json"]
ICON_COLOUR = 0xFF5B5AD8


class Screen:
    def __init__(self, name):
        self.name = name
        self.display = Display(name)

    def close(self):
        self.display.close()

    def read(self, window, name):
        with suppress(error.BadWindow):
            found = window.get_full_property(self.display.intern_atom(name), X.AnyPropertyType)
            return found.value if found else b""
        return b""

    def windows(self, title):
        children = self.display.screen().root.query_tree().children
        named = [child for child in children if self.read(child, "_NET_WM_NAME").decode() == title]
        return [window for window in named if self.read(window, "WM_PROTOCOLS")]

    def wait_for(self, count, title="Run · Branchline"):
        wait_until(lambda: len(self.windows(title)) == count, f"{count} windows named {title}")
        return self.windows(title)

    def click_close(self, window):
        atom = self.display.intern_atom
        data = (32, [atom("WM_DELETE_WINDOW"), X.CurrentTime, 0, 0, 0])
        window.send_event(ClientMessage(window=window, client_type=atom("WM_PROTOCOLS"), data=data))
        self.display.sync()


@pytest.fixture
def screen(own_app):
    xvfb = require(shutil.which("Xvfb"), "Xvfb")
    command = [xvfb, "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            with own_app, closing(Screen(f":{server.stdout.readline().strip()}")) as screen:
                own_app.env.pop("WAYLAND_DISPLAY", None)
                own_app.env |= {"DISPLAY": screen.name, "LANGUAGE": "en"}
                yield screen
        finally:
            server.terminate()
            # Leaving the block waits for it with no limit.
            with suppress(subprocess.TimeoutExpired):
                server.wait(10)
            server.kill()


def launch(app):
    """Start on a port of the app's own choice, and return what it says."""
    app.spawn(COMMAND)
    return app.announcement()


def port_of(started):
    return int(started["url"].rpartition(":")[2])


def test_a_second_launch_finds_the_first_and_the_last_window_stops_the_app(own_app, screen):
    first = launch(own_app)
    assert (first["opened"], first["already_running"]) == ("window", False)
    (window,) = screen.wait_for(1)
    wait_until(lambda: ICON_COLOUR in list(screen.read(window, "_NET_WM_ICON")), "our icon on the window")

    assert own_app.cli("--desktop") == first | {"already_running": True}
    screen.wait_for(2)
    screen.click_close(window)
    (other,) = screen.wait_for(1)
    assert is_serving(port_of(first))

    screen.click_close(other)
    assert own_app.process.wait(60) == 0
    assert not is_serving(port_of(first))
    assert json.loads(own_app.log) == first


def test_stopping_the_app_closes_its_window(own_app, screen):
    launch(own_app)
    screen.wait_for(1)
    own_app.stop()
    assert screen.wait_for(0) == []


def test_after_a_crash_the_next_launch_serves_again(own_app, screen):
    launch(own_app)
    screen.wait_for(1)
    own_app.process.kill()
    own_app.process.wait()

    # The first browser is still there, and takes the new window from a process that ends at once.
    again = launch(own_app)
    assert (again["opened"], again["already_running"]) == ("window", False)
    windows = screen.wait_for(2)
    assert is_serving(port_of(again))
    for window in windows:
        screen.click_close(window)
    assert own_app.process.wait(60) == 0


def test_without_a_browser_pywebview_draws_the_window(own_app, screen):
    pytest.importorskip("webview", reason="needs the desktop extra")
    own_app.env["PATH"] = str(Path(sys.executable).parent)
    own_app.env["QTWEBENGINE_DISABLE_SANDBOX"] = "1"
    assert launch(own_app)["opened"] == "window"
    (window,) = screen.wait_for(1, "Branchline")
    screen.click_close(window)
    assert own_app.process.wait(60) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="takes the display away")
def test_without_a_display_it_opens_a_tab_and_says_so(own_app):
    opened = own_app.folder / "opened"
    browser = own_app.folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o755)
    own_app.env = {name: value for name, value in own_app.env.items() if not name.endswith("DISPLAY")}
    own_app.env["BROWSER"] = str(browser)

    own_app.start_command([*COMMAND[:-1], "--port", str(own_app.port)])
    assert wait_until(lambda: opened.exists() and opened.read_text().strip(), "the tab") == own_app.url
    assert "No window could be opened, so it opens in a browser tab" in own_app.log
    assert is_serving(own_app.port)
