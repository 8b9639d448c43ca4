"""Members, their roles, and the tokens that programs sign in with."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass

from branchline.errors import Forbidden, NotFound, Refused, suggestion
from branchline.records import ADMINISTRATOR, Member, Token
from branchline.service.names import checked_id
from branchline.storage.database import Database, dump

ROLES = {"design": "design flows", "run": "run flows", "approve": "decide approvals"}
DEFAULT_ROLES = ("approve", "run")
TOKEN_PREFIX = "bl_"


def roles_of(db: Database, user: str) -> frozenset[str]:
    if user == ADMINISTRATOR:
        return frozenset(ROLES)
    row = db.row("SELECT roles FROM members WHERE name = ?", user)
    return frozenset(json.loads(row["roles"]) if row else DEFAULT_ROLES)


@dataclass(frozen=True)
class Team:
    """`workspace.team`. Only the administrator may use it."""

    db: Database
    user: str

    def __post_init__(self) -> None:
        if self.user != ADMINISTRATOR:
            raise Forbidden(f"only the administrator {ADMINISTRATOR!r} may manage members and tokens")

    def members(self) -> list[Member]:
        return [
            Member(row["name"], json.loads(row["roles"])) for row in self.db.rows("SELECT * FROM members ORDER BY name")
        ]

    def member(self, name: str) -> Member | None:
        row = self.db.row("SELECT roles FROM members WHERE name = ?", checked_id("user id", name))
        return Member(name, json.loads(row["roles"])) if row else None

    def set_member(self, name: str, roles: Iterable[str] = DEFAULT_ROLES) -> Member:
        """Add a member, or replace their roles. Besides the built-in ones, any name serves `approval.by`."""
        if checked_id("user id", name) == ADMINISTRATOR:
            raise Refused(f"{ADMINISTRATOR!r} is the administrator, whose roles are fixed")
        member = Member(name, sorted(set(roles)))
        for role in member.roles:
            if not re.fullmatch(r"[\w-]{1,64}", role):
                raise Refused(f"the role {role!r} must be one word, such as {', '.join(ROLES)} or finance")
        self.db.execute(
            "INSERT INTO members (name, roles) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET roles = excluded.roles",
            name,
            dump(member.roles),
        )
        return member

    def remove_member(self, name: str) -> None:
        """Their tokens stop working too. Their threads and memories stay."""
        with self.db.transaction(durable=True):
            if not self.db.execute("DELETE FROM members WHERE name = ?", checked_id("user id", name)):
                raise NotFound(f"unknown member {name!r}{suggestion(name, [each.name for each in self.members()])}")
            self.db.execute(
                "UPDATE tokens SET revoked_at = ? WHERE member = ? AND revoked_at IS NULL", time.time(), name
            )

    def tokens(self) -> list[Token]:
        rows = self.db.rows("SELECT id, member, label, created_at, revoked_at FROM tokens ORDER BY created_at")
        return [Token(**row) for row in rows]

    def create_token(self, member: str, label: str = "") -> Token:
        """The only time that the token's `secret` is known."""
        if member != ADMINISTRATOR and self.member(member) is None:
            known = [each.name for each in self.members()]
            raise NotFound(f"add the member first: unknown member {member!r}{suggestion(member, known)}")
        row = {"id": secrets.token_hex(4), "member": member, "label": label and checked_id("label", label)}
        secret, now = TOKEN_PREFIX + secrets.token_urlsafe(32), time.time()
        self.db.insert("tokens", **row, created_at=now, hash=_hash(secret))
        return Token(**row, created_at=now, revoked_at=None, secret=secret)

    def revoke_token(self, token: str) -> None:
        live = [each.id for each in self.tokens() if each.revoked_at is None]
        if token not in live:
            raise NotFound(f"no token in use has the id {token[:8]!r}{suggestion(token, live)}")
        with self.db.transaction(durable=True):
            self.db.update("tokens", {"id": token}, revoked_at=time.time())

    def owner_of(self, secret: str) -> str | None:
        row = self.db.row("SELECT member FROM tokens WHERE hash = ? AND revoked_at IS NULL", _hash(secret))
        return row["member"] if row else None


def _hash(secret: str) -> str:
    # 256 random bits cannot be guessed, so a fast hash is enough.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
