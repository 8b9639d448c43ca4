"""Files that must agree with each other."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from streamlit import config

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
STREAMLIT = tomllib.loads((ROOT / ".streamlit/config.toml").read_text(encoding="utf-8"))


def pins(file):
    lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith(("#", "-e ."))]


@pytest.mark.parametrize(
    ("file", "extras"),
    [("requirements.txt", []), ("requirements-dev.txt", ["dev", "embeddings", "mcp", "postgres", "sign-in"])],
)
@pytest.mark.parametrize("platform", [{}, {"sys_platform": "darwin", "platform_machine": "x86_64"}])
def test_the_pins_satisfy_the_project(file, extras, platform):
    def applying(requirements):
        return [it for it in requirements if not it.marker or it.marker.evaluate(platform)]

    declared = PROJECT["dependencies"] + [line for extra in extras for line in PROJECT["optional-dependencies"][extra]]
    for needed in applying(map(Requirement, declared)):
        versions = [str(pin.specifier) for pin in applying(pins(file)) if pin.name == canonicalize_name(needed.name)]
        assert versions, f"{needed.name} is not pinned: run scripts/pin-requirements"
        assert all(needed.specifier.contains(version.removeprefix("==")) for version in versions)


def test_the_package_declares_everything_that_it_imports():
    extras = [line for name, lines in PROJECT["optional-dependencies"].items() if name != "dev" for line in lines]
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"] + extras}
    providers = {"webview": ["pywebview"]} | packages_distributions()
    imported = set()
    for file in ROOT.glob("runtime/branchline/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    third_party = imported - sys.stdlib_module_names - {"branchline"}
    assert "streamlit" in third_party
    assert {
        name for name in third_party if declared.isdisjoint(map(canonicalize_name, providers.get(name, [])))
    } == set()


def test_the_app_runs_on_the_versions_that_are_tested():
    assert set(pins("requirements.txt")) <= set(pins("requirements-dev.txt"))


def test_no_lock_file_names_a_package_server():
    for file in ("requirements.txt", "requirements-dev.txt"):
        assert "://" not in (ROOT / file).read_text(encoding="utf-8")
    assert '"resolved"' not in (ROOT / "frontend/package-lock.json").read_text(encoding="utf-8")


def test_streamlit_knows_every_option_that_we_set():
    """Some, such as runner.postScriptGC, are undocumented, and an unknown one is ignored."""

    def names(table, prefix=""):
        for key, value in table.items():
            yield from names(value, f"{prefix}{key}.") if isinstance(value, dict) else [prefix + key]

    assert set(names(STREAMLIT)) - set(config.get_config_options()) == set()
    assert STREAMLIT["runner"]["postScriptGC"] is False


@pytest.mark.parametrize(("mode", "block"), [("light", 0), ("dark", 1)])
def test_components_have_the_colours_of_the_pages(mode, block):
    css = (ROOT / "frontend/src/shared/theme.css").read_text(encoding="utf-8").split("}")[block]
    colours = dict(re.findall(r"--bl-([\w-]+): (#\w+);", css))
    options = {
        "accent": "primaryColor",
        "accent-text": "violetTextColor",
        "background": "backgroundColor",
        "surface": "secondaryBackgroundColor",
        "text": "textColor",
        "border": "borderColor",
        "pause": "orangeTextColor",
        "effect": "greenTextColor",
        "error": "redTextColor",
        "memory": "blueTextColor",
    }
    assert {name: colours[name] for name in options} == {
        name: STREAMLIT["theme"][mode][option] for name, option in options.items()
    }
