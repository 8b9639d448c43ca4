import json
import re

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from branchline.ui.timeline import recording, routes
from branchline.ui.timeline.replay_file import build
from support.forked_trip import CARD, forked_trip

LEAKY = """
state: {diagnosis: string, copy: any, amount: integer}
tools:
  send: {args: {note: string}, result: {sent: "{{ args.note }}"}, approval: {message: "Send {{ args.note }}?"}}
nodes:
  pack: {type: set, values: {copy: {inner: ["{{ diagnosis }}"]}}, next: review}
  review: {type: approval, message: "About {{ diagnosis | upper }}", show: [copy], edit: [diagnosis], next: agent}
  agent: {type: agent, tools: [send], next: fail}
  fail: {type: set, values: {amount: "{{ copy.inner[0] }}"}}
demo:
  - {after: send, text: "Sent {{ copy }}"}
  - {match: ".", calls: [{tool: send, args: {note: "re: {{ diagnosis }}"}}]}
"""


def data_in(page):
    found = json.loads(re.search(r'id="recording">(.*?)</script>', page)[1])
    return json.dumps(found | {"catalogs": None}, ensure_ascii=False)


@pytest.mark.parametrize("lead_in", [70, 110, 190])
def test_a_left_out_field_is_gone_from_every_place_that_its_values_reached(workspace, lead_in):
    (workspace.flows / "leaky.yaml").write_text(LEAKY)
    first, edited, forked = "zebrafever stage two", "quokkapox stage one", "yakflu stage three"
    # Long enough that titles, steps or labels cut the value in two.
    asked = workspace.run("leaky", f"{'.' * lead_in} {first}", thread="t", input={"diagnosis": first}).checkpoint
    workspace.resume("t", {"type": "edit", "args": {"diagnosis": edited}})
    assert workspace.resume("t", {"type": "approve"}).status == "failed"
    workspace.fork("t", asked, values={"diagnosis": forked})
    workspace.resume("t", {"type": "reject", "message": f"not {forked}"})
    workspace.label("t", asked, name=f"saw {first}")
    workspace.label("t", "main", name=edited)

    traces = re.compile("zebra|quokka|yakf", re.IGNORECASE)
    assert len(traces.findall(data_in(build(workspace, "t")))) > 20
    assert traces.findall(build(workspace, "t", ["diagnosis"])) == []


def test_leaving_out_the_conversation_removes_it_from_the_labels_too(workspace):
    forked_trip(workspace, "t", "A room for my honeymoon " + "by the sea " * 30)
    data = data_in(build(workspace, "t", ["messages"]))
    assert ("honeymoon" in data, "Nothing was booked" in data, "Too expensive" in data) == (False, False, True)


def test_prompts_injected_arguments_and_ids_never_go_into_the_file(workspace):
    asked = forked_trip(workspace, "thread-a1b2")
    page = build(workspace, "thread-a1b2")
    assert CARD in page
    assert [
        text for text in ("concierge", "injected-7f3a", "thread-a1b2", asked, str(workspace.flows)) if text in page
    ] == []


def test_the_file_grows_in_step_with_a_chat_and_not_with_its_square(workspace):
    (workspace.flows / "chat.yaml").write_text("nodes: {say: {type: reply, text: '{{ input }}'}}")
    sizes = []
    for turn in range(40):
        workspace.run("chat", f"{turn} " + "word " * 100, thread="t")
        if turn in (9, 39):
            sizes.append(len(data_in(build(workspace, "t"))))
    assert 3 < sizes[1] / sizes[0] < 4.5


def test_the_command_writes_the_file_without_a_field_or_a_key_of_a_result(workspace, command, tmp_path):
    forked_trip(workspace, "t")
    status, printed = command("replay", "t", "-o", tmp_path / "demo.html", "--omit", "card,reference", "--json")
    page = (tmp_path / "demo.html").read_text(encoding="utf-8")
    assert (status, json.loads(printed)["left_out"]) == (0, ["card", "reference"])
    assert "Booked as ••• on card •••." in page
    assert (CARD in page, "REF-6X9" in page) == (False, False)


@pytest.mark.parametrize(
    ("thread", "name", "options", "message"),
    [
        ("t", "demo.html", ["--omit", "crad"], "did you mean 'card'"),
        ("t", "demo.yaml", [], "must end in .html"),
        ("t", "missing/demo.html", [], "cannot write"),
        ("nope", "demo.html", [], "unknown thread"),
        ("t", "demo.html", ["--user", "ann"], "'t'"),
    ],
)
def test_a_wrong_request_is_refused_and_writes_nothing(workspace, command, tmp_path, thread, name, options, message):
    forked_trip(workspace, "t")
    status, printed = command("replay", thread, "-o", tmp_path / name, *options)
    assert (status, (tmp_path / name).exists()) == (2, False)
    assert message in printed


def test_a_thread_past_the_limit_is_refused(workspace, command, tmp_path, monkeypatch):
    forked_trip(workspace, "t")
    monkeypatch.setattr(recording, "MOST_CHECKPOINTS", 5)
    status, printed = command("replay", "t", "-o", tmp_path / "demo.html")
    assert (status, "at most 5 checkpoints" in printed) == (2, True)


def test_a_number_that_a_browser_would_round_reaches_it_as_text(workspace):
    big = 2**53 + 1
    (workspace.flows / "big.yaml").write_text(
        f"state: {{n: integer}}\ntools: {{pay: {{effect: true, result: {big}}}}}\n"
        "nodes:\n  pay: {type: tool, tool: pay, output: n}\n"
    )
    last = workspace.run("big", "go", thread="t").checkpoint
    client = TestClient(Starlette(routes=[each.route(lambda _: workspace) for each in routes.ROUTES]))
    first = workspace.history("t")[0].id
    queries = {"point": {"at": last}, "compare": {"left": first, "right": last}, "rows": {"offset": 0, "limit": 9}}
    sent = [client.get(f"/timeline/{route}", params={"thread": "t", **query}).text for route, query in queries.items()]
    for text in [*sent, data_in(build(workspace, "t"))]:
        numbers = []
        json.loads(text, parse_int=numbers.append)
        assert (f'"{big}"' in text, str(big) in numbers) == (True, False)
