"""The changes that a reviewer must not miss: after them a person is asked less, sees less or can refuse less."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from math import inf

from branchline.errors import InvalidValue
from branchline.language.approvals import unapproved_effects, unapproved_paths
from branchline.language.flow import Flow
from branchline.language.nodes import ApprovalNode, BaseNode, FlowNode
from branchline.language.outline import START_ID, edges_of, reachable, tools_of
from branchline.language.tools import Reviewed, Tool, ToolApproval
from branchline.language.values import parse_duration


@dataclass(frozen=True)
class Weakening:
    message: str
    # The nodes that it concerns.
    nodes: list[str]


def weakenings(old: Flow, new: Flow, nodes: Mapping[str, str], tools: Mapping[str, str]) -> Iterator[Weakening]:
    """`nodes` and `tools` give the new name of whatever was renamed."""
    lost_approval = set()
    for was, before in old.tools.items():
        if after := new.tools.get(name := tools.get(was, was)):
            yield from (_of_tool(new, name, words) for words in _tool(before, after))
            if before.gate and not after.gate:
                lost_approval.add(name)
    known_reads = {tools.get(was, was) for was, before in old.tools.items() if before.is_gated_read}
    for name, tool in new.tools.items():
        if tool.is_gated_read and name not in known_reads:
            yield _of_tool(new, name, "`effect: false` keeps it out of the ledger, so each approval runs it again")
    for was, node in old.nodes.items():
        name = nodes.get(was, was)
        for words in _node(node.worker, new.nodes[name].worker if name in new.nodes else None):
            yield Weakening(f"node {name!r}: {words}", [name])
        for key in ("interrupt_before", "interrupt_after"):
            if was in getattr(old, key) and name not in getattr(new, key):
                yield Weakening(f"node {name!r}: the breakpoint {key.removeprefix('interrupt_')} it is removed", [name])
    yield from _paths(old, new, nodes, tools, lost_approval)


def _of_tool(flow: Flow, name: str, words: str) -> Weakening:
    callers = [caller for caller, node in flow.nodes.items() if name in tools_of(flow, node)]
    return Weakening(f"tool {name!r}: {words}", callers)


def _paths(
    old: Flow, new: Flow, nodes: Mapping[str, str], tools: Mapping[str, str], reported: set[str]
) -> Iterator[Weakening]:
    before, after = unapproved_paths(old), unapproved_paths(new)
    known = {(nodes.get(node, node), tools.get(tool, tool)) for node, tool in unapproved_effects(old, before)}
    for node, tool in unapproved_effects(new, after):
        if (node, tool) not in known and tool not in reported:
            yield Weakening(f"node {node!r}: can now run the effect {tool!r} with no approval", [node])
    guarded = {nodes.get(name, name) for name in _reached(old) if name not in before}
    for node, way in after.items():
        # Naming the first node of a bypass is enough.
        if node in guarded and way[-2] not in guarded:
            yield Weakening(f"node {node!r}: can now be reached with no approval ({' -> '.join(way)})", [node])


def _reached(flow: Flow) -> set[str]:
    return reachable(edges_of(flow), [START_ID])


def _tool(before: Tool, after: Tool) -> Iterator[str]:
    if before.gate and after.gate:
        yield from _gate(before.gate, after.gate)
    elif before.gate:
        yield "approval removed"
    if before.is_effect and not (after.is_effect or after.is_gated_read):
        yield "no longer an effect, so a fork or a retry runs it again"
    if after.idempotent and not before.idempotent and after.is_effect:
        yield "now idempotent, so an unknown outcome is retried without asking"
    if before.undo and not after.undo:
        yield "undo removed"
    for argument in before.inject:
        if argument in after.args:
            yield f"{argument!r} is no longer injected, so a model or a reviewer can set it"


def _gate(before: ToolApproval, after: ToolApproval) -> Iterator[str]:
    if after.when is not None and after.when != before.when:
        yield f"approval is now asked only if {after.when} (before: {before.when or 'always'})"
    if before.quote and not after.quote:
        yield "approval no longer checks a quote"
    elif before.quote and before.quote != after.quote:
        yield "approval checks a different quote"
    if before.impact and not after.impact:
        yield "approval no longer shows its impact"
    was, now = before.decisions, after.decisions
    if "reject" in was and "reject" not in now:
        yield "approval can no longer be rejected"
    for decision in ("approve", "edit"):
        if decision in now and decision not in was:
            yield f"approval now allows `{decision}`"
    yield from _terms(before, after)


def _node(before: BaseNode, after: BaseNode | None) -> Iterator[str]:
    if isinstance(before, FlowNode) and not (isinstance(after, FlowNode) and after.flow == before.flow):
        yield f"no longer runs {before.flow}, nor any approval in it"
    if not isinstance(before, ApprovalNode):
        return
    if not isinstance(after, ApprovalNode):
        yield "approval removed"
        return
    if hidden := [name for name in (*before.show, *before.edit) if name not in (*after.show, *after.edit)]:
        yield f"approval no longer shows {', '.join(hidden)}"
    if opened := [name for name in after.edit if name not in before.edit]:
        yield f"approval now lets the reviewer change {', '.join(opened)}"
    yield from _terms(before, after)


def _terms(before: Reviewed, after: Reviewed) -> Iterator[str]:
    """Who may decide, and for how long."""
    if before.not_requester and not after.not_requester:
        yield "approval no longer bars the requester from deciding"
    if before.by and after.approvers is None:
        yield f"approval is no longer kept for {', '.join(before.by)}"
    elif before.approvers and (more := [who for who in after.approvers or () if who not in before.approvers]):
        yield f"approval can now also be given by {', '.join(more)}"
    if _seconds(after.expires) > _seconds(before.expires):
        yield f"approval stays open longer: {after.expires or 'for ever'} (before: {before.expires})"


def _seconds(expires: str | None) -> float:
    with suppress(InvalidValue):
        return parse_duration(expires or "")
    return inf
