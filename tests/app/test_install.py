"""The app as users get it: installed from a wheel or from git, and started far from the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distributions
from pathlib import Path

import httpx
import pytest
import yaml
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from branchline.service.programs.folders import examples_folder, list_flows
from support.running_app import RunningApp

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
SOURCES = ("pyproject.toml", "README.md", ".gitignore", "app.py", ".streamlit", "pages", "flows", "runtime")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that a file which git would leave out is missed here too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, folder / name)
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for arguments in (("init",), ("add", "."), ("commit", "--no-verify", "-m", "Snapshot")):
        run(*git, *arguments, cwd=folder)
    return folder


def wheel(repository, folder):
    run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder, cwd=repository)
    return next(folder.glob("*.whl"))


def git_url(repository, _folder):
    return f"git+{repository.as_uri()}"


def install(package, folder):
    """Install Branchline beside links to what requirements.txt names, so that a missing dependency shows."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    installed = {canonicalize_name(found.name): found for found in distributions()}
    for found in filter(None, map(installed.get, pinned)):
        for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
            if not (link := Path(paths["purelib"], top)).exists():
                link.symlink_to(found.locate_file(top))
    options = ("--no-deps", "--no-build-isolation", "--no-index", "--no-cache")
    with_build_tools = os.environ | {"PYTHONPATH": sysconfig.get_path("purelib")}
    run(find_uv_bin(), "pip", "install", "--python", folder, *options, package, env=with_build_tools)
    return Path(paths["scripts"], "branchline")


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_app_starts_anywhere_with_the_examples_in_the_users_folder(source, repository, tmp_path):
    command = install(source(repository, tmp_path / "dist"), tmp_path / "environment")
    with RunningApp(tmp_path / "elsewhere") as app:
        shutil.rmtree(app.flows)
        app.start_command([command, "--port", str(app.port), "--no-browser", "--json"])
        flows = Path(app.announcement()["flows"])
        with httpx.Client(base_url=app.url, trust_env=False, timeout=60) as client:
            assert "<title>Branchline</title>" in client.get("/run").text
            for bundle in ROOT.glob("runtime/branchline/static/*/index.js"):
                assert client.get(f"/ui/{bundle.parent.name}/index.js").status_code == 200
            assert client.get("/api/shell/words?language=zh").json()["Run"] == "运行"
            assert client.get("/api/shell/user").json() == "local"

    example = yaml.safe_load((flows / "hotel.yaml").read_text(encoding="utf-8"))["examples"][0]
    view = json.loads(run(command, "run", "hotel", example, "--json", cwd=app.folder, env=app.env))
    assert view["status"] == "paused"
    assert flows.is_relative_to(app.folder / "home")
    assert list_flows(flows).keys() == list_flows(examples_folder()).keys() != set()
    assert (flows.parent / ".branchline/branchline.db").exists()
    installed = next((tmp_path / "environment").glob("**/site-packages/branchline/_app"))
    assert (installed / ".streamlit/config.toml").exists()
    assert {page.name for page in installed.glob("pages/*.py")} == {page.name for page in ROOT.glob("pages/*.py")}
