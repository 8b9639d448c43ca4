"""Names and ids in a form that every server takes. People only ever see their own."""

import hashlib
import re
import secrets
import unicodedata

_FITTING_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")
# Nine letters and digits is the only shape of a call's id that every server takes.
_ID_LENGTH = 9


def wire_name(name: str) -> str:
    """It depends on nothing but the name, so earlier calls keep theirs whichever tools are offered now."""
    if _FITTING_NAME.fullmatch(name):
        return name
    latin = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    stem = re.sub(r"[^A-Za-z0-9]+", "_", latin).strip("_")[:50]
    return f"{stem if stem[:1].isalpha() else 'name' + stem}_{digest(name)[:6]}"


def new_call_id() -> str:
    return secrets.token_hex(_ID_LENGTH)[:_ID_LENGTH]


def portable_id(call_id: str) -> str:
    """For a call that another connection made."""
    fits = len(call_id) == _ID_LENGTH and call_id.isascii() and call_id.isalnum()
    return call_id if fits else digest(call_id)[:_ID_LENGTH]


def is_numbered(call_id: str) -> bool:
    """Such as `call_0` or `functions.pay:0`, which two agents in parallel would both get."""
    return bool(re.search(r"(^|[^A-Za-z0-9])[0-9]{1,4}$", call_id))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
