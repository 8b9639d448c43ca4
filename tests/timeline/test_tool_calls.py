"""The "Tool call" part of a point's State tab."""

from branchline.service.workspace import Workspace
from branchline.ui.timeline import payloads

FLOW = """
tools:
  look: {python: "look.py:look", args: {city: string}}
nodes:
  ask: {type: tool, tool: look, args: {city: Oslo}}
"""
FAILS_ONCE = """
from pathlib import Path

def look(city):
    tried = Path(__file__).with_name("tried")
    if not tried.exists():
        tried.touch()
        raise ValueError("no signal")
    return "rain"
"""


def test_a_failed_call_shows_where_the_run_stopped_and_then_with_the_attempt_that_worked(tmp_path):
    (tmp_path / "look.py").write_text(FAILS_ONCE)
    (tmp_path / "sky.yaml").write_text(FLOW)
    with Workspace("memory", flows=tmp_path) as workspace:

        def offered():
            points = [point.id for point in workspace.history("t")]
            return [
                [(call.args, call.outcome) for call in payloads.tool_calls(workspace, "t", point)]
                for point in points
                if payloads.point(workspace, "t", point).called_tool
            ]

        assert workspace.run("sky", "go", thread="t").status == "failed"
        assert offered() == [[({"city": "Oslo"}, "failed")]]
        workspace.resume("t")
        assert offered() == [[({"city": "Oslo"}, "failed"), ({"city": "Oslo"}, "done")]]
