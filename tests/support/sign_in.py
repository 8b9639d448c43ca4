"""The app with sign-in, beside an OpenID Connect provider on loopback."""

from contextlib import contextmanager

from support.oidc_provider import oidc_provider
from support.running_app import RunningApp

MEMBERS = {"ann": ["run", "approve"], "bob": ["run", "approve"], "dee": ["design"], "kim": ["approve", "finance"]}
ACCOUNTS = {name: {"email": f"{name}@flows.example", "email_verified": True} for name in (*MEMBERS, "stranger")} | {
    "shouting": {"email": "ANN@Flows.Example", "email_verified": True},
    "unverified": {"email": "ann@flows.example", "email_verified": False},
    "silent": {"email": "ann@flows.example"},
    "lookalike": {"email": "\N{KELVIN SIGN}im@flows.example", "email_verified": True},
    "local": {"email": "local", "email_verified": True},
}
PAYMENT = 'nodes:\n  review: {type: approval, message: Pay it?, by: ["role:finance"]}\n'


def email(name):
    return ACCOUNTS[name]["email"]


@contextmanager
def team_app(folder, origin=None):
    with oidc_provider(ACCOUNTS) as issuer, RunningApp(folder) as app:
        app.provider_url = issuer
        (folder / ".streamlit").mkdir()
        (folder / ".streamlit/secrets.toml").write_text(
            f"""[auth]
            redirect_uri = "{origin or app.url}/oauth2callback"
            cookie_secret = "{"not random, but long enough " * 2}"
            client_id = "branchline"
            client_secret = "secret"
            server_metadata_url = "{app.provider_url}/.well-known/openid-configuration"
            """
        )
        app.write_flow("payment", PAYMENT)
        with app.workspace() as workspace:
            for name, roles in MEMBERS.items():
                workspace.team.set_member(email(name), roles)
        yield app.start("--require-sign-in")
