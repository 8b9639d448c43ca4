import pytest

from branchline.service.memory import MemoryService
from branchline.storage.connect import connect


@pytest.fixture(autouse=True)
def no_embedding_model(monkeypatch, tmp_path):
    monkeypatch.setenv("BRANCHLINE_SETTINGS", str(tmp_path / "settings.json"))
    monkeypatch.delenv("BRANCHLINE_EMBEDDING_MODEL", raising=False)


@pytest.fixture
def memory_db(tmp_path):
    db = connect(tmp_path / "memory.db")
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
    import time

    now, ahead = time.time, []
    monkeypatch.setattr(time, "time", lambda: now() + sum(ahead))
    return ahead.append
