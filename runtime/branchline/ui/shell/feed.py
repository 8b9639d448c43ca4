"""The app's feed of changes."""

from typing import TYPE_CHECKING

from branchline.ui.session import workspace_of
from branchline.web.feed import Feed

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


def _trial_of(workspace: "Workspace", trial: str) -> "Workspace":
    from branchline.ui.run.trials import find_trial

    return find_trial(trial, workspace.user).workspace


feed = Feed(workspace_of, _trial_of)
