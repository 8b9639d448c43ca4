"""Fixtures that drive the real app in Chromium.

Every page is watched: a console error, a request that leaves the app, or a traceback in the app's log fails the test.
"""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from branchline.ui.desktop.programs import find_browser
from support.running_app import RunningApp, require

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"
PATIENCE_MS = 45_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium_path():
    return require(find_browser(), "Chromium, Chrome or Edge")


# Not for the session: Playwright keeps an event loop running in this thread, which other tests would trip over.
@pytest.fixture(scope="module")
def browser(chromium_path):
    # The same engine without the browser's own interface, which is nearly a third of a page's cost.
    program = shutil.which("chromium-headless-shell") or chromium_path
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def app(tmp_path_factory, chromium_path):
    """One running app for all the tests of a module."""
    with RunningApp(tmp_path_factory.mktemp("app")) as app:
        yield app.start()


@pytest.fixture
def own_app(tmp_path, chromium_path):
    """An app for this test alone, not yet started."""
    with RunningApp(tmp_path / "app") as app:
        yield app


class Visitor:
    """Opens pages, each in a fresh browser profile, and collects what must not happen on them."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self._log_starts = {}
        self._allowed = []
        self._problems = []

    def __call__(self, app, path="/", *, dark=False, locale="en-US", width=1280, height=800):
        """Open a path of the app. With a Path in place of the app, open that file with the network off."""
        is_file = isinstance(app, Path)
        home = app.as_uri() if is_file else f"{app.url}/"
        context = self._browser.new_context(
            base_url=home,
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            locale=locale,
            offline=is_file,
        )
        context.set_default_timeout(PATIENCE_MS)
        self._contexts.append(context)
        self._watch(context, home)
        if not is_file:
            self._log_starts.setdefault(app, len(app.log))
            app.before_stop.append(lambda: [page.goto("about:blank") for page in context.pages])
        page = context.new_page()
        page.goto(home if is_file else path)
        return page

    def allow(self, pattern):
        """Expect problems that match, such as "status of 409" when a test provokes a refusal."""
        self._allowed.append(pattern)

    def _watch(self, context, home):
        def on_console(message):
            if message.type == "error":
                self._problems.append(f"console error: {message.text} ({message.location['url']})")

        def on_request(request):
            if not request.url.startswith((home, "data:", "blob:", "about:")):
                self._problems.append(f"request outside the app: {request.url}")

        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda event: self._problems.append(f"uncaught in the page: {event.error}"))

    def close(self):
        """Close every page, and return the problems that were not expected."""
        problems = list(self._problems)
        for context in self._contexts:
            context.close()
        for app, start in self._log_starts.items():
            app.before_stop.clear()
            if "Traceback" in (log := app.log[start:]):
                problems.append(f"the app logged:\n{log}")
        return [problem for problem in problems if not any(re.search(allowed, problem) for allowed in self._allowed)]


@pytest.fixture
def visit(browser):
    visitor = Visitor(browser)
    yield visitor
    problems = visitor.close()
    assert not problems, "\n".join(problems)


@pytest.fixture
def axe():
    """A function that lists axe-core's serious and critical findings in our components on a page."""

    def findings(page, selector=".bl-root"):
        require(AXE.exists(), "axe-core: run `npm ci` in frontend/")
        page.locator(selector).first.wait_for()
        page.evaluate(AXE.read_text(encoding="utf-8"))
        violations = page.locator(selector).evaluate_all("async (roots) => (await axe.run(roots)).violations")
        return [
            f"{violation['id']}: {node['html'][:200]}: {node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]

    return findings
