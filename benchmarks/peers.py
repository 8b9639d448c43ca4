"""Each benchmark's flow, and the same graph written in plain LangGraph. The dev server loads this file too."""

from typing import Any, TypedDict

from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import interrupt

# With the user's message, a turn holds 500 characters.
HALF_A_TURN = "x" * 250


class Count(TypedDict):
    n: int


def _add_one(state: Count) -> Count:
    return {"n": state["n"] + 1}


def chain_flow(length: int) -> str:
    targets = [*(f"n{number}" for number in range(1, length)), "end"]
    nodes = [f'  n{n}: {{type: set, values: {{n: "{{{{ n + 1 }}}}"}}, next: {to}}}' for n, to in enumerate(targets)]
    return "\n".join([f"max_steps: {length}", "state: {n: integer}", "nodes:", *nodes])


def chain(length: int) -> Any:
    return StateGraph(Count).add_sequence([(f"n{number}", _add_one) for number in range(length)]).add_edge(START, "n0")


def loop_flow(steps: int, field: str = "", write: str = "") -> str:
    """`field` declares a second field, and `write` sets it at each step."""
    values = f'{{n: "{{{{ n + 1 }}}}", {write}}}'
    node = f"{{type: set, values: {values}, next: [{{if: n < {steps}, to: count}}, {{to: end}}]}}"
    return f"max_steps: {steps}\nstate: {{n: integer, {field}}}\nnodes:\n  count: {node}"


def loop(steps: int) -> Any:
    builder = StateGraph(Count).add_node("count", _add_one).add_edge(START, "count")
    return builder.add_conditional_edges("count", lambda state: "count" if state["n"] < steps else END)


CHAT_FLOW = f"nodes:\n  answer: {{type: reply, text: {HALF_A_TURN}}}"


def chat() -> Any:
    builder = StateGraph(MessagesState).add_node("answer", lambda _: {"messages": [("assistant", HALF_A_TURN)]})
    return builder.add_edge(START, "answer")


REVIEW_FLOW = """
state: {approved: boolean}
nodes:
  review: {type: approval, message: Send it?, output: approved, next: tell}
  tell: {type: reply, text: "{{ 'sent' if approved else 'dropped' }}"}
"""


class Review(MessagesState):
    approved: bool


def review() -> Any:
    steps = [
        ("review", lambda _: {"approved": interrupt("Send it?")["type"] == "approve"}),
        ("tell", lambda state: {"messages": [("assistant", "sent" if state["approved"] else "dropped")]}),
    ]
    return StateGraph(Review).add_sequence(steps).add_edge(START, "review")


review_graph = review().compile()
