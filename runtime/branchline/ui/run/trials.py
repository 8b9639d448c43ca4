"""A draft is tried in its user's own workspace, so no token names one. Only ui/shell/feed.py still asks."""

from typing import TYPE_CHECKING, Protocol

from branchline.errors import NotFound

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


class Trial(Protocol):
    workspace: "Workspace"


def find_trial(token: str, user: str) -> Trial:
    raise NotFound(f"{user!r} has no trial {token!r}. Subscribe without one")
