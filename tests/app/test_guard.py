"""Requests as another web site would make a browser send them. All of them go to our own app on loopback."""

import socket

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from branchline.web.origins import refusal
from support.running_app import RunningApp

PATHS = ["/", "/run", "/_stcore/health", "/api/shell/user", "/ui/shell/index.js"]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with RunningApp(tmp_path_factory.mktemp("app")) as app:
        yield app.start("--user", "ann")


@pytest.fixture(scope="module")
def client(app):
    with httpx.Client(base_url=app.url, trust_env=False, timeout=60) as client:
        yield client


def statuses(client, headers, method="GET"):
    return {client.request(method, path, headers=headers).status_code for path in PATHS}


def handshakes(app, host, origin):
    def status(path):
        connection = socket.create_connection(("127.0.0.1", app.port))
        try:
            with connect(f"ws://{host}{path}", sock=connection, origin=origin, open_timeout=60):
                return 101
        except InvalidStatus as refused:
            return refused.response.status_code

    return {status("/_stcore/stream"), status("/api/feed")}


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "LOCALHOST"])
def test_our_own_pages_are_served(app, client, name):
    host = f"{name}:{app.port}"
    assert statuses(client, {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}) == {200}
    assert handshakes(app, host.lower(), f"http://{host.lower()}") == {101}


@pytest.mark.parametrize("name", ["site.invalid", "localhost.site.invalid", "127.0.0.1.site.invalid"])
def test_a_foreign_host_is_refused_even_with_its_own_origin(app, client, name):
    host = f"{name}:{app.port}"
    assert statuses(client, {"Host": host}) == {403}
    assert handshakes(app, host, f"http://{host}") == {403}


@pytest.mark.parametrize("origin", ["https://site.invalid", "http://127.0.0.1:1", "http://127.0.0.1", "null"])
def test_a_foreign_origin_is_refused_also_from_another_local_port(app, client, origin):
    for method in ("GET", "POST", "OPTIONS"):
        assert statuses(client, {"Origin": origin}, method) == {403}
    assert handshakes(app, f"127.0.0.1:{app.port}", origin) == {403}


@pytest.mark.parametrize("site", ["cross-site", "same-site"])
def test_another_site_may_link_to_a_page_but_not_embed_it_or_call_a_route(client, site):
    link = {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": "document"}
    assert client.get("/run?thread=a", headers=link).status_code == 200
    assert client.get("/api/shell/user", headers=link).status_code == 403
    for element in ("image", "iframe", "script"):
        assert statuses(client, {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": element}) == {403}


@pytest.mark.parametrize(
    ("caller", "served"), [("127.0.0.1", True), ("::1", True), ("::ffff:127.0.0.1", True), ("192.0.2.7", False)]
)
def test_only_this_computer_is_served_whatever_host_it_names(caller, served):
    scope = {"path": "/", "headers": [(b"host", b"localhost:8501")], "client": (caller, 50000)}
    assert (refusal(scope) is None) == served


@pytest.mark.parametrize("path", PATHS)
def test_every_response_forbids_loading_from_elsewhere(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert "default-src 'self'" in policy
    assert not any(source in policy for source in ("*", "http:", "https:"))


def test_only_the_administrator_may_act_as_another_user(app, client):
    assert client.get("/api/shell/user?as=ann").json() == "ann"
    for name in ("local", "bob"):
        response = client.get(f"/api/shell/user?as={name}")
        assert response.status_code == 403
        assert "only the administrator" in response.json()["error"]
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{app.port}/api/feed?as={name}", proxy=None)


@pytest.mark.parametrize(("query", "status"), [("", 400), ("?language=../zh", 404)])
def test_a_bad_request_to_a_route_gets_a_message(client, query, status):
    response = client.get(f"/api/shell/words{query}")
    assert response.status_code == status
    assert "language" in response.json()["error"]
