"""The nodes for long-term memory."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import Field

from branchline.language.base import FieldName, Template, TemplateValue
from branchline.language.nodes.base import BaseNode, ModelNode, Write
from branchline.language.problems import Finding, conflict


class MemoryNode(BaseNode):
    namespace: list[Template] = Field(default=["users", "{{ user }}", "memories"], min_length=1)
    """Where the memories live."""


class RememberNode(MemoryNode, ModelNode):
    """Writes a long-term memory."""

    type: Literal["remember"]
    key: Template | None = None
    """The memory's name. Writing it again replaces the value."""
    value: TemplateValue = None
    """What to store. Anything but a mapping is stored as {value: ...}."""
    extract: Template | None = None
    """An instruction: the model distils the value from the conversation, and may find none."""

    icon = "BookmarkPlus"
    answer_key = "memory"

    @property
    def uses_model(self) -> bool:
        return bool(self.extract)

    @property
    def acts(self) -> bool:
        return True

    def summary(self) -> Any:
        return self.key or self.extract

    def faults(self) -> Iterator[Finding]:
        if (self.value is None) == (self.extract is None):
            yield conflict("a `remember` node takes either `value` or `extract`", ())


class RecallNode(MemoryNode):
    """Reads long-term memories."""

    type: Literal["recall"]
    key: Template | None = None
    """Read this one memory: its value, or null."""
    query: Template | None = None
    """Rank the memories by this text."""
    limit: int = Field(default=10, ge=1, le=1000)
    """The most memories to return."""
    output: FieldName
    """The field for the value, or for the list of {key, value}."""

    icon = "BookOpen"

    def summary(self) -> Any:
        return self.key or self.query or self.output

    def writes(self) -> Iterator[Write]:
        yield Write(self.output, ("output",), "list" if self.key is None else "object")

    def faults(self) -> Iterator[Finding]:
        if self.key is not None and self.query is not None:
            yield conflict("a `recall` node takes `key` or `query`, not both", ("query",))
