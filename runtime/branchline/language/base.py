"""What all parts of a flow share: strictness, and the `role` that tells tools what a text value means."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Spec(BaseModel):
    """A part of a flow. Attribute docstrings become the descriptions in the schema, the forms and the docs."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, populate_by_name=False, defer_build=True
    )


def role(name: Literal["template", "condition", "node", "field", "tool", "code", "flow", "duration"]) -> Any:
    """Mark what a value holds, so that checks, renames and forms need no list of keys."""
    return Field(json_schema_extra={"x-role": name})


Template = Annotated[str, role("template")]
TemplateValue = Annotated[Any, role("template")]
Condition = Annotated[str, role("condition")]
NodeName = Annotated[str, role("node")]
FieldName = Annotated[str, role("field")]
ToolName = Annotated[str, role("tool")]
CodeRef = Annotated[str, role("code")]
FlowPath = Annotated[str, role("flow")]
Duration = Annotated[str, role("duration")]
