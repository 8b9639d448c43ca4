import io
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from branchline.cli import main
from branchline.errors import Forbidden, InvalidValue, ModelError, Refused
from branchline.graph.models.connection import OPENAI_URL, choose
from branchline.graph.models.presets import PRESETS
from branchline.service.programs.settings import (
    ModelSettings,
    connected_servers,
    current_model,
    current_settings,
    embedding_setting,
    saved_settings,
    settings_path,
)
from support.model_server import KEY, ModelServer, able_model

SAVED_URL = "https://saved.example/v1"
OTHER_URL = "https://other.example/v1"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("BRANCHLINE_SETTINGS", str(tmp_path / "config" / "settings.json"))
    return ModelSettings("local")


@pytest.fixture
def command(settings, capsys, monkeypatch):
    def run(*arguments, stdin="", status=0):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        assert main(["model", *arguments]) == status
        printed = "".join(capsys.readouterr())
        assert KEY not in printed
        return printed

    return run


def test_replies_are_scripted_until_a_model_is_connected_or_with_demo(settings):
    assert current_model(False).scripted
    settings.save("default", base_url=SAVED_URL)
    assert (current_model(False).scripted, current_model(True).scripted) == (False, True)
    settings.remove("default")
    assert current_model(False).scripted


@pytest.mark.skipif(os.name == "nt", reason="POSIX permissions")
def test_only_the_owner_can_read_the_settings(settings):
    settings.save("default", api_key=KEY)
    settings_path().chmod(0o644)
    settings.save("default", model="m")
    assert stat.S_IMODE(settings_path().stat().st_mode) == 0o600
    assert saved_settings().profiles["default"].key == KEY
    assert KEY not in repr(saved_settings())


@pytest.mark.parametrize(
    ("environment", "url", "key", "model"),
    [
        ({}, SAVED_URL, "saved-key", "saved-model"),
        ({"OPENAI_API_KEY": " "}, SAVED_URL, "saved-key", "saved-model"),
        ({"BRANCHLINE_MODEL": "m"}, SAVED_URL, "saved-key", "m"),
        ({"OPENAI_BASE_URL": SAVED_URL + "/"}, SAVED_URL, "saved-key", "saved-model"),
        ({"OPENAI_BASE_URL": OTHER_URL}, OTHER_URL, "", ""),
        ({"OPENAI_API_KEY": "env-key"}, OPENAI_URL, "env-key", ""),
        ({"OPENAI_API_KEY": "env-key", "OPENAI_API_BASE": OTHER_URL}, OTHER_URL, "env-key", ""),
        ({"OPENAI_API_KEY": "env-key", "OPENAI_BASE_URL": SAVED_URL}, SAVED_URL, "env-key", "saved-model"),
    ],
)
def test_a_key_goes_only_to_the_url_it_was_set_for(settings, monkeypatch, environment, url, key, model):
    settings.save("default", base_url=SAVED_URL, api_key="saved-key", model="saved-model")
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    connection = current_settings().profiles["default"]
    assert (connection.base_url, connection.key, connection.model) == (url, key, model)


def test_changing_the_url_leaves_the_key_behind(settings, monkeypatch):
    settings.save("default", base_url=SAVED_URL, api_key="saved-key")
    monkeypatch.setenv("OPENAI_API_KEY", "env-key")
    assert settings.draft("default", base_url=OTHER_URL).key == ""
    assert settings.draft("default", base_url=OPENAI_URL).key == "env-key"
    assert settings.save("default", base_url=SAVED_URL + "/chat/completions").key == "saved-key"
    assert settings.save("default", base_url=OTHER_URL).key == ""
    assert "-key" not in settings_path().read_text()


