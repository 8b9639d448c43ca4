"""The Python examples in the manual run as they are written."""

import re
import runpy
from pathlib import Path

import pytest

from branchline import Workspace
from support.api_server import serving

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("example", examples("python.md"), ids=["service", "graph"])
def test_the_python_page(example, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert "assert" in example
    exec(example, {})


def test_the_api_page():
    [example] = examples("api.md")
    with Workspace("memory", flows=ROOT / "flows", demo=True) as ws, serving(ws) as url:
        exec(example.replace("http://127.0.0.1:2024", url), {})
        assert [effect.status for effect in ws.effects(ws.threads()[0].id)] == ["done"]


def test_the_signatures_are_current():
    page = runpy.run_path(str(ROOT / "scripts" / "signatures.py"))["page"]()
    assert (ROOT / "docs" / "python.md").read_text("utf-8") == page, "run python scripts/signatures.py"
