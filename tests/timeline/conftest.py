import pytest

from branchline.cli import main
from branchline.service.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "flows").mkdir()
    with Workspace(flows=tmp_path / "flows", demo=True) as workspace:
        yield workspace


@pytest.fixture
def command(workspace, capsys):
    """Runs `branchline` on the workspace's data, and returns its exit status and all that it printed."""

    def run(*arguments):
        status = main([*map(str, arguments), "--flows", str(workspace.flows)])
        return status, "".join(capsys.readouterr())

    return run
