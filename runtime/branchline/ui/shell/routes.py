"""What any component may ask for, whichever page it is on."""

from typing import TYPE_CHECKING

from branchline.errors import NotFound
from branchline.ui import words
from branchline.ui.shell.props import FrameProps
from branchline.web.payloads import Payload
from branchline.web.routes import get
from branchline.web.topics import News, Subscription

if TYPE_CHECKING:
    from branchline.service.workspace import Workspace


class WordsRequest(Payload):
    language: str


def _words(_: "Workspace", request: WordsRequest) -> dict[str, str]:
    if request.language not in words.LANGUAGES:
        raise NotFound(f"no language {request.language!r}")
    return words.catalog(request.language)


def _user(workspace: "Workspace", _: Payload) -> str:
    return workspace.user


ROUTES = [get("/shell/user", _user), get("/shell/words", _words)]
PAYLOADS = [FrameProps, Subscription, News]
