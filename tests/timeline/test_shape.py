"""The shape that blocks sum up is always the one that the points themselves have."""

import random
from dataclasses import replace

import pytest

from branchline import Workspace
from branchline.cli import main
from branchline.service.runs import checkpoints
from branchline.storage import shapes

FLOW = """
state: {n: integer}
nodes:
  count: {type: set, values: {n: "{{ n + 1 }}"}, next: [{if: n % 3, to: count}, {to: try}]}
  try: {type: python, call: "world.py:stumble", next: vet}
  vet: {type: approval, message: Go on?, next: tell}
  tell: {type: reply, text: done}
"""


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(shapes, "BLOCK", 3)
    monkeypatch.setattr(checkpoints, "_STEPS_BETWEEN_COUNTS", 2)


def assert_true_to_the_points(ws):
    skeleton, shape = ws.skeleton("t"), ws.shape("t")
    ids, parents, branches, routine = map(list, zip(*skeleton, strict=True))
    starts, drawn = {stretch.first: stretch for stretch in shape.stretches}, []
    for point, flag in enumerate(shape.routine):
        _, parent, branch = starts.get(point) or (point, point - 1, drawn[-1][1])
        drawn.append((ids[parent] if parent >= 0 else None, branch, flag == "1"))
    assert drawn == list(zip(parents, branches, routine, strict=True))
    assert {name: ids[head] for name, head in shape.heads().items()} == {b.id: b.head for b in ws.branches("t")}
    for offset in range(0, len(ids), 4):
        assert ws.position("t", ids[offset]) == offset
        assert [point.id for point in ws.history("t", offset, 5)] == ids[offset : offset + 5]


@pytest.mark.parametrize("seed", range(2))
def test_through_turns_failures_forks_switches_labels_and_pruning(shared_db, world, tmp_path, seed):
    flow, dice = world.flow(FLOW), random.Random(seed)
    with Workspace(shared_db, flows=world.folder) as ws:

        def go_on():
            if dice.random() < 0.4:
                world.set("stumble")
            status = ws.state("t").status
            return (
                ws.run(flow, "go", thread="t")
                if status == "done"
                else ws.resume("t", {"paused": "approve"}.get(status))
            )

        def any_point():
            return dice.choice(ws.skeleton("t"))[0]

        acts = [
            *[go_on] * 4,
            lambda: ws.fork("t", any_point()),
            lambda: ws.switch("t", dice.choice(ws.branches("t")).id),
            lambda: ws.label("t", any_point(), pinned=dice.random() < 0.7),
            lambda: ws.label("t", any_point(), name=dice.choice(["", "named"])),
            lambda: ws.prune(keep=len(ws.skeleton("t")) * 3 // 4),
        ]
        ws.run(flow, "go", thread="t")
        for _ in range(4):
            for act in dice.sample(acts, len(acts)):
                act()
                assert_true_to_the_points(ws)
        assert len(ws._backend.db.rows("SELECT * FROM point_blocks")) > 3
    assert main(["migrate", shared_db, str(tmp_path / "copy.db")]) == 0
    with Workspace(tmp_path / "copy.db", flows=world.folder) as ws:
        assert_true_to_the_points(ws)
        ws.delete("t")
        ws.run(flow, "anew", thread="t")
        assert_true_to_the_points(ws)


def test_a_question_put_at_an_old_head_unfolds_it(shared_db, world):
    world.set("stumble")
    flow = world.flow(FLOW.replace("next: vet}", "next: tell}"))
    with Workspace(shared_db, flows=world.folder) as ws:
        failed = ws.run(flow, "go", thread="t").checkpoint
        ws.fork("t", ws.history("t")[0].id)
        ws.switch("t", "main")
        ws.resume("t")
        place = ws.position("t", failed)
        assert ws.shape("t").routine[place] == "1"
        asked = ws.run(world.flow(FLOW, "asking"), "go", thread="other").pending[0]
        ws._backend.pauses.add("t", "task", "topic", replace(asked, checkpoint=failed), 0)
        assert ws.shape("t").routine[place] == "0"


def test_offsets_and_ids_that_lead_nowhere(shared_db, world):
    with Workspace(shared_db, flows=world.folder) as ws:
        ws.run(world.flow(FLOW), "go", thread="t")
        assert (ws.position("t", "nowhere"), ws.history("t", 10**30), ws.history("t", -5)) == (
            None,
            [],
            ws.history("t"),
        )
