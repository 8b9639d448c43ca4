"""`map`: one task for each item. LangGraph applies their writes in the order in which they were sent."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from langgraph.types import Overwrite

from branchline.errors import InvalidValue
from branchline.graph.nodes.subflow import ended_badly
from branchline.graph.plan import helper
from branchline.graph.visit import Outcome, Visit
from branchline.language.nodes import MapNode
from branchline.language.templates import render

ITEM = "item"
GATHER = "gather"
MAX_ITEMS = 1000


def spread(at: Visit, node: MapNode) -> Outcome:
    items = render(node.over, at.scope)
    if not isinstance(items, list):
        raise InvalidValue(f"`over` must give a list, not {type(items).__name__}")
    if len(items) > MAX_ITEMS:
        raise InvalidValue(f"`over` gave {len(items)} items, and a map takes at most {MAX_ITEMS}")
    sends = [at.send(ITEM, item=item, position=position) for position, item in enumerate(items)]
    return Outcome(at.step("map", str(len(items))), then=list(sends) or None, raw={at.site.failures: Overwrite([])})


def run_item(at: Visit, node: MapNode, body: Callable[[Visit, Any], Outcome]) -> Outcome:
    at.scope = at.scope.plus(**{node.item: at.job["item"]})
    outcome = body(at, node.node)
    raw = outcome.raw | ({at.site.failures: [None]} if outcome.refused else {})
    # A rejected call is skipped, and the rest go on.
    return replace(outcome, goto=None, then=[helper(at.site.name, GATHER)], refused=False, raw=raw)


def gather(at: Visit, node: MapNode) -> Outcome:
    return ended_badly(at) or Outcome(at.step("routine"))
