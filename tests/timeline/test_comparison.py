import json

import pytest

from branchline.errors import Forbidden, NotFound, Refused
from branchline.service.history.comparison import Change, compare, state_changes
from branchline.ui.timeline import payloads
from branchline.ui.timeline.branch_map import branch_map, places
from support.forked_trip import forked_trip
from support.world import PARROT


def test_a_difference_is_found_down_to_the_key_or_item():
    before = {"trip": {"city": "Oslo", "pets": 1, "old": None}, "notes": ["a"], "kind": [], "messages": []}
    after = {"trip": {"city": "Oslo", "pets": True}, "notes": ["a", "b"], "kind": {}, "messages": [{}], "new": 0}
    assert state_changes(before, after) == [
        Change(["trip", "pets"], "changed", 1, True),
        Change(["trip", "old"], "removed", None, None),
        Change(["notes", 1], "added", None, "b"),
        Change(["kind"], "changed", [], {}),
        Change(["new"], "added", None, 0),
    ]


def test_two_branches_show_where_they_parted_and_what_each_did_since(workspace):
    asked = forked_trip(workspace, "t")
    found = compare(workspace, "t", "main", "fork-1")
    assert (found.parted_at.id, found.shared_messages) == (asked, 2)
    assert [message["content"] for message in found.right.messages] == ["Nothing was booked."]
    assert [(use.effect.args["hotel"], use.reused) for use in found.left.effects] == [("Hilton", False)]
    assert found.right.effects == []
    assert found.changes == [Change(["booking"], "changed", {"reference": "REF-6X9", "total": 1600}, None)]


def test_by_default_the_current_branch_goes_beside_the_one_it_left(workspace):
    forked_trip(workspace, "t")
    found = compare(workspace, "t")
    assert (found.left.branch, found.right.branch, found.changes) == ("main", "fork-2", [])
    assert [use.reused for use in found.right.effects] == [True]


def test_a_named_checkpoint_compares_with_a_later_point_of_its_own_branch(workspace):
    asked = forked_trip(workspace, "t")
    workspace.label("t", asked, name="the question")
    found = compare(workspace, "t", "the question", "main")
    assert (found.parted_at.id, found.left.points, len(found.right.points)) == (asked, [], 2)


def test_a_name_that_is_unknown_or_ambiguous_and_another_users_thread_are_refused(workspace):
    forked_trip(workspace, "t")
    for point in workspace.history("t", limit=2):
        workspace.label("t", point.id, name="twin")
    with pytest.raises(NotFound, match="did you mean 'main'"):
        compare(workspace, "t", "mian")
    with pytest.raises(Refused, match="names 2 points"):
        compare(workspace, "t", "twin")
    with pytest.raises((Forbidden, NotFound)):
        compare(workspace.as_user("ann"), "t")


@pytest.mark.parametrize("keep", [1, 2, 4, 7, 9])
def test_what_pruning_leaves_can_still_be_drawn_and_compared(workspace, keep):
    forked_trip(workspace, "t")
    workspace.label("t", workspace.history("t")[2].id, pinned=True)
    workspace.prune(keep=keep)
    shape, history = payloads.shape(workspace, "t"), workspace.history("t")
    ids = [point.id for point in history]
    assert [ids[branch.head] for branch in shape.branches] == [branch.head for branch in workspace.branches("t")]
    for point in ids:
        assert payloads.point(workspace, "t", point).row.id == point
        assert compare(workspace, "t", point, ids[-1]).left.checkpoint == point
    assert len(branch_map(workspace, "t")) == len(shape.branches)


def test_the_compare_command_tells_it_in_words_or_as_json(workspace, command):
    asked = forked_trip(workspace, "t")
    status, text = command("compare", "t", "main", "fork-1")
    assert status == 0
    for expected in ("Asked: Book Turing?", "Rejected: Too expensive", "effect 1: book_hotel, done", "  booking\n"):
        assert expected in text
    assert json.loads(command("compare", "t", "--json")[1])["parted_at"]["id"] == asked


def test_a_thread_with_one_branch_says_how_to_get_something_to_compare(workspace, command):
    forked_trip(workspace, "t")
    workspace.run("trip", "Hello", thread="single")
    status, text = command("compare", "single")
    assert (status, "only one branch" in text) == (2, True)


def test_no_two_branches_share_a_place_on_the_map():
    assert places(6, {1: 0, 2: 0, 3: 1, 4: 1}) == {0: (0, 0), 1: (1, 0), 3: (2, 0), 4: (2, 1), 2: (1, 2), 5: (0, 3)}


def test_a_point_counts_the_messages_that_its_step_added_or_rewrote(workspace, world):
    flow = world.flow(PARROT)
    workspace.run(flow, "a", thread="t")
    said = workspace.run(flow, "b", thread="t")
    messages = said.state["messages"]
    workspace.fork(
        "t", said.checkpoint, values={"messages": [messages[0], messages[1] | {"content": "x"}, *messages[2:]]}
    )
    workspace.fork("t", said.checkpoint)
    assert [payloads.point(workspace, "t", point.id).new_messages for point in workspace.history("t")] == [
        1,
        1,
        1,
        1,
        3,
        0,
    ]
