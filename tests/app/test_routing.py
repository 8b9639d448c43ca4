import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from branchline.errors import Conflict
from branchline.records import Decision
from branchline.ui.routing import EXCEPTION_HANDLERS, post_json
from branchline.web.requests import MAX_BODY_BYTES


def decide(_request, body):
    if body.get("late"):
        raise Conflict("already answered")
    return Decision("edit", body)


@pytest.fixture
def client():
    return TestClient(Starlette(routes=[post_json("/", decide)], exception_handlers=EXCEPTION_HANDLERS))


def test_a_route_may_return_records(client):
    assert client.post("/", json={"hotel": "希尔顿"}).json()["args"] == {"hotel": "希尔顿"}


def test_a_refusal_becomes_its_status_and_its_message(client):
    response = client.post("/", json={"late": True})
    assert (response.status_code, response.json()) == (409, {"error": "already answered"})


@pytest.mark.parametrize(
    "body",
    [b"[]", b"{", b"\xff\xfe\xfd", b"[" * 100_000, b'{"a": NaN}', b'{"a": 1e999}', rb'{"a": "\ud800"}'],
    ids=lambda body: repr(body[:15]),
)
def test_a_body_that_is_not_a_json_object_is_refused(client, body):
    response = client.post("/", content=body)
    assert response.status_code == 400
    assert "JSON object" in response.json()["error"]


def test_a_body_past_the_limit_is_refused(client):
    response = client.post("/", json={"text": "a" * MAX_BODY_BYTES})
    assert (response.status_code, response.json()) == (400, {"error": "the request is larger than 8 MB"})
