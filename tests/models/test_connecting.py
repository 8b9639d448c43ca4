"""Listing a server's models, and the test of a connection."""

import pytest

from branchline.errors import ModelError
from branchline.graph.models.checks import TITLES, Advice
from branchline.graph.models.listing import list_models
from branchline.graph.models.presets import OTHER, PRESETS, preset_at
from branchline.graph.models.trial import MAX_CHARACTERS, try_connection
from branchline.ui.words import catalog
from support.model_server import KEY, Failure, ModelServer, able_model, call


@pytest.fixture
def server():
    with ModelServer() as server:
        server.fallback = able_model
        yield server


def outcomes(checks):
    return [check.outcome for check in checks]


def test_models_are_listed_once_and_in_order(server):
    server.models = ["b", "models/c", "A", "b", 7, "bell\a"]
    assert list_models(server.connection(), OTHER) == ["A", "b", "models/c"]
    assert list_models(server.connection(), PRESETS["gemini"]) == ["A", "b", "c"]


def test_anthropics_list_takes_its_own_headers(server):
    list_models(server.connection(), PRESETS["anthropic"])
    [(path, headers)] = server.listings
    assert path == "/v1/models?limit=1000"
    assert [headers[name] for name in ("x-api-key", "anthropic-version", "Authorization")] == [KEY, "2023-06-01", None]


def test_the_key_does_not_follow_a_redirect(server):
    with ModelServer("") as other:
        server.models = f"{other.url}/models"
        list_models(server.connection(), OTHER)
        with pytest.raises(ModelError, match="307"):
            list_models(server.connection(), PRESETS["anthropic"])
    assert [KEY in str(headers) for _, headers in other.listings] == [False]


def test_azure_is_not_asked_for_a_list(server):
    with pytest.raises(ModelError, match="does not list your deployments"):
        list_models(server.connection(), PRESETS["azure"])
    assert server.listings == []


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (Failure(404), "type the model's name"),
        (Failure(403), "type the model's name"),
        (Failure(200, body="<html>Welcome</html>"), "type the model's name"),
        ({"status": "ok"}, "type the model's name"),
        ({"data": None}, "no models yet"),
        ([], "no models yet"),
        (Failure(401), "refused the API key"),
    ],
)
def test_a_missing_list_is_explained(server, answer, said):
    server.models = answer
    with pytest.raises(ModelError, match=said) as caught:
        list_models(server.connection(), OTHER)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    ("url", "title"),
    [
        ("https://api.deepseek.com", "DeepSeek"),
        ("http://127.0.0.1:11434/v1", "Ollama"),
        ("https://acme.services.ai.azure.com/openai/v1", "Azure OpenAI"),
        ("https://api.anthropic.com.example/v1", OTHER.title),
    ],
)
def test_a_preset_is_known_by_its_address(url, title):
    assert preset_at(url).title == title


def test_an_able_model_passes_with_four_requests(server):
    assert outcomes(try_connection(server.connection())) == ["passed"] * 3
    assert [request["messages"][-1]["role"] for request in server.requests] == ["user", "user", "tool", "user"]


@pytest.mark.parametrize(
    ("reply", "said"),
    [(Failure(503, retry=True), "503"), ("", "empty"), ("x" * (MAX_CHARACTERS + 1), "did not stop")],
    ids=["down", "empty", "endless"],
)
def test_without_a_reply_nothing_else_is_tried(server, reply, said):
    server.fallback = reply
    checks = list(try_connection(server.connection()))
    assert (outcomes(checks), len(server.requests)) == (["failed", "skipped", "skipped"], 1)
    assert said in checks[0].problem


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Failure(400, '"auto" tool choice requires --enable-auto-tool-choice to be set'), Advice.VLLM_TOOLS),
        (Failure(500, "tools param requires --jinja flag"), Advice.LLAMA_TOOLS),
        (Failure(400, "library/gemma:2b does not support tools"), Advice.OTHER_MODEL),
        (Failure(404, "No endpoints found that support tool use"), Advice.OTHER_MODEL),
        (Failure(429, "slow down"), ""),
        ('<tool_call>{"name": "count_stock"}</tool_call>', Advice.CALL_AS_TEXT),
        (f"I have no idea, {KEY}", Advice.IGNORES_TOOLS),
        ([call("look_around")], Advice.IGNORES_TOOLS),
        ([call("count_stock") | {"arguments": "{item"}], Advice.IGNORES_TOOLS),
    ],
)
def test_a_failed_tool_call_says_what_to_do(server, reply, advice):
    server.fallback = lambda request: reply if request.get("tools") else able_model(request)
    checks = list(try_connection(server.connection()))
    assert (outcomes(checks), checks[1].advice) == (["passed", "failed", "passed"], advice)
    assert KEY not in checks[1].problem


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [(Failure(400, "no such role"), "failed"), ("About ten", "doubtful"), ([call("count_stock")], "doubtful")],
)
def test_the_tools_result_must_get_back_to_the_model(server, reply, outcome):
    server.fallback = lambda request: reply if request["messages"][-1]["role"] == "tool" else able_model(request)
    assert outcomes(try_connection(server.connection())) == ["passed", outcome, "passed"]


def test_a_rate_limit_after_the_first_reply_is_waited_out(server):
    server.replies += ["OK", Failure(429, retry=True)]
    assert outcomes(try_connection(server.connection())) == ["passed"] * 3


@pytest.mark.parametrize("reply", ["Ann, of Paris", {"name": "Ann"}, {"name": "Ann", "city": {"type": "string"}}])
def test_an_answer_that_does_not_fit_fails(server, reply):
    server.replies += [able_model] * 3
    server.fallback = reply
    checks = list(try_connection(server.connection()))
    assert (outcomes(checks), checks[2].advice) == (["passed", "passed", "failed"], Advice.STRUCTURE)


def test_a_refused_further_field_is_pointed_out(server):
    server.fallback = Failure(400, "Unrecognized request argument supplied: enable_thinking")
    assert next(try_connection(server.connection(extra={"enable_thinking": False}))).advice == Advice.EXTRA


def test_what_presets_and_checks_say_has_its_chinese():
    presets = [*PRESETS.values(), OTHER]
    texts = [*Advice, *TITLES.values(), OTHER.title, *(preset.note for preset in presets if preset.note)]
    assert [text for text in texts if text not in catalog("zh")] == []
