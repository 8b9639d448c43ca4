import textwrap

import pytest

from branchline import Workspace
from support.model_server import ModelServer


@pytest.fixture
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        path = tmp_path / "flows" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def workspace(tmp_path, model_server):
    (tmp_path / "flows").mkdir(exist_ok=True)
    with Workspace(str(tmp_path / "data.db"), flows=tmp_path / "flows", model=model_server.model()) as workspace:
        yield workspace


@pytest.fixture
def stored(tmp_path):
    """Every byte that the database has written."""
    return lambda: b"".join(path.read_bytes() for path in tmp_path.glob("data.db*") if path.is_file())
