"""Demo rules: the scripted replies that stand in for a model when none is connected."""

from pydantic import Field

from branchline.language.base import Condition, NodeName, Spec, Template, TemplateValue, ToolName


class DemoCall(Spec):
    """A tool call that the script makes."""

    tool: ToolName
    """The tool, or transfer_to_<node> for a handoff."""
    args: dict[str, TemplateValue] = Field(default_factory=dict)
    """Its arguments."""


class DemoRule(Spec):
    """One scripted reply. The first rule that fits is used."""

    node: NodeName | None = None
    """Use the rule at this node only."""
    match: str | None = None
    """A regular expression to find in the latest message, ignoring case. Its groups are in `match`.

    With `after`, the latest message is the tool's.
    """
    after: ToolName | None = None
    """Use the rule when this tool has just answered. `args`, `result`, `ran`, `rejected` and `reason` tell how."""
    when: Condition | None = Field(default=None, alias="if")
    """A further condition."""
    text: Template | None = None
    """Reply with this text."""
    calls: list[DemoCall] = Field(default_factory=list)
    """Call these tools."""
    values: dict[str, TemplateValue] | None = None
    """Give these structured values: an `llm` node's fields, a router's `route`, an extracted `memory`."""
