"""An approval with `by` covers the state that its reviewer saw. These rules keep anyone else from stretching it.

A tool's approval needs none of them: it is asked for each call, on whatever branch.
"""

from collections.abc import Mapping
from typing import Any

from branchline.errors import Forbidden
from branchline.graph.plan import Plan, Site
from branchline.graph.state import MESSAGES
from branchline.language.nodes import ApprovalNode
from branchline.service.access import Access


def _reserved(access: Access, plan: Plan, owner: str) -> list[tuple[Site, ApprovalNode]]:
    """The approval nodes that this user may not decide."""
    approvals = [(site, site.worker) for site in plan.sites.values() if isinstance(site.worker, ApprovalNode)]
    return [
        (site, node)
        for site, node in approvals
        if node.approvers and not access.is_approver(node.approvers, owner if node.not_requester else None)
    ]


def require_forkable(
    access: Access, plan: Plan, owner: str, going: list[str], *, at_start: bool, changes: bool
) -> None:
    """Further on, a fork could change what was approved, or the values that decided whether to ask at all."""
    reserved = [site.name for site, _ in _reserved(access, plan, owner)]
    if reserved and not at_start and (changes or not set(plan.running(going)) <= set(reserved)):
        raise Forbidden(
            f"{access.user!r} may not decide the approval {reserved[0]!r}, so a fork must not get round it. "
            "Fork at the message that began the run, or at that approval with no changes"
        )


def void_verdicts(access: Access, plan: Plan, owner: str, values: dict[str, Any], given: Mapping[str, Any]) -> None:
    """A yes from an earlier turn does not cover values that have been set since."""
    if given.keys() - {MESSAGES}:
        for site, node in _reserved(access, plan, owner):
            if node.output:
                values[site.part.prefix + node.output] = False
