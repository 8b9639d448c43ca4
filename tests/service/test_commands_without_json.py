"""Commands as cmd and PowerShell 5 can pass them: no JSON, and no quotes but double ones."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from branchline.cli import main
from branchline.cli.shells import thread_command
from support.running_app import require
from support.world import PAY, PUBLISH

FIELDS = """
state:
  code: string
  nights: integer
  price: number
  late: boolean
  tags: list
  trip: {type: object, default: {city: Rome, zip: "00100"}}
  room: {enum: ["101", 102], default: 102}
  extra: any
"""
TYPED = FIELDS + "nodes: {say: {type: reply, text: ok}}"
FORM = FIELDS + "nodes: {form: {type: ask, message: Well?, fields: [code, nights]}}"
ODD_IDS = [
    "my trip",
    "a&b|c;d",
    "it's",
    "旅行",
    "$(touch x)",
    "`id`",
    '" & calc & "',
    "%PATH%",
    "hi!",
    "a\\",
    "-x",
    "“~24”",
]


@pytest.fixture
def cli(world, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        words = shlex.split(line) if isinstance(line, str) else line
        assert main(words) == status
        printed = capsys.readouterr()
        return json.loads(printed.out) if "--json" in words else printed.out + printed.err

    return run


def printed_command(text):
    return re.search("branchline (resume .*)", text)[1]


@pytest.mark.parametrize(
    ("given", "field", "value"),
    [
        ("code=101", "code", "101"),
        ("code=a=b", "code", "a=b"),
        ("code=null", "code", "null"),
        ("nights=3", "nights", 3),
        ("price=-1.5", "price", -1.5),
        ("late=True", "late", True),
        ("tags=sea", "tags", ["sea"]),
        ("tags=a,b --input tags=2", "tags", ["a,b", 2]),
        ("tags=[1,2]", "tags", [1, 2]),
        ("tags=", "tags", []),
        (
            "trip.to.city=Paris --input trip.days=2",
            "trip",
            {"city": "Rome", "zip": "00100", "to": {"city": "Paris"}, "days": 2},
        ),
        ("room=101", "room", "101"),
        ("extra=7", "extra", 7),
        ("extra=NaN", "extra", "NaN"),
        ("""code=x --input '{"nights": 2}'""", "nights", 2),
    ],
)
def test_an_input_is_read_as_its_fields_type(cli, world, given, field, value):
    world.flow(TYPED)
    assert cli(f"run flow --json --input {given}")["state"][field] == value


def test_a_fork_changes_one_key_of_a_mapping_and_keeps_the_rest(cli, world):
    world.flow(TYPED)
    at = cli("run flow --thread t --json")["checkpoint"]
    state = cli(f"fork t --at {at} --set trip.zip=75001 --set code=7 --json")["state"]
    assert (state["trip"], state["code"]) == ({"city": "Rome", "zip": "75001"}, "7")
    world.flow(TYPED.replace("extra: any", "added: string"))
    assert cli(f"fork t --at {at} --latest --set added=1 --json")["state"]["added"] == "1"


def test_an_edit_a_response_and_a_second_run(cli, world):
    world.flow(PAY)
    at = cli("run flow ann --thread t --json")["checkpoint"]
    cli("resume t --decision edit --arg to=007 --arg amount=25")
    assert [(row["to"], row["amount"]) for row in world.happened()] == [("007", 25)]
    cli(f"fork t --at {at}")
    assert cli('resume t --decision respond --message "paid in cash" --json')["state"]["receipt"] == "paid in cash"
    cli(f"fork t --at {at}")
    cli("resume t --decision approve")
    assert "--again runs it again" in cli(f"fork t --at {at}")
    cli("resume t --decision approve --again")
    assert world.paid() == ["007", "ann", "ann"]


@pytest.mark.parametrize(
    ("kind", "flags", "result"),
    [
        ("object", "--arg id=7", {"id": 7}),
        ("list", "--message a --message b", ["a", "b"]),
        ("integer", "--message 7", 7),
    ],
)
def test_a_response_that_is_not_text(cli, world, kind, flags, result):
    world.flow(PAY.replace("{receipt: string}\nnodes", f"{{receipt: {kind}}}\nnodes"))
    cli("run flow ann --thread t")
    assert cli(f"resume t --decision respond {flags} --json")["state"]["receipt"] == result


def test_a_rejection_with_a_reason(cli, world):
    world.flow(PUBLISH)
    assert 'reject --message "REASON"' in cli("run flow owls --thread t")
    assert "shelved: too dull" in cli('resume t --decision reject --message "too dull"')


def test_a_form_prints_the_flags_that_answer_it(cli, world):
    world.flow(FORM)
    state = cli(printed_command(cli("run flow")).replace("VALUE", "12") + " --json")["state"]
    assert (state["code"], state["nights"]) == ("12", 12)


def test_a_memory_is_put_as_text_or_key_by_key(cli):
    assert cli("memory put a k --text 12 --json")["items"][0]["value"] == {"value": "12"}
    assert cli("memory put a k --set city=Paris --set n=2 --json")["items"][0]["value"] == {"city": "Paris", "n": 2}


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("run flow --input nights=many", "'nights' must be a whole number"),
        ("run flow --input nigths=2", "did you mean 'nights'"),
        ("run flow --input code=a --input code=b", "not a list"),
        ("run flow --input trip.a=1 --input trip.a.b=2", "'a' is not a mapping"),
        ("run flow --input trip=Paris", "--input trip.KEY=VALUE"),
        ("""run flow --input '{"nights": "3"}'""", "'nights' must be a whole number"),
        ("resume t --arg code=a", "--decision edit"),
        ("""resume t --decision '{"type": "answer"}' --arg code=a""", "one word"),
        ("resume t --decision answer --arg code", "takes NAME=VALUE"),
        ("resume t --decision answer --arg code=a --id nope", "no pause 'nope'"),
        ("resume t --decision respond --again", "--message TEXT"),
        ("memory put a k", "--text"),
        ("memory put a k 1 --text one", "one way"),
    ],
)
def test_a_mistake_is_refused_by_name(cli, world, line, complaint):
    world.flow(FORM)
    cli("run flow --thread t")
    assert complaint in cli(f"{line} --json", status=2)["error"]


@pytest.mark.parametrize(
    ("words", "other_form"),
    [
        # What cmd passes on for '{"type": "approve"}', and for the same with no space.
        (["resume", "t", "--decision", "'{type:", "approve}'"], "--decision approve"),
        (["resume", "t", "--decision", "'{type:approve}'"], "--decision approve"),
        (["resume", "t", "--decision", "'approve'"], "--decision approve"),
        (["run", "flow", "--input", "'{nights:", "2}'"], "--input NAME=VALUE"),
        (["run", "flow", "--input", "'nights=2'"], "--input NAME=VALUE"),
        (["memory", "list", "--where", "'city=Paris'"], '--where "city = Paris"'),
        # PowerShell 5.
        (["memory", "list", "--where", "{city: Paris}"], '--where "city = Paris"'),
        (["resume", "t", "--decision", "{type: approve}"], "--decision approve"),
        (["resume", "t", "--decision", "{type: reject, message: too", "dear}"], "--decision reject --message"),
        (["fork", "t", "--at", "x", "--set", "{code: a}"], "--set NAME=VALUE"),
        (["memory", "put", "a", "k", "{city: Paris}"], "--set NAME=VALUE"),
    ],
)
def test_json_that_a_shell_has_mangled_is_named_as_such(cli, words, other_form):
    error = cli(words, status=2)
    assert "shell" in error and other_form in error


def test_a_slip_in_json_is_not_blamed_on_the_shell(cli):
    assert "shell" not in cli(["resume", "t", "--decision", '{"type": "approve",}'], status=2)


@pytest.mark.parametrize("thread", ODD_IDS)
def test_any_thread_id_stays_text_in_a_printed_command(cli, world, thread):
    world.flow(PAY)
    command = printed_command(cli(["run", "flow", "ann", f"--thread={thread}"]))
    assert re.fullmatch(r'([\w -]|"[^"$`%!\\“”„]+")+', command)
    shell = [require(shutil.which("sh"), "sh"), "-c", f"printf '%s\\n' {command}"]
    words = subprocess.run(shell, capture_output=True, encoding="utf-8", check=True).stdout.splitlines()
    assert cli([*words, "--json"])["thread"] == thread
    cli(thread_command("undo", thread, "1").removeprefix("branchline"))
    assert len(world.happened("refund")) == 1


def test_texts_stay_texts_and_an_optional_one_can_be_emptied(cli, world):
    world.flow("""
        state:
          ids: {type: list, default: ["1.10"]}
          note: {type: string, enum: [a], default: null}
          trip: {type: object, default: {city: Rome, zip: "00100"}}
        nodes: {a: {type: reply, text: hi}}
    """)
    state = cli("run flow --json --input ids=1.10 --input ids=12e3 --input note= --input trip.zip=75001")["state"]
    assert (state["ids"], state["note"], state["trip"]) == (["1.10", "12e3"], None, {"city": "Rome", "zip": "75001"})
