"""A call with several attempts: what a refusal, a late answer and a new quote do to it."""

import threading

import pytest

from branchline import BranchlineError, Refused, ToolError, Workspace
from branchline.graph.monitor import Monitor
from branchline.language.checks import check_text
from support.model_server import call
from support.running_app import wait_until
from support.world import PAY, PAY_AGENT, PAY_UNASKED, said

IDEMPOTENT = "    idempotent: true\n    undo:"
HURRIED = PAY_UNASKED.replace("type: tool,", "type: tool, timeout: 0.2,")
LANGCHAIN = '''
from langchain_core.tools import tool
import world
@tool
def {name}({args}) -> str:
    """Acts."""
    return world.{name}(to="ann")
'''


class Server:
    """Plays one move for each call of an effect: a result, an error, or (an event to wait for, and then either)."""

    def __init__(self):
        self.moves, self.calls, self.fee = [], [], 1

    def __call__(self, name, tool, args, real):
        if name == "fee":
            return self.fee
        self.calls.append(name)
        move = self.moves.pop(0) if self.moves else "ok"
        if isinstance(move, tuple):
            move[0].wait(30)
            move = move[1]
        if isinstance(move, Exception):
            raise move
        return move() if callable(move) else move


@pytest.fixture(autouse=True)
def no_back_off(monkeypatch):
    monkeypatch.setattr(Monitor, "back_off", lambda *_: True)


@pytest.fixture
def server():
    return Server()


@pytest.fixture
def served(db, world, server):
    with Workspace(db, flows=world.folder, call_tool=server) as workspace:
        yield workspace


def statuses(ws):
    return [effect.status for effect in ws.effects("t")]


def test_a_refusal_after_a_silence_leaves_the_doubt(served, server, world):
    server.moves = [ConnectionError(), ToolError("409")]
    served.run(world.flow(PAY_UNASKED), "ann", thread="t")
    assert served.resume("t", "approve").pending[0].kind == "unknown_outcome"
    assert (served.resume("t", "reject").status, statuses(served)) == ("done", ["failed"])


def test_refusals_alone_prove_that_nothing_happened(served, server, world):
    server.moves = [ToolError("no"), ToolError("still no")]
    view = served.run(world.flow(PAY_UNASKED.replace("type: tool,", "type: tool, retry: 1,")), "ann", thread="t")
    assert (view.error, statuses(served)) == ("transfer: still no", ["failed"])


def test_a_late_refusal_of_the_first_attempt_says_nothing_of_the_second(served, server, world):
    first, second = threading.Event(), threading.Event()
    server.moves = [(first, ToolError("no")), (second, ToolError("no again"))]
    served.run(world.flow(HURRIED), "ann", thread="t")
    served.resume("t", "approve")
    first.set()
    wait_until(lambda: served._backend.db.row("SELECT refused FROM effects")["refused"] == "[1]", "the refusal")
    assert statuses(served) == ["unknown"]
    second.set()
    wait_until(lambda: statuses(served) == ["failed"], "the last refusal")


def test_a_late_success_of_an_earlier_attempt_settles_it(served, server, world):
    first = threading.Event()
    server.moves = [(first, "receipt"), ToolError("409"), ToolError("409")]
    assert served.run(world.flow(HURRIED.replace("    undo:", IDEMPOTENT)), "ann", thread="t").status == "paused"
    first.set()
    wait_until(lambda: statuses(served) == ["done"], "the late result")
    assert said(served.resume("t", "reject"))[-1] == "receipt"


@pytest.mark.parametrize(("decision", "calls"), [("reject", 1), ("approve", 2)])
def test_a_decision_holds_although_a_refusal_came_before_it(served, server, world, decision, calls):
    first = threading.Event()
    server.moves = [(first, ToolError("no"))]
    served.run(world.flow(HURRIED), "ann", thread="t")
    first.set()
    wait_until(lambda: statuses(served) == ["failed"], "the refusal")
    served.resume("t", decision)
    assert len(server.calls) == calls


