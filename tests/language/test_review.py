"""The commands for editors and pull requests: check, schema, graph and diff."""

import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from branchline.language.parsing import parse
from branchline.service.programs.folders import examples_folder, list_flows

FLOW = """\
state: {plan: string, ok: boolean}
interrupt_after: [send]
tools:
  price: {result: 1}
  refund: {result: 1}
  pay:
    args: {amount: number}
    inject: {who: "{{ user }}"}
    result: 1
    approval: {impact: Costs, quote: {tool: price}, expires: 1d, allow: [approve, reject]}
    undo: {tool: refund}
nodes:
  draft: {type: agent, tools: [pay], next: review}
  review: {type: approval, show: [plan], output: ok, next: [{if: ok, to: send}]}
  send: {type: reply, text: sent}
"""
GATE = "    approval: {impact: Costs, quote: {tool: price}, expires: 1d, allow: [approve, reject]}\n"
BROKEN = "nodes:\n  审批: {type: reply, text: 好, next: 审批人}\n"


def test_check_shows_the_line_with_carets_that_count_wide_characters(write, command):
    assert command("check", write(BROKEN)) == (
        1,
        "flows/flow.yaml:2:36: error: unknown node '审批人', did you mean '审批'? [unknown-node]\n"
        "    2 |   审批: {type: reply, text: 好, next: 审批人}\n"
        "      |                                       ^^^^^^\n"
        "Checked 1 flow: 1 error, 0 warnings.\n",
    )


def test_check_annotates_for_github(write, command):
    _, text = command("check", write("nodes: {a: {type: llm, output: 5%}}", "a,b.yaml"), "--format", "github")
    assert text.splitlines()[0] == (
        "::error file=a%2Cb.yaml,line=1,col=32,endColumn=34,title=unknown-field"
        "::unknown field '5%25'%0Adeclare it under `state`"
    )


def test_check_takes_the_flows_folder_skips_test_files_and_fails_on_warnings_only_when_strict(write, command):
    write("nodes: {a: {type: llm}, b: {type: llm}}")
    tests = write("not: a flow", "flows/flow.test.yaml")
    status, text = command("check", "--json")
    assert (status, [(p["file"], p["severity"]) for p in json.loads(text)["problems"]]) == (
        0,
        [("flows/flow.yaml", "warning")],
    )
    assert [command("check", *args)[0] for args in (["--strict"], [tests], ["nowhere.yaml"], ["x" * 999])] == [
        1,
        0,
        2,
        2,
    ]


def test_check_lists_the_threads_that_a_changed_file_strands(write, command):
    waiting = "nodes: {review: {type: approval}}"
    command("run", write(waiting), "hi", "--thread", "t1")
    assert command("check", "--threads")[0] == 0
    write(waiting.replace("review", "renamed"))
    status, text = command("check", "--threads", "--format", "short")
    assert (status, "thread 't1'" in text, "'review'" in text) == (1, True, True)


def test_check_imports_neither_the_engine_nor_the_app(write):
    code = f"import sys, branchline.cli as c; c.main(['check', {write(FLOW)!r}]); print(*sys.modules)"
    words = set(subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split())
    assert words & {"Checked", "langgraph", "langchain_core", "streamlit", "regex"} == {"Checked"}


def test_the_pre_commit_hook_picks_flows_and_fails_on_an_error(write, command):
    [hook] = parse((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()).data
    names = ["flows/a.yaml", "app/flows/sub/b.yml", "flows/a.test.yaml", "workflows/ci.yml", "flows/tools.py"]
    assert [name for name in names if re.search(hook["files"], name) and not re.search(hook["exclude"], name)] == names[
        :2
    ]
    assert command(*hook["entry"].split()[1:], write(BROKEN))[0] == 1


def test_the_schema_takes_every_example_and_names_a_typo(command):
    schema = json.loads(command("schema")[1])
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for path in list_flows(examples_folder()).values():
        validator.validate(parse(path.read_text(encoding="utf-8")).data)
    [error] = validator.iter_errors(parse(FLOW.replace("show:", "shwo:")).data)
    assert "'shwo' was unexpected" in error.message
    parts = [schema, *schema["$defs"].values()]
    assert [
        k for part in parts for k, key in part["properties"].items() if k != "type" and "description" not in key
    ] == []


def test_graph_draws_conditions_and_keeps_names_as_text(write, command):
    flow = write("""
        nodes:
          start: {type: approval, on_error: 'a"]<b>', next: [{if: input > "x", to: end}, {to: start}]}
          'a"]<b>': {type: llm}
    """)
    assert command("graph", flow)[1].splitlines() == [
        "flowchart TD",
        '    n0(["start"])',
        '    n1{{"start<br/>approval"}}',
        '    n2["a#34;#93;#60;b#62;<br/>llm"]',
        '    n3(["end"])',
        "    n0 --> n1",
        '    n1 -->|"input #62; #34;x#34;"| n3',
        '    n1 -->|"else"| n1',
        '    n1 -.->|"on error"| n2',
        "    n2 --> n3",
    ]


@pytest.fixture
def diff(write, command):
    return lambda new, *more: command("diff", write(FLOW, "old.yaml"), write(new, "new.yaml"), *more)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        (GATE, "", "tool 'pay': approval removed"),
        ("impact: Costs", "impact: Costs, if: args.amount > 9", "asked only if args.amount > 9 (before: always)"),
        ("impact: Costs, ", "", "no longer shows its impact"),
        ("quote: {tool: price}, ", "", "no longer checks a quote"),
        ("1d", "2w", "stays open longer: 2w"),
        ("[approve, reject]", "[approve]", "can no longer be rejected"),
        (", allow: [approve, reject]", "", "now allows `edit`"),
        ("    undo: {tool: refund}\n", "", "undo removed"),
        ("    undo:", "    idempotent: true\n    undo:", "retried without asking"),
        ('number}\n    inject: {who: "{{ user }}"}', "number, who: string}", "'who' is no longer injected"),
        ("interrupt_after: [send]\n", "", "the breakpoint after it is removed"),
        ("show: [plan], ", "", "no longer shows plan"),
        ("show: [plan]", "edit: [plan]", "lets the reviewer change plan"),
        ("next: review", "next: send", "'send': can now be reached with no approval (start -> draft -> send)"),
        ("if: ok", "if: not ok", "'send': can now be reached with no approval"),
        ("state:", "start: send\nstate:", "'send': can now be reached with no approval (start -> send)"),
        ("refund: {result: 1}", "refund: {result: 1}\n  wire: {result: 2, effect: true}", None),
        ("1d", "1h", None),
        ("text: sent", "text: shipped", None),
        ("review", "legal", None),
        ("pay", "charge", None),
    ],
)
def test_diff_calls_out_what_weakens_and_nothing_else(diff, old, new, warning):
    status, text = diff(FLOW.replace(old, new), "--strict", "--json")
    found = json.loads(text)
    assert (status, bool(found["changes"])) == (int(bool(warning)), True)
    assert [warning in each["message"] for each in found["weakened"]] == [True] * bool(warning)


