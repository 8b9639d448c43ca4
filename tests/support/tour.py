"""Flows and conversations that visit every node type, for tests that must repeat what the engine does."""

import shutil

from branchline.service.programs.folders import examples_folder

FILES = {
    "trip.yaml": """
state:
  cities: {type: list, default: [Rome, Oslo, Lima]}
  notes: {type: list, reducer: append}
  spent: {type: number, reducer: add}
  facts: {type: object, reducer: merge}
  budget: {type: integer, minimum: 1, default: 5}
  verdict: string
  known: list
  receipt: any
tools:
  price:
    args: {city: string}
    python: trip.py:price
  pay:
    args: {amount: number}
    inject: {who: "{{ user }}"}
    result: {paid: "{{ args.amount }}", by: "{{ args.who }}"}
    approval: {if: args.amount > 5, message: "Pay {{ args.amount }}?"}
start:
  - {if: "'skip' in input", to: pay}
  - {to: [describe, 查价, form]}
interrupt_before: [sum_up]
interrupt_after: [count]
nodes:
  describe:
    type: map
    over: "{{ cities }}"
    as: city
    node: {type: llm, prompt: "Describe {{ city }}", output: notes}
    next: sum_up
  查价:
    type: map
    over: "{{ cities }}"
    node: {type: tool, tool: price, args: {city: "{{ item }}"}, output: spent}
    next: count
  count: {type: python, call: "trip.py:count", next: sum_up}
  form: {type: ask, message: "Budget for {{ cities | length }}?", fields: [budget], next: sum_up}
  sum_up:
    type: reply
    join: true
    text: "{{ notes | join('; ') }} cost {{ spent }} of {{ budget }}: {{ facts }}{{ null }} {{ spent > budget }}"
    next: check
  check:
    type: flow
    flow: check.yaml
    input: {total: "{{ spent }}"}
    output: {verdict: answer}
    on_error: sorry
    next:
      - {if: verdict == 'fine', to: pay}
      - {to: keep}
  pay:
    type: tool
    tool: pay
    args: {amount: "{{ spent }}"}
    output: receipt
    on_reject: keep
    next: lookup
  lookup: {type: tool, tool: price, args: {city: Atlantis}, retry: 1, on_error: sorry}
  sorry: {type: reply, text: "Sorry: {{ error }}", next: keep}
  keep: {type: remember, key: "last.{{ spent }}", value: {spent: "{{ spent }}"}, next: load-all}
  load-all: {type: recall, output: known}
demo:
  - {match: "Describe (\\\\w+)", text: "{{ match[1] }} is nice"}
""",
    "check.yaml": """
state:
  total: number
  ok: boolean
  answer: string
  why: string
nodes:
  review: {type: approval, message: "Spend {{ total }}?", edit: [total], output: ok, reason: why, next: judge}
  judge:
    type: set
    values: {answer: "{{ 'fine' if ok and 12 / total else why }}"}
    next: tell
  tell: {type: reply, text: "{% for n in range(2) %}{{ loop.index }}:{{ answer }} {% endfor %}{{ total }}"}
""",
    "office.yaml": """
state:
  signed: {type: list, reducer: append}
nodes:
  first: {type: flow, flow: clerk.yaml, next: sign}
  sign:
    type: map
    over: [lease, loan]
    node: {type: approval, message: "Sign the {{ item }}?", output: signed}
    next: again
  again: {type: flow, flow: clerk.yaml}
""",
    "clerk.yaml": """
tools:
  mail: {args: {to: string}, result: "mailed {{ args.to }}", approval: {message: "Mail {{ args.to }}?"}}
  note: {result: noted}
nodes:
  clerk: {type: agent, tools: [mail, note], history: 3}
demo:
  - after: mail
    text: All sent
  - calls: [{tool: note}, {tool: mail, args: {to: Ann}}, {tool: mail, args: {to: Bob}}]
""",
    "trip.py": """
def price(city):
    if city == "Atlantis":
        raise LookupError("no such city")
    return len(city)


def count(state):
    return {"facts": {"notes": len(state["notes"]), "said": state["messages"][0].content}}
""",
}

APPROVE, REJECT = {"type": "approve"}, {"type": "reject", "message": "too expensive, find one under 1000"}
_TO_REVIEW = ["Plan it", {"type": "answer", "args": {"budget": 20}}, APPROVE, APPROVE]


def edit(**args):
    return {"type": "edit", "args": args}


# A text is a message, and a mapping decides the first open pause.
CONVERSATIONS = {
    "echo": ("echo", ["My name is Ada", "What is my name?", "我叫什么名字？"]),
    "weather": ("weather", ["Weather in Paris?", "And Atlantis?", "Who am I?", "forecast for London", "讲个笑话"]),
    "plan": ("plan_review", ["I prefer short plans", "Plan a picnic", REJECT, edit(draft_plan="a\n\n{{ b }}: c")]),
    "hotel": ("hotel", ["Book the Ritz. I like quiet.", edit(nights=3), "订酒店", REJECT, "Book a hotel"]),
    "hotel by phone": ("hotel", ["Book a hotel", {"type": "respond", "message": "Done by phone"}]),
    "flight": ("flight", ["Book a flight to Tokyo", REJECT, APPROVE, APPROVE, "Cancel my flight", APPROVE]),
    "travel": ("travel", ["I need a flight and a hotel in Beijing", APPROVE, REJECT]),
    "clerk": ("clerk", ["Write to both", REJECT, edit(to="Cy")]),
    "office": ("office", ["Open up", APPROVE, edit(to="Cy"), APPROVE, REJECT, REJECT, APPROVE]),
    "trip paid": ("trip", [*_TO_REVIEW, APPROVE, edit(amount=9), "skip", REJECT]),
    "trip refused": ("trip", [*_TO_REVIEW, REJECT]),
    "trip fails inside": ("trip", [*_TO_REVIEW, edit(total=0)]),
    "trip needs no approval": ("trip", ["skip"]),
}


def make_flows(parent):
    """The examples without their tests, and the flows above."""
    ignored = shutil.ignore_patterns("__pycache__", "*.test.yaml")
    folder = shutil.copytree(examples_folder(), parent / "flows", ignore=ignored)
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def converse(workspace, flow, actions, thread="t"):
    """The view after each action."""
    views = []
    for action in actions:
        if isinstance(action, str):
            views.append(workspace.run(flow, action, thread=thread))
        else:
            views.append(workspace.resume(thread, action, pause=views[-1].pending[0].id))
    return views
