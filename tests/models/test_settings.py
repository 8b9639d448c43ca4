import io
import json
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from branchline.cli import main
from branchline.errors import Forbidden, InvalidValue, Refused
from branchline.graph.models.connection import OPENAI_URL
from branchline.service.settings import (
    ModelSettings,
    current_model,
    current_settings,
    embedding_setting,
    saved_settings,
    settings_path,
)
from support.model_server import KEY, ModelServer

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
        server.fallback = "OK"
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
