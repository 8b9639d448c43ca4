"""Only graph/langgraph_compat.py may use what LangGraph and LangChain keep private."""

import ast
import re
from pathlib import Path

import pytest

import branchline

PACKAGE = Path(branchline.__file__).parent
COMPAT = "graph/langgraph_compat.py"
LIBRARY = re.compile(r"(langgraph|langchain)\w*(\.|$)")
PRIVATE_TEXT = re.compile(
    r"__pregel_|branch:to:|__metadata__|versions_seen|updated_channels|(langgraph|langchain)\w*\.\S*\b_"
)


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def imports(tree):
    """(line, the full name, the name that it is bound to) for all that comes from the two libraries."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                full = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                if LIBRARY.match(full):
                    yield node.lineno, full, alias.asname or alias.name


def members(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield node.name
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        elif isinstance(node, ast.AnnAssign):
            yield ast.unparse(node.target)


def private_uses(tree, ours=frozenset()):
    """`ours` are the names that the package gives to its own members. Any other private one is a library's."""
    imported = list(imports(tree))
    bound = {name.partition(".")[0] for _, _, name in imported}
    found = [(line, full) for line, full, _ in imported if any(map(is_private, full.split(".")))]
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and PRIVATE_TEXT.search(node.value):
            found.append((node.lineno, node.value))
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in bound & {"Checkpoint", "empty_checkpoint"}:
            found.append((node.lineno, "a checkpoint built by hand"))
        elif imported and isinstance(node, ast.Attribute) and is_private(node.attr):
            owner = ast.unparse(node.value)
            if node.attr not in ours or owner == "super()" or owner.partition(".")[0] in bound:
                found.append((node.lineno, node.attr))
    return found


def test_private_langgraph_is_used_in_one_module():
    trees = {path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
    assert private_uses(trees.pop(COMPAT))
    ours = {name for tree in trees.values() for name in members(tree)}
    uses = [f"{file}:{line}: {what}" for file, tree in trees.items() for line, what in private_uses(tree, ours)]
    assert not uses, f"move these to {COMPAT}:\n" + "\n".join(uses)


@pytest.mark.parametrize(
    "source",
    [
        "from langgraph.pregel._read import ChannelRead",
        "import langgraph._internal._constants",
        "from langchain_openai.chat_models.base import _convert_message_to_dict",
        "importlib.import_module('langgraph._internal')",
        "send = config['configurable']['__pregel_send']",
        "values[f'branch:to:{node}'] = None",
        "from langgraph.checkpoint.base import Checkpoint\nCheckpoint(v=4)",
        "from langgraph.graph import StateGraph\nStateGraph(dict).compile()._defaults()",
        "from langchain_openai import ChatOpenAI\nclass C(ChatOpenAI):\n def _stream(self): super()._stream()",
    ],
)
def test_each_kind_of_private_use_is_found(source):
    tree = ast.parse(source)
    assert private_uses(tree, set(members(tree)))
