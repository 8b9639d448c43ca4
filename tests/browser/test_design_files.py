"""The Design page and the files under it: changes on disk, conflicts, and the file menu."""

from playwright.sync_api import expect

from support.design_page import DesignPage, open_designer

FLOW = """\
nodes:
  hello:
    type: reply
    text: Hello
    next: bye
  bye:
    type: reply
    text: Bye
"""


def test_a_change_on_disk_appears_by_itself_and_joins_an_unsaved_one(app, visit):
    design = open_designer(app, visit, FLOW)
    design.file.write_text(FLOW.replace("Bye", "Later"))
    expect(design.node("bye")).to_contain_text("Later")
    design.expect_status("Saved")

    design.node("hello").click()
    design.box("nodes.hello.text").fill("Hi")
    design.expect_status("Draft kept")
    design.file.write_text(FLOW.replace("Bye", "Farewell"))
    expect(design.node("bye")).to_contain_text("Farewell")
    design.save()
    assert design.file.read_text() == FLOW.replace("Hello", "Hi").replace("Bye", "Farewell")


def test_a_file_that_is_deleted_under_the_page_can_be_saved_again(app, visit):
    visit.allow("status of 404")
    design = open_designer(app, visit, FLOW)
    design.file.unlink()
    expect(design.root.get_by_role("alert")).to_contain_text("The draft cannot be kept")
    design.node("hello").click()
    design.box("nodes.hello.text").fill("Still here")
    design.save()
    assert design.file.read_text() == FLOW.replace("Hello", "Still here")


def test_a_conflict_shows_the_difference_and_loses_neither_version(app, visit):
    design = open_designer(app, visit, FLOW)
    design.node("hello").click()
    design.box("nodes.hello.text").fill("Mine")
    design.expect_status("Draft kept")
    design.file.write_text(FLOW.replace("Hello", "Theirs"))
    changed = design.root.get_by_role("group", name="On disk").locator('[data-sign="-"], [data-sign="+"]')
    expect(changed).to_have_text(["-    text: Theirs", "+    text: Mine"])
    design.button("Save").click()
    expect(design.root.get_by_text("Not saved: choose")).to_be_visible()
    assert "Theirs" in design.file.read_text()

    design.button("Save my draft").click()
    design.expect_status("Saved")
    assert "Mine" in design.file.read_text()
    design.button("Restore").click()
    expect(design.node("hello")).to_contain_text("Theirs")

    design.expect_status("Draft kept")
    design.file.write_text(FLOW.replace("Hello", "Third"))
    design.button("Take the file").click()
    expect(design.node("hello")).to_contain_text("Third")
    expect(design.button("Restore")).to_have_count(2)


def test_flows_are_made_from_examples_duplicated_renamed_downloaded_uploaded_and_deleted(app, visit):
    visit.allow("status of 409")
    page = visit(app, "/design")
    design = DesignPage(page)
    picker = design.root.get_by_label("Open flow")
    design.button("New flow").click()
    design.dialog.get_by_label("Start from").select_option("hotel")
    design.answer_dialog("echo", "Create")
    expect(design.dialog.get_by_role("alert")).to_contain_text("already a flow 'echo'")
    design.answer_dialog("inn", "Create")
    design.node("assistant").click()
    design.box("nodes.assistant.system").fill("Not saved yet.")

    design.file_menu("Duplicate…")
    design.answer_dialog("motel", "Duplicate")
    expect(picker).to_have_value("motel")
    design.file_menu("Rename…")
    design.answer_dialog("hostel", "Rename")
    expect(page).to_have_url(f"{app.url}/design?flow=hostel")
    content = (app.flows / "hostel.yaml").read_bytes()
    assert b"Not saved yet." in content
    assert not (app.flows / "motel.yaml").exists()

    with page.expect_download() as download:
        design.file_menu("Download")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("hostel.yaml", content)
    with page.expect_file_chooser() as chooser:
        design.file_menu("Upload…")
    chooser.value.set_files(app.flows / "hostel.yaml")
    expect(picker).to_have_value("hostel_2")

    design.file_menu("Delete…")
    design.button("Delete", design.dialog).click()
    expect(picker).not_to_contain_text("hostel_2")
    assert not (app.flows / "hostel_2.yaml").exists()
    assert [path.read_bytes() for path in app.folder.glob(".branchline/trash/*/hostel_2.yaml")] == [content]


def test_a_flow_that_does_not_exist_says_so_and_leaves_the_others_in_reach(app, visit):
    visit.allow("status of 404")
    design = DesignPage(visit(app, "/design?flow=hotl"))
    expect(design.root.get_by_role("alert")).to_contain_text("did you mean 'hotel'?")
    design.root.get_by_label("Open flow").select_option("hotel")
    expect(design.node("assistant")).to_be_visible()


def test_coming_back_from_another_page_finds_the_same_flow_with_the_last_keys_typed(app, visit):
    design = open_designer(app, visit, FLOW)
    design.node("hello").click()
    design.box("nodes.hello.text").fill("Back soon")
    design.page.get_by_role("link", name="Inbox").click()
    expect(design.root).to_have_count(0)
    design.page.get_by_role("link", name="Design").click()
    expect(design.node("hello")).to_contain_text("Back soon")


def test_new_flows_and_tool_files_appear_by_themselves_over_one_socket(app, visit):
    file = app.write_flow("calls", "nodes:\n  work: {type: python, call: 'late.py:work'}\n")
    page, sockets = visit(app, "/icon.svg"), []
    page.on("websocket", lambda socket: sockets.append(socket.url))
    page.goto(f"/design?flow={file.stem}")
    design = DesignPage(page)
    expect(design.problems).to_contain_text("late.py")
    (app.flows / "late.py").write_text("def work(state): ...\n")
    expect(design.problems).to_have_text("No problems")
    app.write_flow("latecomer", FLOW)
    expect(design.root.get_by_label("Open flow")).to_contain_text("latecomer")
    assert len([url for url in sockets if "/api/feed" in url]) == 1


def test_a_page_left_open_through_a_restart_shows_what_changed_meanwhile(app, visit):
    # Streamlit logs the last two once the server has been away for several of its pings.
    visit.allow("ERR_CONNECTION|WebSocket connection|reaching server endpoint|server is not responding")
    design = open_designer(app, visit, FLOW)
    expect(design.node("bye")).to_contain_text("Bye")
    app.before_stop.clear()
    app.stop()
    expect(design.root.locator(".toolbar .status")).to_have_text("Not connected")
    design.file.write_text(FLOW.replace("Bye", "Later"))
    app.restart()
    expect(design.node("bye")).to_contain_text("Later")
    design.expect_status("Saved")


def test_another_user_gets_a_refusal_in_place_of_the_page(own_app, visit):
    page = visit(own_app.start("--user", "ann"), "/design")
    expect(page.get_by_text("'ann' may not design flows")).to_be_visible()
    expect(page.locator(".design")).to_have_count(0)
