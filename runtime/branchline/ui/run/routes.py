"""What the conversation, the cards and the inbox ask of the service. Each request names what its page was showing."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from branchline.errors import Conflict, NotFound, Refused, suggestion
from branchline.records import Json, View, to_json
from branchline.service.programs.folders import list_flows
from branchline.ui.routing import get_json, post_json, required, workspace_of
from branchline.ui.run import forking
from branchline.ui.run.demos import new_demo_id
from branchline.ui.run.forms import as_json, parse
from branchline.ui.run.inbox import inbox_page
from branchline.ui.run.pulse import Pulse, pulse_of
from branchline.ui.run.trials import Trial, find_trial

if TYPE_CHECKING:
    from collections.abc import Callable

    from branchline.language.flow import LoadedFlow
    from branchline.service.workspace import Workspace

Given = TypeVar("Given")


@dataclass(frozen=True)
class Call:
    """A request's values, and the workspace that it is for: the user's, or that of a draft being tried."""

    given: dict[str, Any]
    workspace: "Workspace"
    trial: Trial | None

    @staticmethod
    def of(request: Request, given: dict[str, Any]) -> "Call":
        workspace = workspace_of(request)
        trial = find_trial(str(given["trial"]), workspace.user) if given.get("trial") else None
        return Call(given, trial.workspace if trial else workspace, trial)

    def optional(self, name: str, kind: type[Given]) -> Given | None:
        value = self.given.get(name)
        if value is not None and not isinstance(value, kind):
            raise Refused(f"{name!r} must be of type {kind.__name__}")
        return value

    def need(self, name: str, kind: type[Given]) -> Given:
        if (value := self.optional(name, kind)) is None:
            raise Refused(f"{name!r} is missing")
        return value

    @property
    def thread(self) -> str:
        return self.need("thread", str)

    def flow(self) -> "LoadedFlow":
        """Today's text of the flow. A page names it by id, never by path: a path could run any file's code."""
        from branchline.language.loading import load_file

        if self.trial:
            return self.trial.flow
        thread = self.optional("thread", str)
        if thread and (path := self.workspace.flow_of(thread).source.path).exists():
            return load_file(path)
        name, flows = self.need("flow", str), list_flows(self.workspace.flows)
        if name not in flows:
            raise NotFound(f"no flow {name!r} in {self.workspace.flows}{suggestion(name, flows)}")
        return load_file(flows[name])

    def values(self) -> dict[str, Json]:
        return {name: parse(name, text) for name, text in (self.optional("values", dict) or {}).items()}


def _send(call: Call) -> View:
    flow, raw = call.flow(), call.optional("raw", str)
    values = call.values() if raw is None else forking.changes_in(raw, forking.starting_state(flow))
    message, thread = call.optional("message", str) or None, call.optional("thread", str)
    if thread is None and call.optional("demo", bool):
        thread = new_demo_id()
    return call.workspace.run(flow, message, thread=thread, input=values or None, wait=False)


def _decide(call: Call) -> View:
    decision: dict[str, Json] = {"type": call.need("type", str)}
    if "values" in call.given:
        decision["args"] = call.values()
    if message := call.optional("message", str):
        decision["message"] = message
    if call.optional("again", bool):
        decision["again"] = True
    return call.workspace.resume(call.thread, decision, pause=call.need("pause", str), wait=False)


def _continue(call: Call) -> View:
    # A bare resume also passes a breakpoint, which a stale page has never shown.
    view = call.workspace.state(call.thread)
    if view.status != "failed" or view.checkpoint != call.need("at", str):
        raise Conflict("this run has already been continued. Look at where it is now")
    return call.workspace.resume(call.thread, wait=False)


def _fork(call: Call) -> View:
    at, raw = call.need("at", str), call.optional("raw", str)
    values = call.values() if raw is None else forking.changes_in(raw, call.workspace.state(call.thread, at).state)
    latest, again = bool(call.optional("latest", bool)), bool(call.optional("again", bool))
    return call.workspace.fork(call.thread, at, values=values or None, latest=latest, again=again, wait=False)


def _rewrite(call: Call) -> View:
    at, message, text = (call.need(name, str) for name in ("at", "id", "text"))
    return forking.rewrite_message(call.workspace, call.thread, at, message, text)


def _undo(call: Call) -> View:
    call.workspace.undo(call.thread, call.need("effect", int), happened=call.optional("happened", bool))
    return call.workspace.state(call.thread)


def _pulse(call: Call) -> Pulse:
    try:
        return pulse_of(call.workspace, call.thread)
    except NotFound:
        # A deletion is one more change for the page to show.
        return Pulse("deleted", "done", [], {})


def _inbox(call: Call) -> Json:
    page = call.need("page", str)
    if not (page.isdecimal() and len(page) < 10 and int(page) > 0):
        raise Refused("'page' must be a number from 1")
    return inbox_page(call.workspace, call.optional("flow", str), call.optional("kind", str), int(page))


def _audit(request: Request) -> Response:
    from branchline.service.reviews.audit_export import to_csv

    entries, kind = workspace_of(request).audit(required(request, "thread")), required(request, "format")
    if kind not in ("csv", "json"):
        raise Refused("'format' must be csv or json")
    text = to_csv(entries) if kind == "csv" else as_json({"audit": to_json(entries)})
    media_type = "text/csv" if kind == "csv" else "application/json"
    return Response(
        text, media_type=media_type, headers={"Content-Disposition": f'attachment; filename="audit.{kind}"'}
    )


def _action(name: str, act: "Callable[[Call], View]") -> Route:
    return post_json(f"/run/{name}", lambda request, body: {"thread": act(Call.of(request, body)).thread})


def _query(name: str, answer: "Callable[[Call], object]") -> Route:
    return get_json(f"/run/{name}", lambda request: answer(Call.of(request, dict(request.query_params))))


ROUTES = [
    _action("send", _send),
    _action("decide", _decide),
    _action("continue", _continue),
    _action("stop", lambda call: call.workspace.stop(call.thread)),
    _action("switch", lambda call: call.workspace.switch(call.thread, call.need("branch", str))),
    _action("fork", _fork),
    _action("rewrite", _rewrite),
    _action("undo", _undo),
    _query("pulse", _pulse),
    _query("fork-form", lambda call: forking.fork_form(call.workspace, call.thread, call.need("at", str))),
    _query("start-form", lambda call: forking.start_form(call.flow())),
    _query("inbox", _inbox),
    Route("/run/audit", _audit),
]
