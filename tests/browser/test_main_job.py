"""The walk that docs/tutorial.md describes, as a newcomer with no key takes it."""

from playwright.sync_api import expect

from support.run_page import (
    ask_again,
    button,
    card,
    chat,
    choose,
    edit_and_approve,
    header_button,
    overflow,
    point,
    reject,
)

QUESTION = "Book Turing Hotel?"


def expect_both_branches_side_by_side(page):
    header_button(page, "Compare").click()
    booked = page.get_by_role("dialog").get_by_text("Booked Hilton for 2 nights").first
    refused = page.get_by_role("dialog").get_by_text("I did not book Turing Hotel (too far)").first
    expect(booked).to_be_visible()
    expect(refused).to_be_visible()
    left, right = sorted((booked.bounding_box(), refused.bounding_box()), key=lambda box: box["x"])
    assert left["x"] + left["width"] <= right["x"]
    page.get_by_role("dialog").get_by_role("button", name="Close").click()


def expect_the_preference_in_memory(page):
    page.get_by_role("link", name="Memory").click()
    expect(page.get_by_text("room_preference").first).to_be_attached()
    expect(page.get_by_text("a quiet room").first).to_be_attached()


def test_a_newcomer_edits_approves_forks_rejects_compares_and_finds_it_all_after_a_restart(own_app, visit, axe):
    page = visit(own_app.start())
    choose(page, "Flow", "Hotel booking")
    expect(page.get_by_text("Scripted replies").first).to_be_visible()
    page.get_by_role("button", name="Book the Turing Hotel for 2 nights").click()

    question = card(page, QUESTION)
    expect(question).to_contain_text("Charges ¥1600")
    edit_and_approve(question, {"Hotel name": "Hilton"})
    expect(chat(page)).to_contain_text("Booked Hilton for 2 nights")
    expect(chat(page).get_by_text("scripted", exact=True)).to_be_visible()
    page.get_by_role("tab", name="Effects").click()
    expect(page.get_by_text("Book hotel Hilton, nights 2, local", exact=True)).to_be_visible()
    page.get_by_role("tab", name="Graph").click()

    ask_again(page, QUESTION)
    expect(question).to_contain_text("Another branch already did this: Book hotel (Hilton, nights 2")
    expect(button(question, "Approve")).to_be_in_viewport()
    expect(button(question, "Approve")).to_be_enabled()
    assert overflow(page) == 0
    assert axe(page) == []
    reject(question, "too far")
    expect(chat(page)).to_contain_text("I did not book Turing Hotel (too far)")
    expect(chat(page)).not_to_contain_text("Hilton")
    expect_both_branches_side_by_side(page)
    expect_the_preference_in_memory(page)

    page = visit(own_app.restart())
    page.get_by_role("link", name="Book the Turing Hotel").click()
    expect(chat(page)).to_contain_text("I did not book Turing Hotel (too far)")
    expect(point(page, "Approved with a different hotel name: Hilton")).to_be_visible()
    expect_both_branches_side_by_side(page)
    expect_the_preference_in_memory(page)
    with own_app.workspace() as workspace:
        [thread] = workspace.threads()
        assert [(each.args["hotel_name"], each.status) for each in workspace.effects(thread.id)] == [("Hilton", "done")]
