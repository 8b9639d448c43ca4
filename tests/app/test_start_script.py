"""start.py on a tiny project, so that a real environment is made without the network."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_it_installs_once_retries_a_failed_install_and_hands_over(tmp_path):
    shutil.copy(ROOT / "start.py", tmp_path)
    (tmp_path / "pyproject.toml").touch()
    (tmp_path / "branchline.py").write_text("import sys; print(sys.prefix, *sys.argv[1:]); sys.exit(7)")

    def start(requirements):
        (tmp_path / "requirements.txt").write_text(requirements)
        return subprocess.run([sys.executable, "start.py", "--demo"], cwd=tmp_path, capture_output=True, text=True)

    failed = start("./missing.whl")
    assert (failed.returncode, failed.stdout) == (1, "")
    assert "The install failed" in failed.stderr

    first, second = start("--no-index\npip"), start("--no-index\npip")
    assert "Installing" in first.stderr
    assert second.stderr == ""
    assert (second.returncode, second.stdout) == (7, f"{tmp_path / '.venv'} app --demo\n")


def test_a_python_that_is_too_new_hands_over_to_an_older_one_that_works(tmp_path, monkeypatch, capsys):
    base_python = runpy.run_path(str(ROOT / "start.py"))["base_python"]
    for name, status in (("python3.14", 127), ("python3.13", 0)):
        (tmp_path / name).write_text(f"#!/bin/sh\nexit {status}")
        (tmp_path / name).chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        patch.setattr(sys, "version_info", (3, 14, 2))
        assert base_python() == sys.executable
        patch.setattr(sys, "version_info", (3, 99, 0))
        assert base_python() == str(tmp_path / "python3.13")
        (tmp_path / "python3.13").unlink()
        assert base_python() == sys.executable
    assert "install Python 3.14, delete .venv" in capsys.readouterr().err
