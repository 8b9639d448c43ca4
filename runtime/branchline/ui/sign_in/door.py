"""The plain page that a visitor gets in place of the app until they are a signed-in member."""

from html import escape

from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse

from branchline.errors import BranchlineError
from branchline.ui.sign_in.identity import NotAMember, SignedOut, Unverified
from branchline.ui.words import LANGUAGES, catalog, phrase

SIGN_IN = "/sign-in"
SIGN_OUT = "/auth/logout"
_REASONS: dict[type[BranchlineError], str] = {
    SignedOut: phrase("Sign in to run flows and decide approvals."),
    Unverified: phrase("Your provider has not verified this account's e-mail address."),
    NotAMember: phrase("{email} is not a member yet. Ask the administrator to add you."),
}
_STYLE = """
:root { color-scheme: light dark; background: light-dark(#fff, #12141c); color: light-dark(#1c1f2b, #e8e9f0) }
body { display: grid; place-content: center; min-height: 90vh; font-family: system-ui, sans-serif; text-align: center }
p { max-width: 26rem; margin: 0 0 1.75rem; line-height: 1.5; overflow-wrap: anywhere }
a { padding: .6rem 1.5rem; border-radius: .5rem; background: #5150d0; color: #fff; text-decoration: none }
"""


def door(visitor: HTTPConnection, error: BranchlineError, status: int) -> HTMLResponse:
    wanted = visitor.cookies.get("branchline_language") or visitor.headers.get("accept-language", "")[:2].lower()
    language = wanted if wanted in LANGUAGES else "en"

    def say(english: str) -> str:
        return catalog(language).get(english, english)

    reason = _REASONS.get(type(error), phrase("The app cannot reach its database. Try again in a moment."))
    message = say(reason).format(email=getattr(error, "email", ""))
    link, label = (SIGN_IN, phrase("Sign in")) if isinstance(error, SignedOut) else (SIGN_OUT, phrase("Sign out"))
    return HTMLResponse(
        f'<!doctype html><html lang="{language}"><meta name="viewport" content="width=device-width">'
        f'<title>Branchline</title><link rel="icon" href="/icon.svg"><style>{_STYLE}</style>'
        '<main><img src="/icon.svg" alt="" width="56"><h1>Branchline</h1>'
        f'<p>{escape(message)}</p><a href="{link}">{say(label)}</a></main></html>',
        status,
    )
