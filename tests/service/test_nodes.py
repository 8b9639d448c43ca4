"""Each node type, the reducers, and what surrounds a node: retries, timeouts and error edges."""

import pytest

from branchline import Refused
from support.model_server import call
from support.world import said


def test_fields_start_at_their_defaults_and_follow_their_reducers(ws, world):
    flow = world.flow("""
        state:
          total: {type: integer, reducer: add, default: 10}
          seen: {type: list, reducer: append, default: [zero]}
          facts: {type: object, reducer: merge, default: {a: 1}}
          name: string
          anything: any
        nodes:
          one: {type: set, values: {total: 5, seen: one, facts: {b: 2}}, next: two}
          two: {type: set, values: {total: -1, seen: [two, three], facts: {a: "{{ total }}"}}}
    """)
    assert ws.run(flow).state == {
        "total": 14,
        "seen": ["zero", "one", "two", "three"],
        "facts": {"a": 15, "b": 2},
        "name": "",
        "anything": None,
        "messages": [],
    }


def test_data_cannot_pass_for_an_instruction_to_langgraph(ws, world):
    flow = world.flow("""
        state: {given: any, seen: {type: list, reducer: append, default: [a]}}
        nodes: {keep: {type: set, values: {seen: "{{ given }}"}}}
    """)
    assert ws.run(flow, input={"given": {"__overwrite__": []}}).state["seen"] == ["a", {"__overwrite__": []}]


def test_a_value_that_does_not_fit_fails_the_node_and_names_the_field(ws, world):
    flow = world.flow("""
        state: {stock: {type: integer, reducer: add, minimum: 0, default: 1}, n: {type: integer, default: -2}}
        nodes: {sell: {type: set, values: {stock: "{{ n }}"}}}
    """)
    view = ws.run(flow)
    assert (view.status, view.state["stock"]) == ("failed", 1)
    assert view.error.startswith("sell: ")
    assert "stock" in view.error


@pytest.mark.parametrize(
    ("given", "complaint"),
    [({"cuont": 1}, "did you mean 'count'"), ({"count": "x"}, "count"), ({"_effects": [1]}, "unknown field")],
)
def test_bad_input_is_refused_and_leaves_no_thread(ws, world, given, complaint):
    flow = world.flow("state: {count: integer}\nnodes: {a: {type: reply, text: hi}}")
    with pytest.raises(Refused, match=complaint):
        ws.run(flow, thread="t", input=given)
    assert ws.threads() == []


def test_start_can_be_conditional(ws, world):
    flow = world.flow("""
        start: [{if: "input == 'hi'", to: greet}, {to: shrug}]
        nodes: {shrug: {type: reply, text: eh}, greet: {type: reply, text: hello}}
    """)
    assert (said(ws.run(flow, "hi"))[-1], said(ws.run(flow, "yo"))[-1]) == ("hello", "eh")


def test_llm_writes_to_the_chat_a_field_or_several_fields(ws, world, model):
    flow = world.flow("""
        state: {title: string, mood: {type: string, enum: [glad, sad]}, score: integer}
        nodes:
          chat: {type: llm, system: "Talk to {{ user }}", next: name}
          name: {type: llm, prompt: "Title for {{ input }}", output: title, next: rate}
          rate: {type: llm, output: [mood, score], retry: 1}
    """)
    model.replies += ["hello", "A Title", {"mood": "odd", "score": 1}, {"mood": "glad", "score": 7}]
    view = ws.run(flow, "cats")
    assert (said(view), view.state["title"], view.state["score"]) == (["cats", "hello"], "A Title", 7)
    assert [m["content"] for m in model.requests[0]["messages"]] == ["Talk to local", "cats"]
    assert [m["content"] for m in model.requests[1]["messages"]] == ["Title for cats"]
    [shown] = ws.model_calls(view.thread, view.checkpoint)
    assert [m["content"] for m in shown.messages] == [m["content"] for m in model.requests[-1]["messages"]]


def test_a_router_takes_only_a_route_that_it_has(ws, world, model):
    flow = world.flow("""
        nodes:
          pick: {type: router, routes: {sales: Buying, help: Problems}}
          sales: {type: reply, text: sales}
          help: {type: reply, text: help}
    """)
    model.replies += [{"route": "elsewhere"}] * 3 + [{"route": "help"}]
    assert "elsewhere" in ws.run(flow, "it broke", thread="t").error
    assert said(ws.resume("t")) == ["it broke", "help"]


