import json

import pytest

from support.web import JSON, web_server


@pytest.fixture
def web():
    with web_server() as server:
        yield server


@pytest.fixture
def fetch(exported, web):
    def fetch(**http):
        tools = {"send": {"http": {"url": f"{web.url}/a", **http}}}
        nodes = {"send": {"type": "tool", "tool": "send", "output": "out"}}
        return exported(json.dumps({"state": {"out": "any"}, "tools": tools, "nodes": nodes})).act("a&b").state["out"]

    return fetch


def test_a_form_is_sent_and_a_303_means_that_it_happened(fetch, web):
    web.answers.append((303, {"Location": "/orders/7"}, b""))
    assert fetch(method="POST", form={"q": "{{ input }}", "tag": [1, True], "none": None}) == "/orders/7"
    assert [seen.body for seen in web.seen] == [b"q=a%26b&tag=1&tag=true"]


def test_a_get_follows_redirects_only_on_its_own_server(fetch, web):
    with web_server() as other:
        web.answers += [(301, {"Location": "/b"}, b""), (302, {"Location": other.url}, b"")]
        with pytest.raises(OSError, match="HTTP 302"):
            fetch()
    assert ([seen.path for seen in web.seen], other.seen) == (["/a", "/b"], [])


def test_odd_numbers_and_old_encodings_are_read(fetch, web):
    page = '<meta charset="gbk">今日金价'
    web.answers += [(200, JSON, f"[{2**63}, NaN, 1e999, 7]".encode()), (200, {}, page.encode("gbk"))]
    assert (fetch(), fetch()) == ([str(2**63), None, None, 7], page)
