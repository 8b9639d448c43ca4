"""Who a browser's cookies say it is. Pages, routes and the WebSocket all ask here."""

from collections.abc import Mapping

from branchline.errors import Forbidden
from branchline.service.plain import signed_in_as
from branchline.ui import backend
from branchline.ui.streamlit_compat import signed_claims


class SignedOut(Forbidden):
    """The browser has no valid sign-in."""


class Unverified(Forbidden):
    """The provider does not vouch for the account's e-mail address."""


class NotAMember(Forbidden):
    def __init__(self, email: str) -> None:
        super().__init__(f"{email!r} is not a member. The administrator can add them with `branchline members set`")
        self.email = email


def member_of(cookies: Mapping[str, str]) -> str:
    """The signed-in member's id: their verified e-mail address, in lower case. It can never be `local`."""
    claims = signed_claims(cookies)
    if not claims.get("is_logged_in") or claims.get("origin") != backend.served.sign_in_origin:
        raise SignedOut("sign in first")
    email = claims.get("email")
    # Some providers let anyone type any address. Cognito writes the flag as text.
    if not isinstance(email, str) or "@" not in email or claims.get("email_verified") not in (True, "true"):
        raise Unverified("the provider has not verified this account's e-mail address")
    email = signed_in_as(email)
    if not email.isprintable() or backend.shared_workspace().team.member(email) is None:
        raise NotAMember(email)
    return email
