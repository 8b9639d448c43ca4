"""A generated flow and its export, given the same decisions, ask the same, do the same and end in the same state.

For a longer run, on other flows each time: GENERATED_FLOWS=1000 pytest -n0 --hypothesis-show-statistics THIS_FILE
"""

import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, event, given, note, reject, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from branchline import Workspace
from branchline.errors import Refused
from branchline.export import export
from branchline.graph.monitor import Monitor
from branchline.language.loading import load_file
from support import bank
from support.generated_flows import AMOUNTS, APPROVAL_IN_A_MAP, BANK, flows

pytestmark = pytest.mark.slow

COUNT = os.environ.get("GENERATED_FLOWS")
SETTINGS = settings(
    max_examples=int(COUNT or 40),
    derandomize=not COUNT,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
MOST_ACTIONS = 14


@dataclass
class Stop:
    """Where a run stands after a message or a decision."""

    status: str
    happened: list
    questions: list
    # Only once it is done, since an exported subflow shows nothing before that.
    state: dict | None = None


def stop(status, questions=(), state=None):
    return Stop(status, sorted(bank.happened), sorted(questions), state)


def tool_cards(stop):
    return [asked for asked in stop.questions if json.loads(asked)[0] == "tool"]


def question(pause):
    return json.dumps([pause.get(key) for key in ("kind", "node", "message", "allow", "quote")])


class Engine:
    def __init__(self, workspace, loaded):
        self._workspace, self._loaded, self.pauses = workspace, loaded, {}

    def act(self, asked, decision):
        if asked is None:
            view = self._workspace.run(self._loaded, "go", thread="t")
        else:
            view = self._workspace.resume("t", decision, pause=self.pauses[asked].id)
        self.pauses = {question(vars(pause)): pause for pause in view.pending}
        if view.status == "failed" or any(pause.kind == "unknown_outcome" for pause in view.pending):
            return stop("failed")
        if view.status == "paused":
            return stop("paused", self.pauses)
        fields = {name: view.state[name] for name in self._loaded.flow.state}
        return stop("done", state=fields | {"messages": [message["content"] for message in view.state["messages"]]})


class Export:
    def __init__(self, source, loaded):
        names = {}
        exec(source, names)
        names["time"] = SimpleNamespace(sleep=lambda _: None)
        self._graph, self._fields, self._ids = names["builder"].compile(InMemorySaver()), loaded.flow.state, {}

    def act(self, asked, decision):
        sent = {"messages": [("user", "go")]} if asked is None else Command(resume={self._ids[asked]: decision})
        try:
            state = self._graph.invoke(sent, {"configurable": {"thread_id": "t"}, "recursion_limit": 400})
        except Exception as error:
            note(f"the export raised {error!r}")
            return stop("failed")
        self._ids = {question(pause.value): pause.id for pause in state.get("__interrupt__", [])}
        if self._ids:
            return stop("paused", self._ids)
        fields = {name: state[name] for name in self._fields}
        return stop("done", state=fields | {"messages": [message.text for message in state["messages"]]})


def decide(draw, pause):
    kind = draw(st.sampled_from([*pause.allow, pause.allow[0]]))
    if kind in ("edit", "answer"):
        return {"type": kind, "args": {"amount": draw(AMOUNTS)}}
    return {"type": kind} if kind == "approve" else {"type": kind, "message": "2"}


def play(draw, engine):
    """Two messages and their decisions, each with where it led."""
    script, last, messages = [], stop("done"), 2
    while len(script) < MOST_ACTIONS and last.status != "failed" and (last.questions or messages):
        asked = draw(st.sampled_from(last.questions)) if last.questions else None
        messages -= asked is None
        decision = asked and decide(draw, engine.pauses[asked])
        last = engine.act(asked, decision)
        script.append((asked, decision, last))
    return script


def compare(files, data):
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "bank.py").write_text(BANK)
        for name, flow in files.items():
            (Path(folder) / name).write_text(json.dumps(flow))
        loaded = load_file(Path(folder) / "flow.yaml")
        try:
            module = export(loaded)
        except Refused:
            reject()
        # The export says that it tries such a call only once.
        flaky = not any(gap.startswith("`retry` of the node") for gap in module.not_carried_over)
        bank.reset(flaky=flaky)
        with Workspace("memory", flows=folder) as workspace:
            script = play(data.draw, Engine(workspace, loaded))
        bank.reset(flaky=flaky)
        exported = Export(module.source, loaded)
        goes_on, rejected = any(gap.startswith("A rejection inside") for gap in module.not_carried_over), False
        for asked, decision, expected in script:
            note(f"{asked}: {decision}")
            found = exported.act(asked, decision)
            rejected |= bool(asked) and (json.loads(asked)[0], decision["type"]) == ("approval", "reject")
            if goes_on and rejected and found != expected:
                # The export says that it goes on there. It must not act, or ask to.
                acts = [(each.happened, tool_cards(each)) for each in (found, expected)]
                assert acts[0] == acts[1], f"the export acted after a rejection: {found}"
                event("went on after a rejection, as the export says")
                return
            assert found == expected, f"the export: {found}\nthe engine: {expected}"
    event(f"ended {script[-1][2].status}")
    for kind in {decision["type"] for _, decision, _ in script if decision}:
        event(f"decided {kind}")


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(Monitor, "back_off", lambda *_: True)


@SETTINGS
@given(flows(), st.data())
def test_the_export_does_what_the_engine_does(files, data):
    compare(files, data)


def test_without_its_refusal_the_export_is_found_to_act_after_a_rejection(monkeypatch):
    monkeypatch.setattr("branchline.export.require_safe", lambda _: None)
    hunting = settings(SETTINGS, phases=[Phase.generate])
    with pytest.raises(AssertionError, match="acted after a rejection"):
        hunting(given(flows() if COUNT else st.just(APPROVAL_IN_A_MAP), st.data())(compare))()
