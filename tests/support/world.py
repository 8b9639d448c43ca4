"""A folder of flows whose tools act on a small outside world: a file with one line for each thing that happened."""

import json
import textwrap

TOOLS = """
import json, os, pathlib, signal, time
from branchline import ToolError

HERE = pathlib.Path(__file__).parent

def _used_up(switch):
    try:
        (HERE / switch).unlink()
    except FileNotFoundError:
        return False
    return True

def _act(action, details):
    if _used_up("decline"):
        raise ToolError("card declined")
    with open(HERE / "happened.jsonl", "a", encoding="utf-8") as log:
        log.write(json.dumps({"action": action, **details}) + "\\n")
    if _used_up("die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if _used_up("drop") or (HERE / "always-drop").exists():
        raise ConnectionError("connection reset")
    while (HERE / "hang").exists():
        time.sleep(0.01)

def pay(**details):
    _act("pay", details)
    return "paid " + details["to"]

def refund(**details):
    _act("refund", details)
    return "refunded"

def fee(**_):
    return int((HERE / "fee").read_text())

def stumble(state=None):
    if _used_up("stumble") or (HERE / "down").exists():
        raise RuntimeError("out of order")
    while (HERE / "dawdle").exists():
        time.sleep(0.01)
"""

PAY_TOOLS = """
tools:
  fee: {python: "world.py:fee"}
  refund: {args: {receipt: string}, python: "world.py:refund"}
  pay:
    args:
      to: string
      amount: {type: number, minimum: 1, default: 10}
    inject: {payer: "{{ user }}", key: "{{ idempotency_key }}"}
    python: world.py:pay
    undo: {tool: refund, args: {receipt: "{{ result }}"}}
    approval:
      message: "Pay {{ args.to }}?"
      quote: {tool: fee}
      impact: "Fee {{ quote }}"
"""

PAY = (
    PAY_TOOLS
    + """
state: {receipt: string}
nodes:
  transfer: {type: tool, tool: pay, args: {to: "{{ input }}"}, output: receipt, next: tell}
  tell: {type: reply, text: "{{ receipt }}"}
"""
)
PAY_UNASKED = PAY[: PAY.index("    approval:")] + PAY[PAY.index("state:") :]
PAY_AGENT = PAY_TOOLS + "nodes:\n  clerk: {type: agent, tools: [pay, fee]}\n"

PUBLISH = """
state:
  text: string
  ok: boolean
  why: string
  trail: {type: list, reducer: append}
nodes:
  write: {type: set, values: {text: "about {{ input }}", trail: write}, next: vet}
  vet:
    type: approval
    message: Publish?
    edit: [text]
    output: ok
    reason: why
    next: [{if: ok, to: publish}, {to: shelve}]
  publish: {type: reply, text: "published {{ text }}"}
  shelve: {type: reply, text: "shelved: {{ why }}"}
"""

PARROT = "nodes:\n  say: {type: reply, text: 'you said {{ input }}'}\n"


class World:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.set("world.py", TOOLS)
        self.set("fee", "1")

    def flow(self, text, name="flow"):
        return self.set(f"{name}.yaml", textwrap.dedent(text))

    def set(self, name, text=""):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def clear(self, name):
        (self.folder / name).unlink(missing_ok=True)

    def happened(self, action="pay"):
        log = self.folder / "happened.jsonl"
        lines = log.read_text("utf-8").splitlines() if log.exists() else []
        return [row for row in map(json.loads, lines) if row["action"] == action]

    def paid(self):
        return [row["to"] for row in self.happened()]


def said(view):
    return [message["content"] for message in view.state["messages"]]
