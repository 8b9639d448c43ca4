from playwright.sync_api import expect

from support.model_server import KEY, ModelServer


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_the_administrator_connects_a_model_and_the_key_stays_on_the_server(own_app, visit):
    with ModelServer() as server, ModelServer("") as other:
        server.fallback = other.fallback = "Hello from the server"
        page = visit(own_app.start(), "/settings")
        expect(page.get_by_text("No model is connected.")).to_be_visible()
        page.get_by_role("textbox", name="Base URL").fill(server.url)
        page.get_by_label("Model", exact=True).fill("small")
        page.get_by_label("API key", exact=True).fill("sk-wrong")
        press(page, "Test connection")
        expect(page.get_by_text("refused the API key")).to_be_visible()

        page.get_by_label("API key", exact=True).fill(KEY)
        press(page, "Save")
        expect(page.get_by_text("with a key")).to_be_visible()
        expect(page.get_by_label("API key", exact=True)).to_have_value("")
        press(page, "Test")
        expect(page.get_by_text("small answered.")).to_be_visible()
        assert KEY not in page.content() + own_app.log
        flow = own_app.write_flow("chat", "nodes: {chat: {type: llm}}")
        assert own_app.cli("run", str(flow), "hi")["state"]["messages"][-1]["content"] == "Hello from the server"

        page.get_by_role("textbox", name="Base URL").fill(other.url)
        press(page, "Save")
        expect(page.get_by_text("no key")).to_be_visible()
        press(page, "Test connection")
        expect(page.get_by_text("small answered.")).to_be_visible()
        assert other.keys_seen == ["none"]

        press(page, "Remove")
        expect(page.get_by_text("No model is connected.")).to_be_visible()


def test_another_user_sees_no_settings(own_app, visit):
    page = visit(own_app.start("--user", "ann"), "/settings")
    expect(page.get_by_text("Only the administrator")).to_be_visible()
    expect(page.get_by_role("textbox", name="Base URL")).to_have_count(0)