def test_a_call_that_was_given_up_and_then_succeeded_is_not_made_again(served, server, world):
    first, flow = threading.Event(), world.flow(HURRIED)
    server.moves = [(first, "receipt")]
    served.run(flow, "ann", thread="t")
    served.resume("t", "reject")
    first.set()
    wait_until(lambda: statuses(served) == ["done"], "the late result")
    assert (said(served.run(flow, "ann", thread="t"))[-1], server.calls) == ("receipt", ["pay"])


def raising_the_fee(server, fee):
    def move():
        server.fee = fee
        raise ConnectionError

    return move


def test_an_automatic_retry_starts_only_on_the_quote_that_was_approved_last(served, server, world):
    server.moves = [raising_the_fee(server, 900), raising_the_fee(server, 1)]
    served.run(world.flow(PAY.replace("    undo:", IDEMPOTENT)), "ann", thread="t")
    (pause,) = served.resume("t", "approve").pending
    assert (pause.kind, pause.impact, pause.previous["impact"]) == ("unknown_outcome", "Fee 900", "Fee 1")
    (pause,) = served.resume("t", "approve").pending
    assert (pause.impact, pause.previous["impact"], len(server.calls)) == ("Fee 1", "Fee 900", 2)
    assert served.resume("t", "approve").status == "done"


@pytest.mark.parametrize(("fee", "status"), [(900, "paused"), (2, "done")])
def test_a_retry_of_a_call_that_was_too_cheap_to_ask_about_asks_once_it_is_not(served, server, world, fee, status):
    server.moves = [raising_the_fee(server, fee)]
    flow = PAY.replace("    undo:", IDEMPOTENT).replace("    approval:\n", "    approval:\n      if: quote > 100\n")
    view = served.run(world.flow(flow), "ann", thread="t")
    assert (view.status, [pause.impact for pause in view.pending]) == (status, ["Fee 900"] * (status == "paused"))


@pytest.mark.parametrize("node", ["{type: tool, tool: pay, args: {to: ann}}", "{type: agent, tools: [pay]}"])
@pytest.mark.parametrize("code", [LANGCHAIN.format(name="pay", args="to: str, currency: str"), "not python"])
@pytest.mark.parametrize(("decision", "status"), [("reject", "failed"), ({"type": "respond", "message": "7"}, "done")])
def test_a_doubt_is_settled_whatever_became_of_the_code(ws, world, model, node, code, decision, status):
    model.replies += [[call("pay", to="ann")], "ok"]
    world.set("bank.py", LANGCHAIN.format(name="pay", args="to: str").replace("return world.", "raise KeyError; "))
    flow = world.flow(
        f"tools: {{pay: {{python: 'bank.py:pay', effect: true, idempotent: true}}}}\nnodes: {{a: {node}}}"
    )
    ws.run(flow, "go", thread="t")
    world.set("bank.py", code)
    assert "cannot be run again" in ws.resume("t", "approve").pending[0].impact
    ws.resume("t", decision)
    assert (statuses(ws), ws.inbox()) == ([status], [])


@pytest.mark.parametrize(("happened", "ends"), [(True, ["undone", "done"]), (False, ["done", "failed"])])
def test_so_is_the_doubt_about_an_undo(ws, world, happened, ends):
    world.set("bank.py", "def refund(receipt): raise ConnectionError")
    ws.run(world.flow(PAY_UNASKED.replace("world.py:refund", "bank.py:refund")), "ann", thread="t")
    with pytest.raises(BranchlineError, match="may or may not"):
        ws.undo("t", 1)
    world.set("bank.py", "not python")
    try:
        ws.undo("t", 1, happened=happened)
    except BranchlineError as error:
        assert "cannot load" in str(error)
    assert (statuses(ws), ws.inbox()) == (ends, [])