@pytest.mark.parametrize(
    "changes",
    [
        {"base_url": "localhost:11434"},
        {"base_url": "http://localhost:port/v1"},
        {"base_url": f"https://me:{KEY}@example.com/v1"},
        {"base_url": f"https://example.com/v1?key={KEY}"},
        {"api_key": f"{KEY}\n…"},
        {"timeout": 0},
        {"timeout": float("nan")},
    ],
)
def test_a_bad_setting_is_named_but_not_quoted_or_saved(settings, changes):
    with pytest.raises(InvalidValue, match=next(iter(changes))) as caught:
        settings.save("default", **changes)
    assert KEY not in str(caught.value)
    assert saved_settings().profiles == {}


def test_saving_the_empty_form_keeps_the_scripted_replies(settings):
    with pytest.raises(InvalidValue, match="needs an API key"):
        settings.save("default", base_url=OPENAI_URL, model="")
    assert current_model(False).scripted


def test_a_bad_variable_is_named(settings, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "localhost")
    with pytest.raises(InvalidValue, match="OPENAI_BASE_URL: must start with http"):
        current_model(False)


@pytest.mark.parametrize("text", ["{", "[]", '{"profiles": {"default": 3}}'])
def test_a_broken_file_is_named_and_not_overwritten(settings, text):
    settings.save("default", base_url=SAVED_URL)
    settings_path().write_text(text)
    with pytest.raises(Refused, match=r"settings\.json"):
        settings.save("default", model="n")
    assert settings_path().read_text() == text
    assert current_model(True).scripted


def test_profiles_saved_at_the_same_moment_all_stay(settings):
    names = [f"p{n}" for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: settings.save(name, base_url=SAVED_URL), names))
    assert sorted(saved_settings().profiles) == names


def test_only_the_administrator_may_change_settings():
    with pytest.raises(Forbidden):
        ModelSettings("ann")


def test_the_command_line_sets_tests_and_removes_a_connection(command):
    with ModelServer() as server:
        server.fallback = able_model
        assert "scripted" in command("show")
        assert "no model is connected" in command("test", status=2)
        command("set", "--base-url", server.url, "--model", "small")
        assert "needs an API key" in command("test", status=1)
        shown = json.loads(command("set", "--key", "--json", stdin=KEY + "\n"))
        assert shown["profiles"]["default"]["has_key"]
        assert f"small at {server.url} answered" in command("test")
        assert "did you mean 'default'" in command("remove", "--profile", "defualt", status=2)
        assert "scripted" in command("remove")


def test_an_embedding_model_is_tried_before_it_is_saved(command, settings, monkeypatch):
    with ModelServer() as server:
        settings.save("lab", base_url=server.url)
        assert "needs an API key" in command("embeddings", "profile:lab/tiny", status=2)
        assert embedding_setting() == ""
        settings.save("lab", api_key=KEY)
        command("embeddings", "profile:lab/tiny")
    assert embedding_setting() == "profile:lab/tiny"
    monkeypatch.setenv("BRANCHLINE_EMBEDDING_MODEL", "keywords")
    assert embedding_setting() == "keywords"


def default_used(model=None):
    connection = choose(connected_servers(False), model)
    return connection.base_url, connection.model


def test_an_empty_model_name_is_refused(command, monkeypatch):
    assert "the name is empty" in command("set", "--base-url", SAVED_URL, "--model", " ", status=2)
    assert saved_settings().profiles == {}
    monkeypatch.setenv("BRANCHLINE_MODEL", "m")
    assert "the name is empty" in command("set", "--profile", "lab", "--base-url", SAVED_URL, "--model", "", status=2)
    assert "use m from the default connection" in command("set", "--base-url", SAVED_URL, "--model", "")
    assert saved_settings().profiles["default"].model == ""


def test_a_script_may_leave_the_model_for_later_or_to_flows(command):
    assert "fail until you name one" in command("set", "--base-url", SAVED_URL)
    command("set", "--timeout", "5")
    assert default_used("big") == (SAVED_URL, "big")
    assert "use small from the default connection" in command("set", "--model", "small")


