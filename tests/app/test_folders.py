import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from branchline.errors import NotFound, Refused
from branchline.service.programs import folders


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(folders, "user_folder", lambda: tmp_path / "own")


def flows_with(tmp_path, *names):
    folder = tmp_path / "flows"
    folder.mkdir()
    for name in names:
        (folder / name).touch()
    return folder


def test_the_given_folder_comes_before_the_one_here(tmp_path):
    here = flows_with(tmp_path)
    (tmp_path / "given").mkdir()
    assert folders.flows_folder("given") == tmp_path / "given"
    assert folders.flows_folder(None) == here
    assert not (tmp_path / "own").exists()


def test_a_misspelt_folder_is_refused_and_not_created(tmp_path):
    with pytest.raises(NotFound, match="flwos"):
        folders.flows_folder("flwos")
    assert list(tmp_path.iterdir()) == []


def test_the_users_own_folder_gets_the_examples_only_once():
    own = folders.flows_folder(None)
    edited, deleted, *_ = folders.list_flows(own).values()
    assert folders.list_flows(own).keys() == folders.list_flows(folders.examples_folder()).keys()
    edited.write_text("mine")
    deleted.unlink()
    assert folders.flows_folder(None) == own
    assert edited.read_text() == "mine"
    assert not deleted.exists()


def test_first_starts_at_the_same_moment_all_find_every_example(tmp_path):
    with ThreadPoolExecutor(6) as pool:
        found = list(pool.map(lambda _: list(folders.list_flows(folders.flows_folder(None))), range(6)))
    assert found == [list(folders.list_flows(folders.examples_folder()))] * 6
    assert [path.name for path in (tmp_path / "own").iterdir()] == ["flows"]


def test_a_folder_that_cannot_be_made_names_the_option_to_use(tmp_path):
    (tmp_path / "own").touch()
    (tmp_path / ".branchline").touch()
    with pytest.raises(Refused, match="--flows"):
        folders.flows_folder(None)
    with pytest.raises(Refused, match="--db"):
        folders.default_database(flows_with(tmp_path))


def test_the_default_database_lies_beside_the_flows_and_out_of_git(tmp_path):
    subprocess.run(["git", "init", "--quiet"], check=True)
    database = folders.default_database(flows_with(tmp_path, "a.yaml"))
    database.touch()
    assert database.parent == tmp_path / ".branchline"
    assert subprocess.check_output(["git", "status", "--porcelain"], text=True) == "?? flows/\n"


def test_only_flow_files_are_listed(tmp_path):
    folder = flows_with(tmp_path, "b.yml", "a.yaml", "a.yml", "a.test.yaml", "a.py", ".#a.yaml", "审批.YAML")
    (folder / "folder.yaml").mkdir()
    listed = [(name, path.name) for name, path in folders.list_flows(folder).items()]
    assert listed == [("a", "a.yaml"), ("b", "b.yml"), ("审批", "审批.YAML")]


@pytest.mark.parametrize("name", ["hotel", "hotel.yaml", "flows/hotel.yaml"])
def test_a_flow_is_found_by_id_or_path(tmp_path, name):
    folder = flows_with(tmp_path, "hotel.yaml")
    assert folders.find_flow(folder, name) == folder / "hotel.yaml"


def test_a_misspelt_flow_gets_the_nearest_name(tmp_path):
    with pytest.raises(NotFound, match="did you mean 'hotel'"):
        folders.find_flow(flows_with(tmp_path, "hotel.yaml"), "flows/hotle.yaml")


@pytest.mark.parametrize(
    "name", ["", ".", "x" * 5000, "a\0b", "~nobody-at-all/a.yaml"], ids=lambda name: repr(name[:9])
)
def test_a_name_that_no_file_can_have_is_not_found(tmp_path, name):
    with pytest.raises(NotFound):
        folders.find_flow(flows_with(tmp_path), name)
