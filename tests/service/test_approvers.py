"""Roles, `approval.by`, and the webhook."""

import hashlib
import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from branchline.errors import Conflict, Forbidden
from support.world import PARROT, PAY, PUBLISH, said

PAY_BY = PAY.replace("    approval:", "    approval:\n      by: [boss, 'role:finance']\n      not_requester: true")
PUBLISH_BY = PUBLISH.replace("    message:", "    by: [boss]\n    message:")


@pytest.fixture
def people(ws):
    for name in ("ann", "fay"):
        ws.team.set_member(name, ["run", "approve", "finance"])
    return ws.as_user


def test_only_those_named_see_and_decide_and_never_the_requester(ws, world, people):
    flow = world.flow(PAY_BY)
    [pause] = people("ann").run(flow, "shop", thread="t").pending
    assert [len(people(name).inbox()) for name in ("ann", "fay", "boss", "eve", "role:finance")] == [1, 1, 1, 0, 0]
    for name in ("ann", "eve", "local", "role:finance"):
        assert not people(name).may_decide(pause)
        with pytest.raises(Forbidden):
            people(name).resume("t", "approve")
    for attempt in (lambda fay: fay.fork("t", pause.checkpoint), lambda fay: fay.delete("t")):
        with pytest.raises(Forbidden):
            attempt(people("fay"))
    assert said(people("fay").resume("t", "approve"))[-1] == "paid shop"
    with pytest.raises(Conflict, match="already answered by fay"):
        people("boss").resume("t", "approve", pause=pause.id)
    people("ann").run(world.flow(PARROT), "private", thread="t")
    with pytest.raises(Forbidden):
        people("fay").state("t")


def test_someone_who_is_named_but_may_not_approve_is_told_which_role_is_missing(ws, world, people):
    ws.team.set_member("bob", ["finance"])
    people("ann").run(world.flow(PAY_BY), "shop", thread="t")
    with pytest.raises(Forbidden, match="give the role 'approve'"):
        people("bob").resume("t", "approve")


def test_running_again_and_undoing_are_kept_for_the_same_people(ws, world, people):
    ann, boss = people("ann"), people("boss")
    ann.run(world.flow(PAY_BY), "shop", thread="t")
    world.set("drop")
    assert boss.resume("t", "approve").pending[0].kind == "unknown_outcome"
    with pytest.raises(Forbidden):
        ann.resume("t", "approve")
    boss.resume("t", {"type": "respond", "message": "paid"})
    effect = ann.effects("t")[0].id
    with pytest.raises(Forbidden):
        ann.undo("t", effect)
    assert boss.undo("t", effect).status == "done"


def test_no_fork_or_update_changes_what_someone_else_approved(ws, world, people):
    ann = people("ann")
    asked = ann.run(world.flow(PUBLISH_BY), "owls", thread="t").checkpoint
    people("boss").resume("t", "approve")
    start, _, approved, _ = (point.id for point in ann.history("t"))
    for attempt in (
        lambda: ann.fork("t", approved, values={"text": "libel"}),
        lambda: ann.fork("t", approved, again=True),
        lambda: ann.update("t", {"text": "libel"}, approved),
    ):
        with pytest.raises(Forbidden, match="get round it"):
            attempt()
    assert [ann.fork("t", at).pending[0].approvers for at in (asked, start)] == [["boss"], ["boss"]]


def test_input_voids_a_yes_from_an_earlier_turn(ws, world, people):
    flow = world.flow("start: [{if: ok, to: publish}, {to: write}]" + PUBLISH_BY)
    people("ann").run(flow, "owls", thread="t")
    people("boss").resume("t", "approve")
    assert people("ann").run(flow, "again", thread="t", input={"text": "libel"}).status == "paused"


def test_roles_limit_running_and_approving_and_only_the_administrator_gives_them(ws, world):
    flow, ann = world.flow(PUBLISH), ws.as_user("ann")
    ws.team.set_member("ann", ["approve"])
    with pytest.raises(Forbidden, match="'run'"):
        ann.run(flow, "owls")
    ws.team.set_member("ann", ["run"])
    ann.run(flow, "owls", thread="t")
    with pytest.raises(Forbidden, match="'approve'"):
        ann.resume("t", "approve")
    with pytest.raises(Forbidden):
        ann.team.set_member("ann", ["approve"])


def test_another_flow_cannot_plant_a_yes(ws, world, people):
    ann = people("ann")
    ann.run(world.flow("state: {ok: boolean}\n" + PARROT, "other"), "x", thread="t", input={"ok": True})
    guarded = world.flow("start: [{if: ok, to: publish}, {to: write}]" + PUBLISH_BY)
    assert ann.run(guarded, "libel", thread="t").status == "paused"


@pytest.mark.parametrize("how", ["no role", "a newer file"])
def test_whoever_may_not_approve_may_not_fork_past_the_approval(ws, world, people, how):
    ann = people("ann")
    ann.run(world.flow(PUBLISH), "owls", thread="t")
    ws.resume("t", "approve")
    ws.team.set_member("ann", ["run"]) if how == "no role" else world.flow(PUBLISH_BY)
    with pytest.raises(Forbidden, match="get round it"):
        ann.fork("t", ann.history("t")[2].id, values={"text": "libel"}, latest=True)


def test_an_undo_needs_the_approvers_of_the_reverse_tool_who_can_give_it_at_any_time(ws, world, people):
    ann = people("ann")
    ann.run(world.flow(PAY.replace("refund: {args:", "refund: {approval: {by: [boss]}, args:")), "shop", thread="t")
    ann.resume("t", "approve")
    effect = ann.effects("t")[0].id
    with pytest.raises(Forbidden, match="only boss"):
        ann.undo("t", effect)
    assert people("boss").undo("t", effect).status == "done"


@pytest.fixture
def webhook(monkeypatch):
    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append((body, self.headers["X-Branchline-Signature"]))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received, server.status = [], 200
        monkeypatch.setenv("BRANCHLINE_WEBHOOK_URL", f"http://127.0.0.1:{server.server_port}/secret-path")
        monkeypatch.setenv("BRANCHLINE_WEBHOOK_SECRET", "shh")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_the_webhook_hears_of_a_pause_until_it_takes_it(ws, world, webhook, monkeypatch, caplog):
    ws.run(world.flow(PAY), "<!channel>", thread="a&b")
    now, counts = time.time, []
    for ahead, status in [(0, 500), (0, 200), (60, 200), (86400, 200)]:
        monkeypatch.setattr(time, "time", lambda ahead=ahead: now() + ahead)
        webhook.status = status
        ws.announce_due("https://flows.example/")
        counts.append(len(webhook.received))
    body, signature = webhook.received[-1]
    assert (counts, "secret-path" in caplog.text) == ([1, 1, 2, 2], False)
    assert signature == "sha256=" + hmac.new(b"shh", body, hashlib.sha256).hexdigest()
    assert json.loads(body)["text"] == "flow is waiting: Pay &lt;!channel&gt;? https://flows.example/run?thread=a%26b"
