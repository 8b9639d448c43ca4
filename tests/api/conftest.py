import pytest
from langgraph_sdk import get_sync_client

from branchline import Workspace
from support.api_server import serving
from support.world import PARROT, PAY, PUBLISH


@pytest.fixture
def ws(world, tmp_path):
    for name, text in {"parrot": PARROT, "pay": PAY, "publish": PUBLISH}.items():
        world.flow(text, name)
    with Workspace(tmp_path / "data.db", flows=world.folder) as workspace:
        yield workspace
        world.clear("dawdle")


@pytest.fixture
def url(ws):
    with serving(ws) as url:
        yield url


@pytest.fixture
def client(url):
    with get_sync_client(url=url, api_key=None) as client:
        yield client


@pytest.fixture
def thread(client):
    return client.threads.create()["thread_id"]
