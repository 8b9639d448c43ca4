"""Typed fields: in `state`, in a tool's `args` and in an `ask` form."""

import copy
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from branchline.language.base import Spec

FieldType = Literal["string", "integer", "number", "boolean", "list", "object", "any"]

_EMPTY: dict[str, Any] = {"string": "", "integer": 0, "number": 0, "boolean": False, "list": [], "object": {}}


class FieldSpec(Spec):
    """A named value and its rules."""

    type: FieldType = "any"
    """The kind of value."""
    default: Any = None
    """The value to start with. An argument or form field without one is required. With `null`, it may be null."""
    description: str = ""
    """Shown to reviewers and to the model."""
    enum: list[Any] | None = None
    """The only values allowed."""
    minimum: float | None = None
    """The smallest number allowed."""
    maximum: float | None = None
    """The largest number allowed."""
    pattern: str | None = None
    """A regular expression that the text must contain; anchor it with ^ and $ to match the whole."""

    @property
    def required(self) -> bool:
        return "default" not in self.model_fields_set

    @property
    def takes_null(self) -> bool:
        """With `default: null`, null is how one leaves the value out."""
        return not self.required and self.default is None

    def initial(self) -> Any:
        """The default, else the type's empty value."""
        return copy.deepcopy(_EMPTY.get(self.type) if self.required else self.default)


class StateField(FieldSpec):
    """A field of the flow's state."""

    reducer: Literal["replace", "append", "add", "merge"] = "replace"
    """How a write combines with the current value."""

    def rules(self) -> dict[str, Any]:
        """What a value must fit, as plain data for a form: the keys that were written, without the reducer."""
        return self.model_dump(exclude_unset=True, exclude={"reducer"})


def _expand_type_name(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


ArgField = Annotated[FieldSpec, BeforeValidator(_expand_type_name, json_schema_input_type=FieldType | FieldSpec)]
StateEntry = Annotated[StateField, BeforeValidator(_expand_type_name, json_schema_input_type=FieldType | StateField)]
