import difflib
import random

import pytest

from branchline.language import edits
from branchline.language.checks import check_text
from branchline.language.outline import END_ID, START_ID, outline
from branchline.language.reading import read
from branchline.service.programs.folders import examples_folder, list_flows

FLOW = """\
state:
  plan: string   # the draft
  ok: boolean
tools:
  send_mail:
    args: {to: string}
    result: "sent to {{ args.to }}"
    approval: {message: "Mail {{ args['to'] }} the {{ plan }}?", expires: 1d, on_expire: done}
interrupt_before: [review]

nodes:
  draft:
    type: llm
    prompt: >-
      Improve the plan,
      which is {{ plan }}
    output: plan
    next: review

  # A person decides.
  review:
    type: approval
    edit: [plan]
    output: ok
    next:
      - {if: ok and plan, to: mail}   # the happy path
      - {to: draft}

  mail:
    type: agent
    system: Call send_mail.
    tools: [send_mail]
    handoffs: [done]

  done:
    type: reply
    text: Bye
demo:
  - {node: draft, text: x}
  - {after: send_mail, if: "'send_mail' in latest", text: "{{ latest.send_mail.result }} {{ args.to }}"}
  - calls: [{tool: send_mail, args: {to: me}}]
  - calls: [{tool: transfer_to_done}]
"""
EXAMPLES = list_flows(examples_folder())


def changed(old, new):
    return [line for line in difflib.ndiff(old.splitlines(), new.splitlines()) if line[0] in "+-"]


def edges(text):
    return {(edge.source, edge.target, edge.kind, edge.label) for edge in outline(read(text).flow).edges}


def test_a_renamed_node_is_followed_by_every_reference():
    assert edits.rename(FLOW, "node", "review", "审批") == FLOW.replace("review", "审批")
    assert edits.rename(FLOW, "node", "done", "bye") == FLOW.replace("done", "bye")


def test_a_renamed_tool_is_followed_in_demo_rules_and_in_its_agents_prompt():
    assert edits.rename(FLOW, "tool", "send_mail", "post") == FLOW.replace("send_mail", "post")


def test_a_renamed_field_is_followed_in_templates_but_not_in_prose():
    expected = FLOW.replace("plan", "idea").replace("Improve the idea", "Improve the plan")
    assert edits.rename(FLOW, "field", "plan", "idea") == expected


def test_a_renamed_argument_is_followed_in_templates_and_calls():
    result = edits.rename_argument(FLOW, "send_mail", "to", "who")
    expected = FLOW.replace("args: {to", "args: {who").replace("args.to", "args.who").replace("['to']", "['who']")
    assert result == expected


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        (
            "n {{ n.n }} {{ 'n' }} {{ x.n | default(n) }} {# n #}",
            "n {{ m.n }} {{ 'n' }} {{ x.n | default(m) }} {# n #}",
        ),
        ("{% for n in n %}{{ n }}{% endfor %}{{ n }}", "{% for n in m %}{{ n }}{% endfor %}{{ m }}"),
        ("{{ n }}{% set n = n + 1 %}{{ n }}", "{{ m }}{% set n = m + 1 %}{{ n }}"),
        ("{% raw %}{{ n }}{% endraw %}{{ n_2 ~ n }}", "{% raw %}{{ n }}{% endraw %}{{ n_2 ~ m }}"),
    ],
)
def test_only_real_uses_of_a_field_are_renamed(template, expected):
    text = edits.set_value("state: {n: any}\nnodes: {a: {type: reply}}", ["nodes", "a", "text"], template)
    assert edits.read(edits.rename(text, "field", "n", "m"))["nodes"]["a"]["text"] == expected


def test_a_rename_that_a_loop_variable_would_capture_is_refused():
    text = 'state: {n: any}\nnodes: {a: {type: reply, text: "{% for m in [1] %}{{ n }}{% endfor %}"}}'
    with pytest.raises(edits.EditError, match="'m' cannot stand for 'n'"):
        edits.rename(text, "field", "n", "m")


def test_a_rename_under_an_anchor_leaves_the_aliases_alone():
    text = "nodes:\n  a: &say {type: reply, text: hi, next: c}\n  b:\n    <<: *say\n  c: {type: reply, text: x}\n"
    assert edits.rename(text, "node", "c", "d") == text.replace("next: c", "next: d").replace("  c:", "  d:")


def test_connecting_a_shared_node_gives_no_other_node_an_edge():
    text = "nodes:\n  a: &say {type: reply, text: hi}\n  b: *say\n"
    assert edges(edits.connect(text, "a", "b")) == {
        (START_ID, "a", "next", ""),
        ("a", "b", "next", ""),
        ("b", END_ID, "next", ""),
    }


def test_a_removed_node_takes_its_comment_edges_and_interrupt_along():
    result = edits.remove(FLOW, "node", "review")
    assert "review" not in result and "A person decides" not in result
    assert all(line.startswith("-") for line in changed(FLOW, result))
    assert "    output: plan\n\n  mail:\n" in result
    assert "done" not in edits.remove(FLOW, "node", "done")


def test_a_node_may_be_named_like_a_key_of_the_format():
    text = "nodes:\n  pick:\n    type: router\n    routes: {to: x, next: y}\n  to: {type: llm}\n  next: {type: llm}\n"
    assert edits.read(edits.remove(text, "node", "to"))["nodes"]["pick"]["routes"] == {"next": "y"}


