import textwrap

import pytest

from branchline.cli import main
from branchline.language.checks import check_file


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file under a fresh working folder, and give its relative path."""
    monkeypatch.chdir(tmp_path)

    def write(content, name="flows/flow.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return name

    return write


@pytest.fixture
def problems(write):
    return lambda text: check_file(write(text))


@pytest.fixture
def command(capsys):
    def run(*args):
        status = main(list(args))
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run
