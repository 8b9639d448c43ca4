#!/usr/bin/env python3
"""Run Branchline from this checkout. Needs only Python: the first run installs the rest into .venv.

python3 start.py [OPTIONS]        start the app, with the options of `branchline app`
python3 start.py test [OPTIONS]   run the tests in parallel, with the options of pytest; --quick leaves out slow ones
python3 start.py install          only install, with the tools for development
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 14)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def succeeds(*command: str) -> bool:
    # Standard output is kept for what the user asked for, which may be JSON.
    return subprocess.call(command, cwd=ROOT, stdout=sys.stderr) == 0


def base_python() -> str:
    """This Python, unless it is newer than those that the pinned packages are built for and one of those is here."""
    if sysconfig.get_platform() == "win-arm64":
        sys.exit(
            "This Python is built for Windows on ARM, for which pyarrow, sqlite-vec and tiktoken have no builds. "
            'Install the "Windows installer (64-bit)" from python.org, which Windows 11 runs on ARM too, '
            "and run start.py with that Python."
        )
    if sys.version_info[:2] <= NEWEST_PYTHON:
        return sys.executable
    for minor in range(NEWEST_PYTHON[1], OLDEST_PYTHON[1] - 1, -1):
        # A version manager's shim is on the PATH even when it will not run.
        found = shutil.which(f"python3.{minor}")
        if found and subprocess.run([found, "-c", "import ensurepip"], capture_output=True).returncode == 0:
            return found
    print(
        "Branchline is tested up to Python {0}.{1}. On this one, some packages need C and Rust compilers. "
        "If the install fails, install Python {0}.{1}, delete .venv and try again.".format(*NEWEST_PYTHON),
        file=sys.stderr,
    )
    return sys.executable


def install(requirements: str) -> None:
    """Install, unless these same requirements were installed here before."""
    inputs = (os.fsencode(ROOT), (ROOT / requirements).read_bytes(), (ROOT / "pyproject.toml").read_bytes())
    wanted = hashlib.sha256(b"".join(inputs)).hexdigest()
    stamp = VENV / f"{requirements}.sha256"
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements} into {VENV}. This happens once, and takes a few minutes.", file=sys.stderr)
    has_pip = Path(PYTHON).exists() and any(Path(PYTHON).parent.glob("pip*"))
    if not has_pip and not succeeds(base_python(), "-m", "venv", str(VENV)):
        sys.exit("Could not create .venv. On Debian and Ubuntu, install the package python3-venv first.")
    if not succeeds(PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--quiet", "-r", requirements):
        sys.exit("The install failed, for the reason above. Run this command again to retry.")
    stamp.write_text(wanted)


def become(*arguments: str) -> None:
    """Hand over to the environment's Python, so that signals and the exit status are its own."""
    if os.name != "nt":
        os.execv(PYTHON, [PYTHON, *arguments])
    # Windows has no exec, and sends Ctrl+C to both processes.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([PYTHON, *arguments]))


def main() -> None:
    arguments = sys.argv[1:]
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(
            "Branchline needs Python {}.{} or newer, and this is {}.".format(*OLDEST_PYTHON, sys.version.split()[0])
        )
    if arguments in (["-h"], ["--help"]):
        print(__doc__)
    elif arguments == ["install"]:
        install("requirements-dev.txt")
    elif arguments[:1] == ["test"]:
        install("requirements-dev.txt")
        os.chdir(ROOT)
        become("-m", "pytest", "-n", "auto", *arguments[1:])
    else:
        install("requirements.txt")
        become("-m", "branchline", "app", *arguments)


if __name__ == "__main__":
    main()