@pytest.mark.parametrize("place", ["impact: Costs", "show: [plan]"])
@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("by: [ann]", "by: null", "approval is no longer kept for ann"),
        ("by: [ann]", "by: [ann, 'role:ops']", "approval can now also be given by role:ops"),
        ("by: [ann], not_requester: true", "not_requester: true", "approval can now also be given by role:approve"),
        ("not_requester: true", "not_requester: false", "approval no longer bars the requester from deciding"),
        ("by: [ann, bob]", "by: [ann], not_requester: true", None),
    ],
)
def test_diff_calls_out_more_people_who_may_decide(write, command, place, old, new, warning):
    files = [write(FLOW.replace(place, f"{place}, {keys}"), f"{n}.yaml") for n, keys in enumerate((old, new))]
    weakened = json.loads(command("diff", *files, "--json")[1])["weakened"]
    assert [each["message"].partition(": ")[2] for each in weakened] == [warning] * bool(warning)


@pytest.mark.parametrize(
    ("old", "is_called_out"),
    [("approval: true", True), ("effect: false", True), (None, True), ("approval: {if: ok}, effect: false", False)],
)
def test_diff_calls_out_a_gated_read_when_it_appears(write, command, old, is_called_out):
    tools = [old and f"  look: {{result: 2, {old}}}\n", "  look: {result: 2, approval: true, effect: false}\n"]
    files = [write(FLOW.replace("tools:\n", f"tools:\n{tool or ''}"), f"{n}.yaml") for n, tool in enumerate(tools)]
    status, text = command("diff", *files, "--strict", "--json")
    found = json.loads(text)
    assert (status, bool(found["changes"])) == (int(is_called_out), True)
    assert ["`effect: false`" in each["message"] for each in found["weakened"]] == [True] * is_called_out


def test_diff_calls_out_a_swap_to_an_effect_without_approval(diff):
    new = FLOW.replace("tools:\n", "tools:\n  wire: {result: 2, effect: true}\n").replace("[pay]", "[wire]")
    assert "! node 'draft': can now run the effect 'wire' with no approval" in diff(new)[1]


def test_diff_ignores_style_and_says_changes_in_words(diff):
    assert diff("# note\n" + FLOW.replace("plan: string", "'plan': {type: string, reducer: replace}")) == (
        0,
        "No changes.\n",
    )
    assert diff(FLOW.replace("review", "legal").replace("text: sent", "text: sent, retry: 2"))[1].splitlines() == [
        "Changes:",
        "  ~ node 'review' renamed to 'legal'",
        """  ~ node 'draft': next changed from "review" to "legal\"""",
        "  + node 'send': retry added (2)",
    ]


def test_diff_draws_a_removed_approval(diff):
    lines = [line for line in FLOW.replace("next: review", "next: send").splitlines() if "review" not in line]
    picture = diff("\n".join(lines), "--mermaid")[1]
    assert '{{"review<br/>approval<br/>REMOVED"}}:::removed' in picture
    assert """>"node 'review'#58; approval removed"]:::weakened""" in picture
    assert 'n1 ==>|"added"| n2' in picture


def test_diff_reads_a_version_from_git_and_refuses_a_broken_one(write, command):
    for args in (["init", "-q"], ["add", write(FLOW)]):
        subprocess.run(["git", *args], check=True)
    assert "approval removed" in command("diff", ":flows/flow.yaml", write(FLOW.replace(GATE, "")))[1]
    status, text = command("diff", ":flows/flow.yaml", write(FLOW.replace("approval: {", "aproval: {")))
    assert (status, "did you mean 'approval'?" in text) == (2, True)
