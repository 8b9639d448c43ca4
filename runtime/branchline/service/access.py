"""Who may touch which thread. Every call of the service comes through here."""

import unicodedata
from dataclasses import dataclass

from branchline.errors import Forbidden, NotFound, Refused, suggestion
from branchline.records import ADMINISTRATOR
from branchline.service.backend import Backend
from branchline.storage.database import Row

MAX_ID_LENGTH = 255


def checked_id(what: str, text: str) -> str:
    if not isinstance(text, str) or not 0 < len(text) <= MAX_ID_LENGTH:
        raise Refused(f"a {what} is a text of 1 to {MAX_ID_LENGTH} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Refused(f"the {what} {text!a} holds a control character. Leave it out")
    return text


@dataclass(frozen=True)
class Access:
    backend: Backend
    user: str

    @property
    def only_owner(self) -> str | None:
        """The owner to filter lists by. The administrator sees everything."""
        return None if self.user == ADMINISTRATOR else self.user

    def existing(self, thread: str) -> Row | None:
        """The thread's row, deleted or not, or None if the id is free."""
        row = self.backend.threads.find(checked_id("thread id", thread))
        if row and self.only_owner not in (None, row["owner"]):
            raise Forbidden(f"thread {thread!r} belongs to another user")
        return row

    def thread(self, thread: str, *, or_deleted: bool = False) -> Row:
        row = self.existing(thread)
        if row is None or (row["deleted"] and not or_deleted):
            known = [each["id"] for each in self.backend.threads.recent(self.only_owner, None, 200)]
            raise NotFound(f"unknown thread {thread!r}{suggestion(thread, known)}")
        return row

    def point(self, thread: str, checkpoint: str) -> Row:
        self.thread(thread)
        if row := self.backend.points.find(thread, checked_id("checkpoint id", checkpoint)):
            return row
        raise NotFound(f"thread {thread!r} has no checkpoint {checkpoint!r}. Its history lists those that it has")
