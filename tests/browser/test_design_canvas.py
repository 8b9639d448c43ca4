"""The Design page's canvas, by mouse and keyboard."""

import json

from playwright.sync_api import expect

from support.design_page import centre, open_designer
from support.running_app import wait_until

FLOW = """\
state: {ok: boolean}
nodes:
  # Asks first.
  review:
    type: approval
    output: ok
    next:
      - {if: ok, to: send}
      - {to: redo}
  send: {type: reply, text: Sent}
  redo: {type: reply, text: Again, next: review}
"""


def test_edges_are_drawn_reconnected_given_conditions_and_deleted(app, visit):
    design = open_designer(app, visit, FLOW)
    design.connect("send", "redo")
    design.inspector.get_by_label("Condition").press_sequentially("not ok and input == 'more'")
    expect(design.root.locator(".edge-label", has_text="not ok and input == 'more'")).to_be_visible()
    assert design.data()["nodes"]["send"]["next"] == [{"if": "not ok and input == 'more'", "to": "redo"}]

    design.root.locator(".edge-label").get_by_text("ok", exact=True).click()
    design.drag(centre(design.root.locator(".react-flow__edgeupdater-target")), centre(design.node("end")))
    assert design.data()["nodes"]["review"]["next"] == [{"if": "ok", "to": "end"}, {"to": "redo"}]

    design.click_edge(design.edge("redo", "review"))
    design.page.keyboard.press("Delete")
    assert "next" not in design.data()["nodes"]["redo"]


def test_a_renamed_node_keeps_its_place_and_its_references_and_a_taken_name_is_refused(app, visit):
    design = open_designer(app, visit, FLOW)
    design.node("review").click()
    place = centre(design.node("review"))
    design.page.keyboard.press("F2")
    design.page.keyboard.type("send\n")
    expect(design.inspector.get_by_role("alert")).to_contain_text("already a node 'send'")

    design.inspector.get_by_label("Node name").fill("审批")
    design.box("nodes.review.message").click()
    design.page.keyboard.type("Go on?")
    assert centre(design.node("审批")) == place
    design.save()
    expected = FLOW.replace("review", "审批").splitlines()
    assert [line for line in design.file.read_text("utf-8").splitlines() if line != "    message: Go on?"] == expected
    expect(design.box("nodes.审批.message")).to_have_value("Go on?")


def test_undo_takes_back_every_kind_of_edit_to_the_same_bytes_and_redo_makes_them_again(app, visit):
    design = open_designer(app, visit, FLOW)
    keyboard = design.page.keyboard
    design.node("send").click()
    keyboard.press("Control+d")
    design.node("send_2").hover()
    design.button("Pause before send_2").click()
    expect(design.button("Pause before send_2")).to_have_attribute("aria-pressed", "true")
    design.node("redo").click()
    keyboard.press("Delete")
    design.button("Set", design.root.locator(".palette")).click()
    expect(design.node("set")).to_be_visible()
    data = design.data()
    assert (list(data["nodes"]), data["interrupt_before"]) == (["review", "send", "send_2", "set"], ["send_2"])
    edited = design.file.read_text()

    for _ in range(4):
        keyboard.press("Control+z")
    expect(design.button("Undo the last edit")).to_be_disabled()
    design.save()
    assert design.file.read_text() == FLOW
    for _ in range(4):
        design.button("Redo the edit").click()
    design.save()
    assert design.file.read_text() == edited


def test_dragging_a_node_leaves_the_flow_alone_and_tidying_up_removes_the_layout(app, visit):
    design = open_designer(app, visit, FLOW)
    layout = design.file.with_suffix(".layout.json")
    x, y = centre(design.node("send"))
    distance = centre(design.node("redo"))[0] - x
    with design.page.expect_response("**/design/place*"):
        design.drag((x, y), (x, y + 40))
    wait_until(lambda: (spots := json.loads(layout.read_text()))["send"][1] > spots["redo"][1] + 20, "the new place")
    design.expect_status("Saved")
    assert design.file.read_text() == FLOW

    design.page.reload()
    assert centre(design.node("send"))[1] > centre(design.node("redo"))[1] + 20
    design.button("Tidy up").click()
    wait_until(lambda: not layout.exists(), "the layout file to go")
    assert centre(design.node("send"))[1] == centre(design.node("redo"))[1]

    design.button("Zoom out").click()
    wait_until(lambda: abs(centre(design.node("redo"))[0] - centre(design.node("send"))[0]) < abs(distance), "the zoom")
