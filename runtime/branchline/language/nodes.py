"""The node types. Edges sit on the node that they leave."""

from typing import Annotated, Literal

from pydantic import Field

from branchline.language.base import (
    CodeRef,
    Condition,
    FieldName,
    FlowPath,
    NodeName,
    Spec,
    Template,
    TemplateValue,
    ToolName,
)
from branchline.language.fields import ArgField
from branchline.language.tools import Expiring, Reviewed

END = "end"


class Route(Spec):
    """One choice of where to go."""

    when: Condition | None = Field(default=None, alias="if")
    """Take this route when the condition holds. Without it, the route is the fallback."""
    to: NodeName | list[NodeName]
    """The node, or the nodes to run in parallel."""

    @property
    def targets(self) -> list[str]:
        return [self.to] if isinstance(self.to, str) else self.to


Next = NodeName | list[NodeName] | list[Route] | None


def routes_of(next_: Next) -> list[Route]:
    """Any way of writing `next`, as a list of routes."""
    if not next_:
        return []
    if isinstance(next_, str):
        return [Route(to=next_)]
    routes = [entry for entry in next_ if isinstance(entry, Route)]
    return routes or [Route(to=[entry for entry in next_ if isinstance(entry, str)])]


class BaseNode(Spec):
    description: str = ""
    """What the node is for."""
    next: Next = None
    """Where to go: a node, a list of nodes to run in parallel, or a list of {if, to}. Absent or `end` finishes."""
    join: bool = False
    """Run once, when nothing that could still reach this node is running."""
    retry: int = Field(default=0, ge=0, le=10)
    """How many more times to try after a failure."""
    timeout: float | None = Field(default=None, gt=0)
    """Seconds to wait for each model, tool or Python call."""
    on_error: NodeName | None = None
    """The node to go to after a failure. `error` then holds the message."""


class ModelNode(BaseNode):
    model: str | None = None
    """The model to use, in place of the flow's: a model name, profile:NAME or profile:NAME/MODEL."""
    history: int | None = Field(default=None, ge=1)
    """How many recent messages to send, beside the one being answered. Default: all."""
    temperature: float | None = Field(default=None, ge=0, le=2)
    """How freely the model chooses its words. Default: the connection's."""
    max_tokens: int | None = Field(default=None, ge=1)
    """The longest reply, in tokens. Default: the connection's."""


class SetNode(BaseNode):
    """Writes state fields."""

    type: Literal["set"]
    values: dict[FieldName, TemplateValue]
    """The value for each field."""


class ReplyNode(BaseNode):
    """Adds an assistant message."""

    type: Literal["reply"]
    text: Template
    """The message."""


class LlmNode(ModelNode):
    """Calls the model once."""

    type: Literal["llm"]
    system: Template | None = None
    """The system prompt."""
    prompt: Template | None = None
    """Sent in place of the conversation."""
    output: FieldName | list[FieldName] | None = None
    """A field for the text, or a list of fields for structured output. Without it, the reply joins the chat."""


class AgentNode(ModelNode):
    """Lets the model call tools until it has an answer."""

    type: Literal["agent"]
    system: Template | None = None
    """The system prompt."""
    tools: list[ToolName] = Field(default_factory=list)
    """The tools that it may call."""
    handoffs: list[NodeName] = Field(default_factory=list)
    """Nodes that it may hand the conversation to, each offered as the tool transfer_to_<node>."""


class RouterNode(ModelNode):
    """Lets the model pick the next node."""

    type: Literal["router"]
    routes: dict[NodeName, Template] = Field(min_length=1)
    """For each node, when to pick it."""
    system: Template | None = None
    """The system prompt."""
    prompt: Template | None = None
    """Sent in place of the conversation."""


class ToolNode(BaseNode):
    """Calls one tool, with no model."""

    type: Literal["tool"]
    tool: ToolName
    """The tool to call."""
    args: dict[str, TemplateValue] = Field(default_factory=dict)
    """Its arguments."""
    output: FieldName | None = None
    """The field for the result."""
    on_reject: NodeName | None = None
    """The node to go to when the call is rejected. Default: finish."""


class ApprovalNode(BaseNode, Reviewed):
    """Pauses for a yes or a no."""

    type: Literal["approval"]
    message: Template = "Approve?"
    """The question on the card."""
    show: list[FieldName] = Field(default_factory=list)
    """Fields to show on the card."""
    edit: list[FieldName] = Field(default_factory=list)
    """Fields that the reviewer may change."""
    output: FieldName | None = None
    """The field that gets true or false. Without it, a rejection finishes this path."""
    reason: FieldName | None = None
    """The field for the reviewer's words."""


class AskNode(BaseNode, Expiring):
    """Pauses with a form."""

    type: Literal["ask"]
    message: Template = "Please fill in the form."
    """The text above the form."""
    fields: list[FieldName] | dict[FieldName, ArgField]
    """The state fields to fill, or a mapping of them to tighter rules."""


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


class PythonNode(BaseNode):
    """Runs a Python function on the state."""

    type: Literal["python"]
    call: CodeRef
    """file.py:function. It gets the state and returns the fields to write."""


class FlowNode(BaseNode):
    """Runs another flow file on the same conversation."""

    type: Literal["flow"]
    flow: FlowPath
    """The file, in or under this flow's folder."""
    input: dict[str, TemplateValue] = Field(default_factory=dict)
    """A value for each of its fields."""
    output: dict[FieldName, str] = Field(default_factory=dict)
    """For each of our fields, the field of the subflow to copy when it finishes."""


OneStepNode = SetNode | ReplyNode | LlmNode | ToolNode | ApprovalNode | AskNode | RememberNode | RecallNode | PythonNode


class MapNode(BaseNode):
    """Runs one node for each item of a list, in parallel."""

    type: Literal["map"]
    over: TemplateValue
    """The list."""
    item: str = Field(default="item", alias="as")
    """The name of the item in the inner node's templates."""
    node: Annotated[OneStepNode, Field(discriminator="type")]
    """The node to run. Its writes land in item order."""


Node = Annotated[OneStepNode | AgentNode | RouterNode | FlowNode | MapNode, Field(discriminator="type")]


def successors(node: Node) -> list[str]:
    """Every node that can follow this one, by any kind of edge. Tools add their own `on_expire`."""
    names = [target for route in routes_of(node.next) for target in route.targets]
    names += [getattr(node, key, None) or END for key in ("on_error", "on_reject", "on_expire")]
    names += [*getattr(node, "routes", ()), *getattr(node, "handoffs", ())]
    return [name for name in dict.fromkeys(names) if name != END]
