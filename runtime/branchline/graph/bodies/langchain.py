"""A LangChain `@tool` as a `python` body."""

import asyncio
import copy
from collections.abc import Callable
from functools import cached_property
from typing import Any, get_args, get_origin

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId
from langchain_core.tools.base import get_all_basemodel_annotations
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from langgraph.types import Command
from pydantic import BaseModel, ValidationError

from branchline.errors import ToolError
from branchline.graph.bodies.code import without_control
from branchline.graph.bodies.remote import UnknownOutcome
from branchline.graph.bodies.signature import without_omitted
from branchline.graph.monitor import in_background, wait_in_node
from branchline.graph.scope import Scope
from branchline.graph.state import MESSAGES


class LangChainTool:
    def __init__(self, tool: BaseTool) -> None:
        # A handled error would come back as a result, and the ledger would record the call as done.
        self._tool = tool.model_copy(update={"handle_tool_error": False, "handle_validation_error": False})
        self._model = None if isinstance(tool.args_schema, dict) else tool.get_input_schema()
        self._annotations = get_all_basemodel_annotations(self._model) if self._model else {}

    def describe(self) -> tuple[str, dict[str, Any]]:
        """The tool's description and the schema of the arguments that it does not mark as injected."""
        schema: Any = self._tool.tool_call_schema
        if not isinstance(schema, dict):
            schema = schema.model_json_schema() if issubclass(schema, BaseModel) else schema.schema()
        return self._tool.description, schema

    def is_given(self, field: str) -> bool:
        return self._state_wanted is None or field in self._state_wanted

    @cached_property
    def _state_wanted(self) -> set[str | None] | None:
        """None for all of it."""
        wanted = {getattr(mark, "field", None) for mark in self._marked(InjectedState).values()}
        return None if None in wanted or self._marked(ToolRuntime) else wanted

    def prepare(self, scope: Scope) -> Callable[[], Any]:
        if self._marked(InjectedStore):
            raise ToolError(
                f"{self._tool.name} wants InjectedStore, which would bypass who owns which memory; "
                "use `recall` and `remember` nodes, and `inject`"
            )
        config: RunnableConfig = {"configurable": {"thread_id": scope.thread, "user_id": scope.user}}
        call_id = scope["idempotency_key"]
        given = without_omitted(copy.deepcopy(scope["args"]), self.describe()[1])
        given |= {name: self._state(scope, mark) for name, mark in self._marked(InjectedState).items()}
        given |= dict.fromkeys(self._marked(InjectedToolCallId), call_id)
        for name in self._marked(ToolRuntime):
            given[name] = ToolRuntime(self._state(scope, None), None, config, lambda _: None, call_id, None)
        # Its validators are the flow's own code.
        wait_in_node(in_background(lambda: self._validate(given)), f"while {self._tool.name} checked its arguments")
        return lambda: self._run(given, config, call_id if self._marked(InjectedToolCallId) else None)

    def _marked(self, kind: type) -> dict[str, Any]:
        """The arguments that are of this type or annotated with it, each with its mark."""
        return {
            name: mark
            for name, annotation in self._annotations.items()
            for mark in (get_origin(annotation) or annotation, *get_args(annotation)[1:])
            if mark is kind or isinstance(mark, kind)
        }

    def _state(self, scope: Scope, mark: Any) -> Any:
        state = {name: scope[name] for name in scope.within.flow.state} | {MESSAGES: scope.state.get(MESSAGES, [])}
        field = getattr(mark, "field", None)
        if field is not None and field not in state:
            raise ToolError(f"{self._tool.name} wants the state field {field!r}, which this flow does not have")
        # A copy, because checkpoints share their values.
        return copy.deepcopy(state if field is None else state[field])

    def _validate(self, given: dict[str, Any]) -> None:
        if unknown := self._model and sorted(given.keys() - self._annotations.keys() - self._tool.args.keys()):
            raise ToolError(f"{self._tool.name} takes no argument {unknown[0]!r}")
        if self._model and issubclass(self._model, BaseModel):
            try:
                self._model.model_validate(given)
            except ValidationError as error:
                faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
                raise ToolError(f"the arguments do not fit {self._tool.name}: {'; '.join(faults)}") from None

    def _run(self, given: dict[str, Any], config: RunnableConfig, call_id: str | None) -> Any:
        tool = self._tool
        with without_control(tool.name):
            if getattr(tool, "coroutine", None) and not getattr(tool, "func", None):
                result = asyncio.run(tool.arun(dict(given), config=config, tool_call_id=call_id))
            else:
                result = tool.run(dict(given), config=config, tool_call_id=call_id)
        if isinstance(result, Command):
            raise UnknownOutcome(f"{tool.name} returned a Command; return a value, and route with `next` or `handoffs`")
        return result.content if isinstance(result, ToolMessage) else result
