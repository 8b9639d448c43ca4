"""A refusal to go on with an old version of a flow offers today's."""

import pytest
from playwright.sync_api import expect

from support.run_page import button, card, chat, point

FLOW = """
state: {hotel: {type: string, default: Inn}, nights: integer}
tools:
  book: {args: {hotel: string}, result: "booked {{ args.hotel }}", effect: true}
nodes:
  greet: {type: reply, text: Hello, next: ask}
  ask: {type: ask, message: "How long?", fields: [nights], next: reserve}
  reserve: {type: tool, tool: book, args: {hotel: "{{ hotel }}"}}
"""
GATED = FLOW.replace("effect: true", "approval: {message: 'Book {{ args.hotel }}?'}")
VETTED = FLOW.replace("nodes:\n", "nodes:\n  vet: {type: approval, message: 'May she travel?', next: greet}\n")
ANSWER = {"type": "answer", "args": {"nights": 1}}


@pytest.fixture
def ann(app, request):
    """Her thread waits at the form, on the first version."""
    app.write_flow("trip", FLOW)
    with app.workspace() as workspace:
        ann = workspace.as_user("ann")
        ann.run("trip", "a room", thread=request.node.name)
        yield ann
        workspace.delete(request.node.name)


def open_as_ann(app, visit, **look):
    visit.allow("status of 403")
    page = visit(app, "/run", **look)
    page.get_by_role("button", name="local").click()
    picker = page.get_by_role("combobox", name="Act as")
    picker.fill("ann")
    picker.press("Enter")
    expect(page.get_by_role("button", name="ann")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("navigation", name="Threads").get_by_role("link", name="a room").click()
    return page


def test_a_form_offers_to_start_again_before_a_new_approval(app, visit, ann, axe):
    app.write_flow("trip", VETTED)
    page = open_as_ann(app, visit)
    form = card(page, "How long?")
    form.get_by_label("Nights").fill("2")
    button(form, "Send answer").click()
    expect(form.get_by_role("alert")).to_contain_text("safeguard for “book”")
    expect(form.get_by_role("alert")).to_contain_text("starts again from its message")
    assert axe(page) == []
    button(form, "Use today's version").click()
    expect(card(page, "May she travel?")).to_be_visible()


def test_a_fork_keeps_its_values_on_todays_version(app, visit, ann):
    [thread] = ann.threads()
    app.write_flow("trip", GATED)
    page = open_as_ann(app, visit)
    button(page.locator(".conversation"), "Fork from here").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Hotel").fill("Palace")
    button(dialog, "Fork").click()
    button(dialog, "Use today's version").click()
    expect(dialog).to_have_count(0)
    ann.wait(thread.id)
    ann.resume(thread.id, ANSWER)
    expect(card(page, "Book Palace?")).to_be_visible()


def test_an_edited_message_is_kept_on_todays_version(app, visit, ann):
    app.write_flow("trip", VETTED)
    page = open_as_ann(app, visit)
    chat(page).get_by_text("a room").hover()
    button(chat(page), "Edit and fork").first.click()
    page.get_by_label("The edited message").fill("a suite")
    button(page, "Fork with this message").click()
    button(page, "Use today's version").click()
    expect(card(page, "May she travel?")).to_be_visible()
    expect(chat(page)).to_contain_text("a suite")


def test_an_old_branch_is_carried_on_as_a_new_one(app, visit, ann):
    [thread] = ann.threads()
    app.write_flow("trip", GATED)
    ann.fork(thread.id, ann.state(thread.id).checkpoint, latest=True)
    page = open_as_ann(app, visit)
    point(page, "Asked: How long?").first.click()
    button(page, "Carry on here").click()
    button(page, "Use today's version").click()
    expect(button(page, "Send answer")).to_be_visible()
    assert ann.state(thread.id).branch == "fork-2"
