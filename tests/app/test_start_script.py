"""start.py on a tiny project, so that a real environment is made without the network."""

import runpy
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.slow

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


def test_a_python_for_windows_on_arm_is_told_which_to_install_instead(monkeypatch):
    base_python = runpy.run_path(str(ROOT / "start.py"))["base_python"]
    monkeypatch.setattr(sysconfig, "get_platform", lambda: "win-arm64")
    with pytest.raises(SystemExit, match="64-bit"):
        base_python()


@pytest.mark.parametrize(("python", "onnxruntime"), [("3.13", ["1.23.2"]), ("3.14", [])])
def test_an_intel_mac_gets_the_last_releases_that_were_built_for_it(python, onnxruntime):
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64", "python_full_version": f"{python}.0"}
    lines = (ROOT / "requirements-dev.txt").read_text().splitlines()

    def pinned(name):
        pins = [Requirement(line) for line in lines if line.startswith(f"{name}==")]
        return [str(pin.specifier)[2:] for pin in pins if not pin.marker or pin.marker.evaluate(mac)]

    assert pinned("onnxruntime") == onnxruntime
    assert [version.split(".")[0] for version in pinned("cryptography")] == ["48"]
