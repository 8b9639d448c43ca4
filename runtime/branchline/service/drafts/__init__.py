"""Flow files as the Design page works on them. The file is the truth, and a draft never loses a change to it."""

from branchline.errors import Conflict
from branchline.service.drafts.editing import Draft, SetAside
from branchline.service.drafts.library import Drafts

__all__ = ["Conflict", "Draft", "Drafts", "SetAside"]