def test_extract_updates_one_memory_and_may_find_nothing(ws, world, model):
    flow = world.flow("nodes: {note: {type: remember, extract: The user's city}}")
    model.replies += [{"memory": "Berlin"}, {"memory": None}, {"memory": "Paris"}]
    for message in ("I live in Berlin", "hello", "I moved to Paris"):
        ws.run(flow, message)
    assert [item.value for item in ws.memory.page(["users", "local"]).items] == [{"value": "Paris"}]
    assert "Berlin" in model.requests[2]["messages"][0]["content"]


def test_a_flow_cannot_reach_another_users_memories(ws, world):
    flow = world.flow("""
        state: {found: list}
        nodes: {peek: {type: recall, namespace: [users, "{{ input }}"], output: found}}
    """)
    assert ws.as_user("ann").run(flow, "bob").status == "failed"


def test_python_gets_a_copy_of_the_state_and_returns_an_update(ws, world):
    world.set(
        "steps.py",
        "async def grow(state):\n"
        "    state['items'].append('scribble')\n"
        "    return {'count': len(state['messages'][-1].content), 'messages': [('assistant', 'grown')]}\n"
        "def typo(state): return {'cuont': 1}\n"
        "def leave(state): raise SystemExit(3)\n",
    )
    flow = "state: {items: list, count: integer}\nnodes: {a: {type: python, call: 'steps.py:%s'}}"
    view = ws.run(world.flow(flow % "grow"), "four")
    assert (view.state["items"], view.state["count"], said(view)) == ([], 4, ["four", "grown"])
    assert "did you mean 'count'" in ws.run(world.flow(flow % "typo")).error
    assert "exit(3)" in ws.run(world.flow(flow % "leave")).error


FRAGILE = """
nodes:
  work: {type: python, call: "world.py:stumble", next: fine, %s}
  fine: {type: reply, text: fine}
  sorry: {type: reply, text: "sorry: {{ error }}"}
"""


def test_retry_gets_past_a_passing_failure_but_not_a_lasting_one(ws, world):
    flow = world.flow(FRAGILE % "retry: 1, on_error: sorry")
    world.set("stumble")
    assert said(ws.run(flow)) == ["fine"]
    world.set("down")
    assert said(ws.run(flow)) == ["sorry: RuntimeError: out of order"]


def test_a_timeout_takes_the_error_edge(ws, world):
    world.set("dawdle")
    assert "timed out after 0.05 seconds" in said(ws.run(world.flow(FRAGILE % "timeout: 0.05, on_error: sorry")))[0]


def test_max_steps_is_exact_and_no_error_edge_catches_it(ws, world):
    flow = world.flow("""
        max_steps: 5
        state: {n: {type: integer, reducer: add}, goal: integer}
        nodes:
          tick: {type: set, values: {n: 1}, on_error: tick, next: [{if: n < goal, to: tick}, {to: end}]}
    """)
    assert ws.run(flow, input={"goal": 5}).status == "done"
    view = ws.run(flow, input={"goal": 6})
    assert (view.state["n"], "max_steps" in view.error) == (5, True)


def test_max_steps_counts_an_agents_model_calls(ws, world, model):
    model.fallback = lambda _: [call("ping")]
    flow = world.flow("max_steps: 3\ntools: {ping: {result: pong}}\nnodes: {a: {type: agent, tools: [ping]}}")
    assert "max_steps" in ws.run(flow, "go").error
    assert len(model.requests) == 3


def test_breakpoints_stop_before_and_after_a_node_that_runs_once(ws, world):
    flow = world.flow("""
        interrupt_before: [first]
        interrupt_after: [first]
        nodes: {first: {type: reply, text: one, next: second}, second: {type: reply, text: two}}
    """)
    before, after, end = ws.run(flow, thread="t"), ws.resume("t"), ws.resume("t")
    assert [said(view) for view in (before, after, end)] == [[], ["one"], ["one", "two"]]
    assert [view.pending[0].node for view in (before, after)] == ["first", "first"]
    assert {name for point in ws.history("t") for name in point.next} == {"first", "second"}
    assert ws.fork("t", before.checkpoint).pending[0].kind == "breakpoint"


def test_a_form_takes_what_fits_both_its_own_pattern_and_that_of_its_field(ws, world):
    flow = """
    state: {code: {type: string, pattern: "^[A-Za-z]+$"}}
    nodes:
      a: {type: ask, fields: {code: {pattern: "(?i)^ab"}}}
    """
    ws.run(world.flow(flow), "go", thread="t")
    for wrong in ("ab1", "cd"):
        with pytest.raises(Refused, match="must match"):
            ws.resume("t", {"type": "answer", "args": {"code": wrong}})
    assert ws.resume("t", {"type": "answer", "args": {"code": "ABc"}}).state["code"] == "ABc"
