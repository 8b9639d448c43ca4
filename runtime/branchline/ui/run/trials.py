"""Drafts that are being tried. A route cannot see a page's session, so the page hands it a token instead."""

import secrets
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

from branchline.errors import NotFound

if TYPE_CHECKING:
    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace

# A trial lasts as long as the browser session that holds it.
_trials: "WeakValueDictionary[str, Trial]" = WeakValueDictionary()


@dataclass
class Trial:
    workspace: "Workspace"
    flow: "LoadedFlow"
    user: str
    thread: str | None = None
    token: str = field(default_factory=secrets.token_urlsafe)

    def __post_init__(self) -> None:
        _trials[self.token] = self


def find_trial(token: str, user: str) -> Trial:
    trial = _trials.get(token)
    if trial is None or trial.user != user:
        raise NotFound("this trial has ended. Reload the page to try the flow again")
    return trial