def test_the_first_profile_serves_flows_that_name_none_and_a_second_does_not_take_over(command, monkeypatch):
    shown = command("set", "--profile", "lab", "--base-url", SAVED_URL, "--model", "small")
    assert "Flows with no `model` use small from the profile lab" in shown
    shown = json.loads(command("set", "--profile", "cloud", "--base-url", OTHER_URL, "--model", "big", "--json"))
    assert (list(shown["profiles"]), shown["default"]) == (["lab", "cloud"], {"profile": "lab", "model": "small"})
    assert (default_used(), default_used("large")) == ((SAVED_URL, "small"), (SAVED_URL, "large"))
    assert "add --profile lab" in command("set", "--timeout", "5", status=2)
    with pytest.raises(Refused, match="add --profile lab"):
        ModelSettings("local").save("default", api_key="sk-new")
    monkeypatch.setenv("BRANCHLINE_MODEL", "m")
    assert (default_used(), default_used("profile:lab")) == ((SAVED_URL, "m"), (SAVED_URL, "small"))


@pytest.mark.parametrize("first", ["default", "lab"])
def test_removing_the_default_sends_nothing_to_another_server_until_one_is_chosen(command, settings, first):
    settings.save(first, base_url=SAVED_URL, model="small")
    settings.save("cloud", base_url=OTHER_URL, model="big")
    assert "`branchline model default cloud`" in command("remove", "--profile", first)
    with pytest.raises(ModelError, match="no default connection"):
        default_used()
    assert "did you mean 'cloud'" in command("default", "clod", status=2)
    command("default", "cloud")
    assert default_used() == (OTHER_URL, "big")


def test_a_saved_default_ends_a_profiles_turn_for_good(command, settings):
    settings.save("cloud", base_url=OTHER_URL, model="big")
    settings.save("default", base_url=SAVED_URL, model="small")
    assert default_used() == (SAVED_URL, "small")
    assert "remove it first" in command("default", "cloud", status=2)
    assert json.loads(command("remove", "--json"))["default"] is None