def test_an_undo_that_is_refused_after_a_silence_is_in_doubt_until_a_person_has_looked_again(served, server, world):
    served.run(world.flow(PAY_UNASKED), "ann", thread="t")
    server.moves = [ConnectionError(), ToolError("409"), ToolError("409")]
    for happened, verdict in ((None, "may or may not"), (False, "may or may not"), (False, "did not happen")):
        with pytest.raises(BranchlineError, match=verdict):
            served.undo("t", 1, happened=happened)
    assert statuses(served) == ["done", "failed"]


def test_an_undo_obeys_the_timeout_of_its_node_and_its_late_result_counts(served, server, world):
    served.run(world.flow(HURRIED), "ann", thread="t")
    server.moves = [(answer := threading.Event(), "refunded")]
    with pytest.raises(BranchlineError, match="may or may not have happened: It timed out"):
        served.undo("t", 1)
    answer.set()
    wait_until(lambda: statuses(served) == ["undone", "done"], "the late result")


def test_stop_ends_the_wait_for_an_undo(served, server, world):
    served.run(world.flow(PAY_UNASKED), "ann", thread="t")
    server.moves, errors = [(answer := threading.Event(), ConnectionError())], []

    def undo():
        with pytest.raises(BranchlineError) as raised:
            served.undo("t", 1)
        errors.append(str(raised.value))

    (undoing := threading.Thread(target=undo)).start()
    wait_until(lambda: "refund" in server.calls, "the undo")
    served.stop("t")
    undoing.join()
    answer.set()
    assert (statuses(served), "stopped" in errors[0]) == (["done", "unknown"], True)
    with pytest.raises(Refused, match="not running"):
        served.stop("t")
    assert served.undo("t", 1, happened=False).status == "done"


READ = PAY_AGENT.replace('    undo: {tool: refund, args: {receipt: "{{ result }}"}}\n', "    effect: false\n")


def test_beside_an_undo_effect_false_is_a_warning_and_the_tool_stays_an_effect(ws, world):
    flow = world.flow(PAY.replace("    undo:", "    effect: false\n    undo:"))
    assert [problem.code for problem in check_text(flow.read_text(), flow)] == ["unused-key"]
    ws.run(flow, "ann", thread="t")
    ws.resume("t", "approve")
    assert [effect.status for effect in ws.effects("t")] == ["done"]


def test_a_gated_read_is_asked_for_and_fails_like_any_read(ws, world, model):
    model.replies += [[call("pay", to="ann")], "sorry"]
    assert ws.run(world.flow(READ), "go", thread="t").pending[0].impact == "Fee 1"
    world.set("drop")
    view = ws.resume("t", {"type": "edit", "args": {"to": "bob"}})
    assert (view.status, said(view)[2], world.paid()) == ("done", "Error: ConnectionError: connection reset", ["bob"])
    assert ws.effects("t") == []


def test_a_call_in_the_ledger_stays_there_when_its_tool_becomes_a_gated_read(ws, world, model):
    model.replies += [[call("pay", to="ann")], "done", "done"]
    paused = ws.run(world.flow(PAY_AGENT), "go", thread="t")
    ws.resume("t", "approve")
    world.flow(READ)
    assert ws.fork("t", paused.checkpoint, latest=True).pending[0].recorded
    assert (ws.resume("t", "approve").status, world.paid()) == ("done", ["ann"])


@pytest.mark.parametrize(
    "raised", ["asyncio.CancelledError()", "BaseExceptionGroup('all', [asyncio.CancelledError()])"]
)
def test_a_cancelled_coroutine_fails_like_any_other_call(ws, world, raised):
    world.set("wire.py", f"import asyncio\nasync def wire(): raise {raised}")
    text = """
    tools: {wire: {python: "wire.py:wire", effect: true}}
    nodes:
      send: {type: tool, tool: wire, on_error: sorry}
      sorry: {type: reply, text: sorry}
    """
    [pause] = ws.run(world.flow(text), "go").pending
    assert (pause.kind, "CancelledError" in pause.message) == ("unknown_outcome", True)
    assert said(ws.run(world.flow(text.replace("true", "false")), "go")) == ["go", "sorry"]
