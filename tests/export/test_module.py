import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from branchline.cli import main
from support.tour import APPROVE, edit, make_flows

SHOP = """
state: {receipt: any}
tools:
  price: {python: "shop.py:price", args: {}}
  buy:
    args: {count: {type: integer, minimum: 1}}
    python: shop.py:buy
    approval: {quote: {tool: price}, impact: "{{ quote }}", expires: 1d, by: [ann]}
nodes:
  order: {type: tool, tool: buy, args: {count: 1}, output: receipt, retry: 2, on_error: sorry, timeout: 5}
  sorry: {type: reply, text: "{{ error }}"}
"""
CODE = """
import pathlib
PRICES = iter([10, 12, 10, 10])
def price():
    return next(PRICES)
def buy(count):
    with pathlib.Path(__file__).with_name("bought").open("a") as log:
        log.write(str(count))
    return 6 // (3 - count)
"""


def test_a_moved_price_asks_again_and_an_earlier_approval_is_not_replayed(exported, tmp_path):
    shop = exported(SHOP, shop=CODE).act("go")
    assert [shop.pauses[0]["impact"], shop.act(APPROVE).pauses[0]["impact"]] == ["10", "12"]
    assert shop.act({"type": "reject"}).pauses == []
    assert not (tmp_path / "flows" / "bought").exists()


@pytest.mark.parametrize("decision", [edit(count=0), edit(cuont=2), {"type": "maybe"}, {"type": "answer"}])
def test_an_invalid_decision_pauses_again_with_the_reason(exported, decision):
    [pause] = exported(SHOP, shop=CODE).act("go").act(decision).pauses
    assert pause["error"] and pause["current_args"] == {"count": 1}


def test_an_effect_that_raises_is_neither_retried_nor_passed_over(exported, tmp_path):
    shop = exported(SHOP, shop=CODE.replace("12", "10")).act("go")
    with pytest.raises(Exception, match="nobody knows whether buy happened"):
        shop.act(edit(count=3))
    assert (tmp_path / "flows" / "bought").read_text() == "3"


def test_what_is_not_carried_over_is_named_in_the_module(exported):
    shop = exported(SHOP, shop=CODE + "# from branchline import ToolError")
    for words in (
        "`timeout` of the node order",
        "`expires` of",
        "`by` of the tool buy",
        "ledger, for buy",
        "shop.py uses",
    ):
        assert words in shop.source.split('"""')[1]


def test_any_name_and_any_text_make_valid_python(exported):
    flow = exported(
        r"""
        name: 'x """
        + '"""'
        + r""" \'
        state:
          class: {type: list, reducer: append, default: [1]}
          two words: string
          fill: {reducer: add, type: integer}
        nodes:
          graph: {type: set, description: 'ends in "', values: {class: 2, fill: 1}, next: 1st}
          1st: {type: set, values: {two words: "{{ class }}!"}, next: ﬁll}
          ﬁll: {type: reply, text: "{{ fill }}.", next: import}
          import: {type: reply, text: "{{ thread }} {{ user }} {{ messages[0].role }}"}
    """
    )
    state = flow.act("a").act("b").state
    assert (state["two words"], [it.text for it in state["messages"][-2:]]) == ("[1, 2, 2]!", ["2.", "t ann.b user"])


def test_a_langchain_tool_brings_its_own_arguments(exported):
    code = 'from langchain_core.tools import tool\n@tool\ndef add(a: int, b: int = 2):\n    "Adds."\n    return a + b'
    flow = """
        state: {n: any}
        tools: {add: {python: "lc.py:add"}}
        nodes: {a: {type: tool, tool: add, args: {a: 1}, output: n}}
    """
    assert exported(flow, lc=code).act("go").state["n"] == 3


def test_an_http_tool_encodes_its_values_and_reads_its_secrets_when_it_runs(exported, monkeypatch):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps([self.path, self.headers["X-Key"], body]).encode())

    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("SHOP_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("SHOP_KEY", "k-123")
        flow = exported("""
            state: {seen: any}
            tools:
              post:
                http:
                  method: POST
                  url: "{{ secrets.SHOP_URL }}/a/{{ input }}"
                  query: {q: "{{ input }}", none: null}
                  headers: {X-Key: "{{ secrets.SHOP_KEY }}"}
                  json: {n: "{{ 1 + 1 }}"}
                  secrets: [SHOP_URL, SHOP_KEY]
            nodes: {a: {type: tool, tool: post, output: seen}}
        """)
        assert flow.act("x/y&").state["seen"] == ["/a/x%2Fy%26?q=x%2Fy%26", "k-123", {"n": 2}]
    assert "k-123" not in flow.source


def test_the_written_module_moves_with_its_flows_and_runs_without_branchline(tmp_path, capsys):
    folder, file = make_flows(tmp_path / "old"), tmp_path / "old" / "trip_graph.py"
    command = ["export", "trip", "--flows", str(folder), "-o", str(file)]
    assert (main(command), main(command)) == (0, 2)
    assert "not carried over: `demo`" in capsys.readouterr().err
    shutil.move(tmp_path / "old", tmp_path / "new")
    script = (
        "import sys; sys.modules['branchline'] = None; import trip_graph as it;"
        "print(it.PRICE.look_up({}, {'city': 'Rome'}), 'sum_up' in it.graph.get_graph().draw_mermaid())"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path / "new", capture_output=True, text=True)
    assert done.stdout == "4 True\n", done.stderr


def test_the_condition_of_an_approval_may_stand_in_braces(exported):
    flow = """
tools:
  pay: {args: {amount: integer}, result: paid, approval: {if: "{{ args.amount > 5 }}"}}
nodes:
  a: {type: tool, tool: pay, args: {amount: "{{ input | int }}"}}
"""
    assert [len(exported(flow).act(amount).pauses) for amount in ("1", "9")] == [0, 1]


def test_a_form_keeps_both_its_own_pattern_and_that_of_its_field(exported):
    flow = r"""
state: {code: {type: string, pattern: '^([A-Za-z])+$'}}
nodes:
  a: {type: ask, fields: {code: {pattern: '(?i)^a(.)\1'}}}
"""
    form = exported(flow).act("go")
    for wrong in ("abc", "abb1"):
        assert form.act({"type": "answer", "args": {"code": wrong}}).pauses
    assert (form.act({"type": "answer", "args": {"code": "AbB"}}).pauses, form.state["code"]) == ([], "AbB")


def test_true_is_not_the_choice_1(exported):
    form = exported("state: {size: {enum: [1, large]}}\nnodes:\n  a: {type: ask, fields: [size]}\n").act("go")
    assert form.act({"type": "answer", "args": {"size": True}}).pauses
    assert (form.act({"type": "answer", "args": {"size": 1}}).pauses, form.state["size"]) == ([], 1)