def test_a_profile_saved_beside_the_environments_server_does_not_replace_it(settings, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", SAVED_URL)
    settings.save("cloud", base_url=OTHER_URL, model="big")
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(ModelError, match="no default connection"):
        default_used()


def test_the_environment_wins_over_a_profile_and_does_not_get_its_key(settings, monkeypatch):
    settings.save("lab", base_url=SAVED_URL, model="small", api_key=KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", OTHER_URL)
    connection = connected_servers(False)["default"]
    assert (connection.base_url, connection.key, current_settings().default_profile) == (OTHER_URL, "", "")


def test_a_released_file_with_one_named_profile_and_no_model_opens(command):
    settings_path().parent.mkdir()
    settings_path().write_text(json.dumps({"profiles": {"lab": {"base_url": SAVED_URL, "api_key": ""}}}))
    assert "`branchline model default lab`" in command("show")
    assert default_used("profile:lab/small") == (SAVED_URL, "small")


def test_a_lone_profile_is_tested_listed_and_asked_for_embeddings(command, settings):
    with ModelServer() as server:
        server.fallback = able_model
        settings.save("lab", base_url=server.url, api_key=KEY, model="small")
        command("test")
        assert command("list") == "loopback-model\n"
        command("embeddings", "tiny")
        assert server.embedded == ["test"]


@pytest.mark.parametrize("name", [name for name, preset in PRESETS.items() if preset.base_url])
def test_a_preset_saves_its_address(command, name):
    command("set", "--preset", name, "--model", "m", "--key", stdin=KEY)
    assert saved_settings().profiles["default"].base_url == PRESETS[name].base_url


def test_a_preset_is_saved_whole_and_takes_nothing_from_the_last_server(command, settings):
    settings.save("default", base_url=SAVED_URL, model="small", api_key=KEY, extra={"top_k": 1})
    assert "did you mean 'deepseek'" in command("set", "--preset", "depseek", status=2)
    assert "name the model" in command("set", "--preset", "ollama", status=2)
    assert "DeepSeek needs an API key" in command("set", "--preset", "deepseek", "--model", "m", status=2)
    assert "OLLAMA_CONTEXT_LENGTH" in command("set", "--preset", "Ollama", "--model", "m")
    command("set", "--preset", "ollama", "--timeout", "300")
    saved = saved_settings().profiles["default"]
    assert (saved.model, saved.key, saved.extra) == ("m", "", {})


@pytest.mark.parametrize(
    "path", ["", "/", "/openai/v1/", "/openai/deployments/gpt/chat/completions?api-version=2025-01-01-preview"]
)
def test_azure_takes_any_address_that_its_portal_shows(command, path):
    azure = ("set", "--preset", "azure", "--model", "gpt", "--key")
    assert "add --base-url" in command(*azure, status=2)
    command(*azure, "--base-url", f"https://acme.openai.azure.com{path}", stdin=KEY)
    assert saved_settings().profiles["default"].base_url == "https://acme.openai.azure.com/openai/v1"


@pytest.mark.parametrize(
    ("entries", "extra"),
    [
        (['{"enable_thinking": false}'], {"enable_thinking": False}),
        (["enable_thinking=False", "top_k=20"], {"enable_thinking": False, "top_k": 20}),
        (["thinking.type=Off", "thinking.budget=0"], {"thinking": {"type": "Off", "budget": 0}}),
        (['stop=["END"]\n\nuser = "7"'], {"stop": ["END"], "user": "7"}),
        (["{}"], {}),
    ],
)
def test_further_fields_replace_the_saved_ones_and_stay_until_cleared(command, settings, entries, extra):
    settings.save("default", base_url=SAVED_URL, extra={"seed": 1})
    command("set", *(f"--extra={entry}" for entry in entries))
    assert json.loads(command("set", "--model", "m", "--json"))["profiles"]["default"]["extra"] == extra
    command("set", "--no-extra")
    assert saved_settings().profiles["default"].extra == {}


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("stream=false", "cannot hold stream"),
        ('{"messages": [], "tools": [], "model": "m"}', "cannot hold messages, tools, model"),
        ("{enable_thinking:false}", "enable_thinking=false"),
        ("'{enable_thinking:false}'", "enable_thinking=false"),
        ("[1]", "write a JSON object"),
        ('{"top_p": NaN}', "NaN"),
        ("a=1\na.b=2", "a has a value already"),
    ],
)
def test_further_fields_that_cannot_work_are_refused(command, entry, said):
    assert said in command("set", "--base-url", SAVED_URL, "--extra", entry, status=2)
    assert saved_settings().profiles == {}


def test_the_test_says_which_check_failed_in_words_and_in_json(command, settings):
    with ModelServer() as server:
        server.fallback = lambda request: "Plenty" if request.get("tools") else able_model(request)
        settings.save("default", base_url=server.url, api_key=KEY, model="small")
        assert "A tool call: failed\n    the model called no tool" in command("test", status=1)
        report = json.loads(command("test", "--json", status=1))
        assert [report[key] for key in ("profile", "base_url", "model", "ok")] == [
            "default",
            server.url,
            "small",
            False,
        ]
        assert [check["outcome"] for check in report["checks"]] == ["passed", "failed", "passed"]
        server.fallback = 401
        assert command("test", status=1).startswith("error: ")
        assert "refused the API key" in json.loads(command("test", "--json", status=1))["error"]


def test_listing_another_server_saves_nothing_and_sends_it_no_saved_key(command, settings):
    settings.save("default", base_url=SAVED_URL, api_key=KEY)
    with ModelServer() as server:
        assert "needs an API key" in command("list", "--base-url", server.url, status=1)
        listed = json.loads(command("list", "--base-url", server.url, "--key", "--json", stdin=KEY))
    assert listed == {"base_url": server.url, "models": ["loopback-model"]}
    assert saved_settings().profiles["default"].base_url == SAVED_URL