def test_a_removed_tool_leaves_its_agents():
    assert "tools" not in edits.read(edits.remove(FLOW, "tool", "send_mail"))["nodes"]["mail"]


def test_a_duplicate_is_written_like_the_original_and_stands_below_it():
    original = FLOW[FLOW.index("  review:") : FLOW.index("  mail:")]
    assert edits.duplicate(FLOW, "node", "review", "review_2") == FLOW.replace(
        original, original + original.replace("review", "review_2")
    )


def test_a_new_node_has_the_required_keys_and_the_files_spacing():
    result = edits.add(FLOW, "node", "pick", edits.starter("router"))
    assert changed(FLOW, result) == ["+ ", "+   pick:", "+     type: router", "+     routes: {}"]
    assert edits.starter("map") == {"type": "map", "over": [], "node": {"type": "set", "values": {}}}


def test_next_grows_from_a_name_to_parallel_nodes_to_routes_and_back():
    one = edits.connect(FLOW, "done", "draft")
    two = edits.connect(one, "done", "mail")
    three = edits.connect(two, "done", END_ID, when="ok")
    assert [edits.read(text)["nodes"]["done"]["next"] for text in (one, two, three)] == [
        "draft",
        ["draft", "mail"],
        [{"if": "ok", "to": "end"}, {"to": ["draft", "mail"]}],
    ]
    assert edits.disconnect(three, "done", END_ID, route=0) == two
    assert edits.disconnect(edits.disconnect(two, "done", "mail"), "done", "draft") == FLOW


def test_a_reconnected_edge_keeps_its_condition():
    assert edits.reconnect(FLOW, "review", "mail", route=0, new_target="done") == FLOW.replace("to: mail", "to: done")
    moved = edges(edits.reconnect(FLOW, "review", "mail", route=0, new_source="draft"))
    assert {("draft", "mail", "next", "ok and plan"), ("review", "draft", "next", "")} <= moved


def test_implied_edges_can_be_reconnected():
    assert changed(FLOW, edits.reconnect(FLOW, START_ID, "draft", new_target="mail")) == ["+ start: mail"]
    assert changed(FLOW, edits.reconnect(FLOW, "done", END_ID, new_target="mail")) == ["+     next: mail"]


def test_an_expiry_edge_is_found_in_the_tools_approval():
    assert edits.disconnect(FLOW, "mail", "done", "on_expire") == FLOW.replace(", on_expire: done", "")


def test_a_condition_can_be_put_changed_and_dropped():
    assert edits.set_condition(FLOW, "review", "mail", 0, "ok") == FLOW.replace("ok and plan", "ok")
    guarded = edits.set_condition(FLOW, "draft", "review", None, "plan")
    assert changed(FLOW, guarded) == ["-     next: review", "+     next:", "+       - {if: plan, to: review}"]
    assert edits.set_condition(guarded, "draft", "review", 0, None) == FLOW


def test_toggling_an_interrupt_twice_changes_nothing():
    result = edits.set_interrupt(FLOW, "mail", "after", True)
    assert changed(FLOW, result) == ["+ interrupt_after: [mail]"]
    assert edits.set_interrupt(result, "mail", "after", False) == FLOW


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: edits.rename(FLOW, "node", "reveiw", "x"), "did you mean 'review'"),
        (lambda: edits.rename(FLOW, "node", "draft", "mail"), "already a node 'mail'"),
        (lambda: edits.rename(FLOW, "node", "draft", "end"), "'end'"),
        (lambda: edits.add(FLOW, "field", "messages"), "'messages'"),
        (lambda: edits.connect(FLOW, "done", "mail", "handoff"), "cannot have 'handoffs'"),
        (lambda: edits.disconnect(FLOW, "done", "mail"), "no such edge"),
        (lambda: edits.starter("agnet"), "did you mean 'agent'"),
    ],
)
def test_a_wrong_request_is_refused_with_the_reason(edit, message):
    with pytest.raises(edits.EditError, match=message):
        edit()


@pytest.mark.parametrize("flow", EXAMPLES)
def test_every_name_in_an_example_can_be_renamed_and_back(flow):
    text = EXAMPLES[flow].read_text(encoding="utf-8")
    for kind, section in (("node", "nodes"), ("field", "state"), ("tool", "tools")):
        for name in edits.read(text).get(section, {}):
            renamed = edits.rename(text, kind, name, "other_name")
            assert check_text(renamed, EXAMPLES[flow]) == [], (kind, name)
            assert edits.rename(renamed, kind, "other_name", name) == text


def test_random_wiring_adds_and_removes_exactly_the_edge_that_was_meant():
    def pairs(text):
        return {(edge.source, edge.target) for edge in outline(read(text).flow).edges if not edge.implied}

    rng, names = random.Random(1), "abcd"
    text = "nodes:\n" + "".join(f"  {name}:  # {name}!\n    type: reply\n    text: x\n" for name in names)
    for _ in range(300):
        before, source, target = pairs(text), rng.choice([START_ID, *names]), rng.choice(names)
        if (source, target) in before:
            edge = next(e for e in outline(read(text).flow).edges if (e.source, e.target) == (source, target))
            text = edits.disconnect(text, source, target, edge.kind, edge.route)
        else:
            text = edits.connect(text, source, target, when=rng.choice([None, None, "input", "user"]))
        assert pairs(text) == before ^ {(source, target)}, text
    assert all(f"# {name}!" in text for name in names)
