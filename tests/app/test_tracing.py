import pytest

from support.recorder import recorder

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("asked", [False, True])
def test_runs_are_traced_to_langsmith_only_when_the_user_asks(own_app, asked):
    own_app.write_flow("hello", "nodes:\n  greet: {type: reply, text: Hello}\n")
    with recorder() as (url, requests):
        own_app.env |= {"LANGSMITH_ENDPOINT": url, "LANGSMITH_API_KEY": "a-key"}
        if asked:
            own_app.env["LANGSMITH_TRACING"] = "true"
        assert own_app.cli("run", "flows/hello.yaml", "hi")["status"] == "done"
    assert bool(requests) == asked
