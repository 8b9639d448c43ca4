"""Who may design. The page and every route ask here, and nowhere else."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from branchline.service.plain import Drafts
    from branchline.service.workspace import Workspace


def require_designer(workspace: "Workspace") -> None:
    """A flow can call any Python function in its folder, so changing one amounts to running code on this machine."""
    workspace.require_role("design")


def drafts_of(workspace: "Workspace") -> "Drafts":
    require_designer(workspace)
    return workspace.drafts
