"""Only ui/streamlit_compat.py may depend on what a release of Streamlit is free to change."""

import ast
import re
from pathlib import Path
from types import ModuleType

import pytest
import streamlit

from branchline.ui.streamlit_compat import index_html

ROOT = Path(__file__).parents[2]
PUBLIC_MODULES = {"streamlit", "streamlit.errors", "streamlit.column_config"}
PUBLIC_MODULES |= {"streamlit.components", "streamlit.components.v1", "streamlit.components.v2"}


def is_private(name):
    """Whether the dotted name passes through an underscore, or a module that Streamlit does not document."""
    found, path = streamlit, "streamlit"
    for part in name.split(".")[1:]:
        path = f"{path}.{part}"
        if part.startswith("_"):
            return True
        if isinstance(found, ModuleType):
            found = getattr(found, part, None)
            if path not in PUBLIC_MODULES and (found is None or isinstance(found, ModuleType)):
                return True
    return False


def private_uses(source):
    nodes, bound, names = list(ast.walk(ast.parse(source))), {}, set()
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            bound |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
            names |= {prefix + alias.name for alias in node.names}
    for node in nodes:
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            names.add(f"{bound.get(first)}.{re.split(r'[^a-zA-Z0-9_.]', rest)[0]}")
    return sorted(name for name in names if name.split(".")[0] == "streamlit" and is_private(name))


def test_no_other_module_touches_private_streamlit():
    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("runtime/**/*.py")]
    texts = {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in files}
    found = {name: uses for name, text in texts.items() if "streamlit" in text and (uses := private_uses(text))}
    assert list(found) == ["runtime/branchline/ui/streamlit_compat.py"], found


@pytest.mark.parametrize(
    "source",
    [
        "from streamlit.runtime.scriptrunner import get_script_run_ctx",
        "def later():\n    import streamlit.auth_util",
        "from streamlit import config",
        "import streamlit as st\nst.runtime.get_instance()",
        "import streamlit as st\nst.session_state._state",
        "import streamlit as st\nst.__file__",
    ],
)
def test_each_way_to_a_private_part_is_found(source):
    assert private_uses(source)


def test_streamlits_page_still_has_the_places_that_we_fill():
    html = index_html("Ours", "go()", "/ours.svg", "<link ours>")
    assert "<link ours>" in html
    assert html.count('<link rel="modulepreload" href="/static/js/') == 7
    assert all(part in html for part in ("<title>Ours</title>", "go()</script>", 'rel="icon" href="/ours.svg"'))
