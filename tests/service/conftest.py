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


@pytest.fixture
def db(any_db):
    return any_db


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
