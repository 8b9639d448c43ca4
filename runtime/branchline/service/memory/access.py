"""Who may use which namespace: `users/<id>` is that user's, and all outside `users` is shared."""

from collections.abc import Sequence
from dataclasses import dataclass

from branchline.errors import Forbidden, InvalidValue
from branchline.records import ADMINISTRATOR
from branchline.service.memory.names import labels_of, spell
from branchline.storage.memory.paths import SHARED, USERS, to_path


@dataclass(frozen=True)
class NamespaceAccess:
    user: str

    @property
    def everything(self) -> bool:
        return self.user == ADMINISTRATOR

    @property
    def home(self) -> str:
        return to_path([USERS, self.user])

    def path(self, namespace: str | Sequence[str]) -> str:
        """The path of one namespace that holds memories."""
        labels = labels_of(namespace)
        if not labels:
            raise InvalidValue(f"a memory needs a namespace, such as {spell([USERS, self.user, 'memories'])}")
        if labels[0] == USERS and labels[1:2] != [self.user] and not self.everything:
            raise Forbidden(
                f"{self.user!r} may not use the memories under {spell(labels[:2])}; "
                f"their own are under {spell([USERS, self.user])}"
            )
        return to_path(labels)

    def scope(self, namespace: str | Sequence[str]) -> list[str]:
        """The subtrees that this user sees in or under a namespace."""
        labels = labels_of(namespace)
        if self.everything:
            return [to_path(labels)]
        if not labels:
            return [self.home, SHARED]
        return [self.home if labels == [USERS] else self.path(labels)]
