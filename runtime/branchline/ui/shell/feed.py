"""The app's feed of changes."""

from branchline.ui.session import workspace_of
from branchline.web.feed import Feed

feed = Feed(workspace_of)
