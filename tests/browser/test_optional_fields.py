"""A field with `default: null` may be left empty in a form."""

from playwright.sync_api import expect

from support.run_page import button, card, chat

FLOW = """
state:
  size: {type: string, enum: [small, large], default: null}
  words: {type: integer, default: null}
  note: {type: string, default: null, pattern: "^[a-z]+$"}
  rush: {type: boolean, default: null}
  gift: {type: boolean, default: null}
  tags: {type: list, default: null}
  pages: {type: integer, default: null}
nodes:
  pick: {type: ask, message: "Which size?", fields: [size], next: details}
  details: {type: ask, message: "Details?", fields: [words, note, rush, gift, tags, pages], next: vet}
  vet: {type: approval, message: "Fine?", edit: [pages], next: tell}
  tell: {type: reply, text: "Got {{ [size, words, note, rush, gift, tags, pages] | tojson }}"}
"""


def test_what_is_left_empty_is_null(app, visit, axe):
    app.write_flow("optional", FLOW)
    with app.workspace() as workspace:
        thread = workspace.run("optional", "go").thread
    page = visit(app, f"/run?thread={thread}")
    button(card(page, "Which size?"), "Leave empty").click()

    details = card(page, "Details?")
    details.get_by_label("Gift").select_option("false")
    details.get_by_label("Pages").fill("3")
    assert axe(page) == []
    button(details, "Send answer").click()

    review = card(page, "Fine?")
    button(review, "Edit").click()
    expect(review.get_by_label("Pages")).to_have_value("3")
    review.get_by_label("Pages").fill("")
    button(review, "Approve with changes").click()
    expect(chat(page)).to_contain_text("Got [null, null, null, null, false, null, null]")
