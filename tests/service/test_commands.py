"""The thread commands, as a person and as a script see them."""

import json
import shlex

import pytest

from branchline.cli import main
from support.world import PAY, PUBLISH


@pytest.fixture
def cli(world, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in line else printed.out + printed.err

    return run


def test_a_pause_prints_the_command_that_answers_it(cli, world):
    world.flow(PAY)
    printed = cli("run flow ann --thread 'my thread'")
    assert "Pay ann?" in printed
    assert "Impact: Fee 1" in printed
    assert "Pay ann?" in cli("inbox")
    [command] = [line for line in printed.splitlines() if "branchline resume" in line]
    assert "assistant: paid ann" in cli(command.replace("branchline", "", 1))


def test_fork_undo_and_the_audit_trail(cli, world):
    world.flow(PAY)
    at = cli("run flows/flow.yaml ann --thread t --json")["checkpoint"]
    cli("resume t --decision approve")
    assert "Already ran on another branch" in cli(f"fork t --at {at}")
    cli("label t main --name Paid --pin")
    assert "Paid" in cli("branches t")
    assert cli("switch t Paid --json")["status"] == "done"
    assert [each["status"] for each in cli("undo t 1 --json")["effects"]] == ["undone", "done"]
    assert "already been undone" in cli("undo t 1", status=2)
    assert '"undo done"' in cli("audit t --csv")
    assert len(cli("history t").splitlines()) == 1 + len(cli("history t --json")["checkpoints"])
    assert cli("prune --keep 1 --dry-run --json")["removed"] == 0
    cli("delete t")
    assert cli("threads --json") == {"threads": []}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("rnu flow", "did you mean 'run'"),
        ("run flwo hi", "did you mean 'flow'"),
        ("run flow --input {x}", "--input is not valid JSON"),
        ("run flow --input []", "JSON object"),
        ("state tripp", "did you mean 'trip'"),
        ("state trip --at nowhere", "no checkpoint 'nowhere'"),
        ("inbox --flow \udcff", "not valid text"),
        ("""run flow --input '{"messages": [{"role": "assistant", "tool_calls": "ab"}]}'""", "message 1"),
        ("fork trip", "--at"),
        ("prune", "--keep"),
        ("prune --older-than soon", "soon"),
        ("stop trip", "not running"),
    ],
)
def test_a_mistake_is_refused_by_name(cli, world, line, complaint):
    world.flow(PUBLISH)
    cli("run flow owls --thread trip")
    assert complaint in cli(f"{line} --json", status=2)["error"]


def test_what_a_flow_prints_stays_out_of_the_json_and_escapes_stay_out_of_the_terminal(cli, world):
    world.set("loud.py", "def step(state): print('noise')")
    world.flow("nodes: {a: {type: python, call: 'loud.py:step'}}")
    assert cli("run flow --json")["status"] == "done"
    assert "\x1b" not in cli("run flow \x1b[2Jhello")


def test_the_default_database_keeps_itself_out_of_git(cli, world, tmp_path):
    world.flow(PUBLISH)
    cli("run flow owls")
    assert "*" in (tmp_path / ".branchline" / ".gitignore").read_text().split()


def test_an_address_that_could_never_sign_in_is_warned_of(cli):
    assert "members set ann@example.com" in cli("members set Ann@Example.com")
    assert "warning" not in cli("members set ann@example.com") + cli("members set Robot") + cli("members set Ä@b.c")
    assert cli("members set Ann@Example.com --json")["name"] == "Ann@Example.com"


@pytest.mark.parametrize("line", ["export {}", "export flow -o {}.py", "test {}", "check --flows {}", "graph {}"])
def test_a_name_too_long_for_a_file_is_refused_in_words(cli, world, line):
    world.flow(PAY)
    assert cli(line.format("a" * 300), status=2).startswith("error: ")
