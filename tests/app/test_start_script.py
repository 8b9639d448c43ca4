"""start.py on a tiny project, so that a real environment is made without the network."""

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
