"""Tells a team's webhook that something waits. Each pause is announced at least once, by one of the instances."""

import hashlib
import hmac
import html
import json
import logging
import os
from urllib.parse import quote

from branchline.records import Pause, to_json
from branchline.service.backend import Backend
from branchline.storage import notices

MAX_ATTEMPTS = 10
_TIMEOUT_SECONDS = 10
_BATCH = 20
_log = logging.getLogger(__name__)


def announce_due(backend: Backend, app_url: str) -> None:
    if not (url := os.environ.get("BRANCHLINE_WEBHOOK_URL")):
        return

    for pause in backend.pauses.unannounced(_BATCH):
        if attempt := notices.claim(backend.db, pause):
            if cause := _post(url, _body(pause, app_url)):
                _log.warning("BRANCHLINE_WEBHOOK_URL failed (%s), attempt %d of %d", cause, attempt, MAX_ATTEMPTS)
                if attempt < MAX_ATTEMPTS:
                    return
            notices.close(backend.db, pause)


def _post(url: str, body: bytes) -> str | None:
    """Why it was not delivered, if it was not."""
    import httpx2

    from branchline.network import Transport, Unreachable

    try:
        with httpx2.Client(transport=Transport(), timeout=_TIMEOUT_SECONDS) as client:
            answer = client.post(url, content=body, headers=_headers(body))
    except Unreachable as error:
        return str(error)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        # Not the error's own text: it may quote the URL, which for chat services is the secret.
        return type(error).__name__
    return None if answer.is_success else str(answer.status_code)


def _body(pause: Pause, app_url: str) -> bytes:
    link = f"{app_url.rstrip('/')}/run?thread={quote(pause.thread, safe='')}"
    # Chat services show `text`, and would read <...> in it as a link or a mention.
    text = html.escape(f"{pause.flow} is waiting: {pause.message}", quote=False)
    return json.dumps({"event": "pause", "text": f"{text} {link}", "link": link, "pause": to_json(pause)}).encode()


def _headers(body: bytes) -> dict[str, str]:
    headers = {"Content-Type": "application/json"}
    if secret := os.environ.get("BRANCHLINE_WEBHOOK_SECRET"):
        headers["X-Branchline-Signature"] = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    return headers
