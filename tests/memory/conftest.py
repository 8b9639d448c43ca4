import time

import pytest

from branchline.service.memory import MemoryService
from branchline.storage.connect import connect


@pytest.fixture
def memory_db(shared_db):
    db = connect(shared_db)
    yield db
    db.close()


@pytest.fixture
def memory(memory_db):
    """The administrator's."""
    return MemoryService(memory_db, "local")


@pytest.fixture
def memory_of(memory_db):
    return lambda user: MemoryService(memory_db, user)


@pytest.fixture
def travel(monkeypatch):
    """Moves the clock on by some seconds."""
    now, ahead = time.time, []
    monkeypatch.setattr(time, "time", lambda: now() + sum(ahead))
    return ahead.append
