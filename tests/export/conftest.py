import runpy

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command

from branchline.export import export
from branchline.language.loading import load_file


class Exported:
    """One thread of an exported flow."""

    def __init__(self, flow):
        file = flow.parent.parent / "exported.py"
        result = export(load_file(flow), file)
        self.source, self.notes = result.source, result.not_carried_over
        file.write_text(self.source, encoding="utf-8")
        self.graph = runpy.run_path(str(file))["builder"].compile(InMemorySaver(), store=InMemoryStore())
        self.state, self.pauses = {}, []

    def act(self, action):
        """A text is a message, and a mapping decides the first open pause."""
        given = {"messages": [("user", action)]} if isinstance(action, str) else Command(resume={self._ids[0]: action})
        self.state = self.graph.invoke(given, {"configurable": {"thread_id": "t", "user": "ann.b"}})
        # LangGraph lists parallel pauses in the order in which their tasks got there.
        interrupts = sorted(self.state.pop("__interrupt__", []), key=lambda it: it.value["message"])
        self._ids, self.pauses = [it.id for it in interrupts], [it.value for it in interrupts]
        return self


@pytest.fixture
def exported(tmp_path):
    """Exports a flow file, or a text with the files beside it."""

    def make(flow, **files):
        if isinstance(flow, str):
            (tmp_path / "flows").mkdir(exist_ok=True)
            for name, text in {"flow.yaml": flow, **{f"{name}.py": code for name, code in files.items()}}.items():
                (tmp_path / "flows" / name).write_text(text, encoding="utf-8")
            flow = tmp_path / "flows" / "flow.yaml"
        return Exported(flow)

    return make
