from playwright.sync_api import expect

from support.model_server import KEY, Failure, ModelServer, able_model


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def field(page, name):
    return page.get_by_label(name, exact=True).and_(page.locator("input, textarea")).first


def pick(page, name, option):
    page.get_by_role("combobox", name=name).click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(option[:6])
    page.get_by_role("option", name=option, exact=True).click()


def point_at(page, server):
    """By way of the empty address, so that no press can reach a preset's real one."""
    pick(page, "Provider", "Another server")
    expect(field(page, "Base URL")).to_have_value("")
    field(page, "Base URL").fill(server.url)


def test_the_administrator_connects_a_model_and_the_key_stays_on_the_server(own_app, visit):
    with ModelServer() as server, ModelServer("") as other:
        server.fallback = other.fallback = able_model
        server.models = ["small", "**large** <b>"]
        page = visit(own_app.start(), "/settings")
        expect(page.get_by_text("No model is connected.")).to_be_visible()
        point_at(page, server)
        field(page, "API key").fill("sk-wrong")
        press(page, "Save")
        expect(page.get_by_text("Name the model")).to_be_visible()
        assert server.listings == []
        press(page, "List models")
        expect(page.get_by_text("refused the API key")).to_be_visible()

        field(page, "API key").fill(KEY)
        press(page, "List models")
        pick(page, "The server's models", "**large** <b>")
        expect(field(page, "Model")).to_have_value("**large** <b>")
        press(page, "Save")
        expect(page.get_by_text("Flows that name no model use **large** <b>.")).to_be_visible()
        expect(field(page, "API key")).to_have_value("")
        press(page, "Test")
        expect(page.get_by_text("A structured answer works.")).to_be_visible()
        assert KEY not in page.content() + own_app.log
        flow = own_app.write_flow("chat", "nodes: {chat: {type: llm}}")
        assert own_app.cli("run", str(flow), "hi")["state"]["messages"][-1]["content"] == "OK"

        other.replies += ["OK", Failure(400, "tools param requires --jinja flag")]
        field(page, "Base URL").fill(other.url)
        press(page, "Test connection")
        expect(page.get_by_text("A tool call failed. Start llama-server with --jinja.")).to_be_visible()
        press(page, "Save")
        expect(page.get_by_text("no key")).to_be_visible()
        assert set(other.keys_seen) == {"none"}

        press(page, "Remove")
        expect(page.get_by_text("No model is connected.")).to_be_visible()


def test_what_was_typed_stays_with_its_provider_until_the_form_is_reset(own_app, visit):
    page = visit(own_app.start(), "/settings")
    field(page, "API key").fill("sk-for-openai")
    field(page, "Model").fill("gpt")
    pick(page, "Provider", "Ollama")
    expect(field(page, "Base URL")).to_have_value("http://localhost:11434/v1")
    expect(page.get_by_text("OLLAMA_CONTEXT_LENGTH")).to_be_visible()
    expect(field(page, "API key")).to_have_value("")
    field(page, "Model").fill("qwen3")
    page.get_by_text("New profile").click()
    expect(field(page, "Model")).to_have_value("")
    page.get_by_text("Default", exact=True).click()
    expect(field(page, "Model")).to_have_value("qwen3")
    page.get_by_role("link", name="Inbox").click()
    expect(field(page, "Model")).to_have_count(0)
    page.get_by_role("link", name="Settings").click()
    expect(field(page, "Model")).to_have_value("qwen3")
    pick(page, "Provider", "OpenAI")
    expect(field(page, "Model")).to_have_value("gpt")
    expect(field(page, "API key")).to_have_value("sk-for-openai")
    press(page, "Reset the form")
    expect(field(page, "API key")).to_have_value("")


def test_a_named_profile_on_a_server_with_no_list_serves_every_flow(own_app, visit):
    with ModelServer("") as server:
        server.models = Failure(404)
        page = visit(own_app.start(), "/settings")
        page.get_by_text("New profile").click()
        field(page, "Profile name").fill("lab")
        point_at(page, server)
        press(page, "List models")
        expect(page.get_by_text("has no list of models")).to_be_visible()
        field(page, "Model").fill("small")
        page.get_by_text("Limits and further request fields").click()
        field(page, "Further request fields").fill("stream=false")
        press(page, "Save")
        expect(page.get_by_text("cannot hold stream")).to_be_visible()
        field(page, "Further request fields").fill("enable_thinking=false")
        press(page, "Save")
        expect(page.get_by_text("Flows that name no model use small, from the profile lab.")).to_be_visible()
        assert own_app.cli("model", "show")["profiles"]["lab"]["extra"] == {"enable_thinking": False}

        own_app.cli("model", "set", "--profile", "spare", "--base-url", server.url, "--model", "large")
        press(page, "Remove")
        expect(page.get_by_text("fail until you make a profile the default")).to_be_visible()
        press(page, "Make it the default")
        expect(page.get_by_text("use large, from the profile spare.")).to_be_visible()

        page.get_by_text("spare", exact=True).click()
        expect(field(page, "Model")).to_have_value("large")
        own_app.cli("model", "set", "--profile", "spare", "--model", "larger")
        press(page, "List models")
        expect(field(page, "Model")).to_have_value("larger")


def test_another_user_sees_no_settings(own_app, visit):
    page = visit(own_app.start("--user", "ann"), "/settings")
    expect(page.get_by_text("Only the administrator")).to_be_visible()
    expect(page.get_by_role("textbox", name="Base URL")).to_have_count(0)
