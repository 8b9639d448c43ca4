import os

import pytest


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's key, database or saved settings."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "BRANCHLINE_", "LANGSMITH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BRANCHLINE_SETTINGS", str(tmp_path / "settings.json"))
