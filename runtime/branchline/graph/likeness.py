"""Describing a call so that it can be compared, and comparing it with a recorded one."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from branchline.graph.bodies import body_of, state_read
from branchline.graph.calls import CheckedCall
from branchline.graph.scope import Scope
from branchline.language import identities
from branchline.language.flow import LoadedFlow
from branchline.language.fractions import to_15_digits, whole_numbers
from branchline.language.identities import Definition, Likeness, Match, digest_of, without_ids
from branchline.language.templates import names_in

_ANY_KEY = "key"


@dataclass(frozen=True)
class ComparedCall:
    call: CheckedCall
    node: str

    @cached_property
    def likeness(self) -> Likeness:
        call, within = self.call, self.call.outer.within
        compared = {name: value for name, value in call.all_args.items() if name not in self._made_from_the_key}
        if read := state_read(call.name, call.outer):
            compared[""] = read
        # Scripts read `Effect.identity`, so it keeps the name of the subflow, though that tells no calls apart.
        identity = json.dumps([within.caller and within.loaded.source.id, whole_numbers(compared)], sort_keys=True)
        handed = body_of(call.name, call.outer).reads_conversation()
        return Likeness(
            call.name,
            identity,
            self.node,
            subflow=self._own.subflow,
            body=self._own.body,
            request=self._request(self._with_any_key),
            conversation=digest_of(without_ids(call.outer["messages"])) if handed else None,
        )

    def match(self, recorded: Likeness) -> Match | None:
        found = identities.match_of(recorded, self.likeness) or self._match_by_request(recorded)
        return found if found and identities.same_tool(recorded, self._own, self._definitions, self._exists) else None

    def _match_by_request(self, recorded: Likeness) -> Match | None:
        """Format 3 kept what a request was made from, and not the request."""
        if recorded.request or not self.likeness.request:
            return None
        scope, args = self._with_any_key, dict(recorded.values)
        read = args.pop("", {})
        if read.keys() != self.likeness.values.get("", {}).keys():
            return None
        args |= {name: scope["args"][name] for name in self._made_from_the_key}
        return Match.SAME if self._request(scope.plus(**read).plus(args=args)) == self.likeness.request else None

    def _request(self, scope: Scope) -> str | None:
        request: Any = body_of(self.call.name, scope).request()
        return request and digest_of(whole_numbers(to_15_digits(without_ids(request))))

    @property
    def _with_any_key(self) -> Scope:
        return replace(self.call, key=_ANY_KEY).scope

    @cached_property
    def _made_from_the_key(self) -> set[str]:
        return {name for name, value in self.call.tool.inject.items() if "idempotency_key" in names_in(value)}

    @cached_property
    def _own(self) -> Definition:
        return self._definition(self.call.outer.within.loaded)

    @cached_property
    def _definitions(self) -> dict[str, Definition]:
        flows = _with_subflows("", self._outermost)
        return {prefix: self._definition(loaded) for prefix, loaded in flows if self.call.name in loaded.flow.tools}

    def _definition(self, loaded: LoadedFlow) -> Definition:
        file, body = loaded.source.path.relative_to(self._outermost.folder), loaded.flow.tools[self.call.name].body
        written = [body.tool_key, body.definition(file.parent.as_posix())]
        return Definition("" if loaded is self._outermost else file.as_posix(), digest_of(written))

    def _exists(self, subflow: str) -> bool:
        return (self._outermost.folder / subflow).exists()

    @cached_property
    def _outermost(self) -> LoadedFlow:
        within = self.call.outer.within
        while within.caller:
            within = within.caller.within
        return within.loaded


def _with_subflows(prefix: str, loaded: LoadedFlow) -> Iterator[tuple[str, LoadedFlow]]:
    yield prefix, loaded
    for name, subflow in loaded.subflows.items():
        yield from _with_subflows(f"{prefix}{name}/", subflow)
