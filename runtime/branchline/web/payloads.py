"""The models that pages and routes exchange, and the one way in which a request is checked against its model."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from branchline.errors import Refused

_Model = TypeVar("_Model", bound=BaseModel)

# By pydantic's name for the fault, or else by the first word of that name.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is not a field of this request",
    "literal_error": "must be {expected}",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "too_short": "must have at least {min_length} items",
    "too_long": "must have at most {max_length} items",
    "string_too_short": "must have at least {min_length} characters",
    "string_too_long": "must have at most {max_length} characters",
    "string_pattern_mismatch": "must match {pattern}",
    "union_tag_invalid": "has the unknown {discriminator} {tag!r} (known: {expected_tags})",
    "union_tag_not_found": "needs {discriminator}",
    "value_error": "{error}",
    "json_invalid": "is nested too deeply",
    "string": "must be text",
    "int": "must be a whole number",
    "float": "must be a number",
    "bool": "must be true or false",
    **dict.fromkeys(("list", "tuple", "sequence"), "must be a list"),
    **dict.fromkeys(("dict", "mapping", "model", "dataclass"), "must be an object"),
}


class Payload(BaseModel):
    """A request, a result or a component's props. A validator's `ValueError` completes "'field' ..."."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, defer_build=True, json_schema_serialization_defaults_required=True
    )


def from_body(model: type[_Model], body: Mapping[str, Any]) -> _Model:
    """Nothing is converted: "1" is not a number, nor 1 a yes."""
    try:
        return model.model_validate_json(json.dumps(body), strict=True)
    except ValidationError as error:
        raise _explained(error, body) from None


def converted(model: type[_Model], given: Mapping[str, Any]) -> _Model:
    """For a query, which holds only text, and for LangGraph's clients, whose own server converts as well."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise _explained(error, given) from None


def _explained(error: ValidationError, given: Mapping[str, Any]) -> Refused:
    """The first fault, in plain words. A value that fits no member of a union has a fault for each."""
    faults = [(_place(fault, given), _words(fault)) for fault in error.errors()]
    place = faults[0][0]
    words = " or ".join(dict.fromkeys(words for where, words in faults if where == place))
    return Refused(f"{repr(place) if place else 'the request'} {words.replace(' or must be ', ' or ')}")


def _place(fault: ErrorDetails, given: Any) -> str:
    """Pydantic's path also names the members of unions, which are no part of what was sent."""
    steps = []
    for number, step in enumerate(fault["loc"], 1):
        members = dict(enumerate(given)) if isinstance(given, list) else given
        if isinstance(members, Mapping) and step in members:
            given = members[step]
        elif not (fault["type"] == "missing" and number == len(fault["loc"])):
            continue
        steps.append(str(step))
    return ".".join(steps)


def _words(fault: ErrorDetails) -> str:
    words = _FAULTS.get(fault["type"]) or _FAULTS.get(fault["type"].partition("_")[0], "is not valid")
    return words.format_map(fault.get("ctx", {}))
