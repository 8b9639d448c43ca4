import pytest

from branchline import Workspace
from support.model_server import ModelServer
from support.world import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path / "flows")
    yield world
    for switch in ("hang", "dawdle"):
        world.clear(switch)


@pytest.fixture(params=["sqlite", "memory"])
def db(request, tmp_path):
    """A new database of each kind."""
    return "memory" if request.param == "memory" else str(tmp_path / "data.db")


@pytest.fixture(params=["sqlite"])
def shared_db(tmp_path):
    """A new database of each kind that several processes can open."""
    return str(tmp_path / "data.db")


@pytest.fixture
def ws(db, world):
    with Workspace(db, flows=world.folder) as workspace:
        yield workspace
        for switch in ("hang", "dawdle"):
            world.clear(switch)


@pytest.fixture
def model(monkeypatch):
    with ModelServer() as server:
        for name, value in server.env.items():
            monkeypatch.setenv(name, value)
        yield server
