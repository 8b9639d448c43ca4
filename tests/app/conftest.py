import pytest

from support.running_app import RunningApp


@pytest.fixture
def own_app(tmp_path):
    """An app for this test alone, not yet started."""
    with RunningApp(tmp_path / "app") as app:
        yield app
