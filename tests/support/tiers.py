"""A pytest plugin: the quick tier, and the number and order of parallel workers."""

import gc
import os
from pathlib import Path

import pytest

BROWSER_TESTS = Path(__file__).parents[1] / "browser"
MOST_WORKERS = 8


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests: browsers, PostgreSQL, processes")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and collection_path == BROWSER_TESTS) or None


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """Slow tests often wait, so one worker more than there are cores keeps them all busy."""
    return min((os.cpu_count() or 1) + (not config.getoption("quick")), MOST_WORKERS)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if BROWSER_TESTS in item.path.parents:
            item.add_marker(pytest.mark.browser)
        if item.get_closest_marker("browser") or _uses_postgres(item):
            item.add_marker(pytest.mark.slow)
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    # Files are handed out in this order. The short ones go last, so that the workers end together.
    slow_files = {item.path for item in items} - {item.path for item in items if not item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    # Or each full collection would walk every module that the tests import.
    gc.freeze()


def _uses_postgres(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    return "postgres" in item.fixturenames or any(isinstance(it, str) and it == "postgres" for it in parameters)
