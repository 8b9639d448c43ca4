"""What a tool takes: declared in the flow, or read from the JSON Schema that its body brings."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from branchline.errors import InvalidValue
from branchline.language import patterns
from branchline.language.fields import FieldSpec
from branchline.language.tools import Tool
from branchline.language.values import json_schema

_TYPES = {
    "string": "string",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
    "array": "list",
    "object": "object",
}


@dataclass(frozen=True)
class Signature:
    description: str
    # For checking arguments and for the reviewer's form.
    args: Mapping[str, FieldSpec]
    # For the model. It also describes what is inside lists and objects.
    parameters: dict[str, Any]

    @classmethod
    def declared(cls, tool: Tool, description: str = "") -> "Signature":
        return cls(tool.description or description, tool.args, json_schema(tool.args))

    @classmethod
    def brought(cls, tool: Tool, description: str, schema: dict[str, Any]) -> "Signature":
        """The body's own schema, without the arguments that the flow injects."""
        properties = {name: rules for name, rules in schema.get("properties", {}).items() if name not in tool.inject}
        required = [name for name in schema.get("required", ()) if name in properties]
        parameters = {"type": "object", "properties": properties, "required": required}
        parameters |= {key: schema[key] for key in ("$defs", "definitions") if key in schema}
        args = {name: _field(_simplest(rules, schema), name in required) for name, rules in properties.items()}
        return cls(tool.description or description, args, parameters)


def _simplest(rules: Any, schema: dict[str, Any]) -> dict[str, Any]:
    """See through `X or null` and through a reference to a named type. Other unions stay `any`."""
    if not isinstance(rules, dict):
        return {}
    options = [option for option in rules.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1 and "default" in rules and rules["default"] is None:
        rules = {**options[0], **rules}
    named = schema.get("$defs", {}).get(str(rules.get("$ref")).removeprefix("#/$defs/"), {})
    return {**named, **rules}


def _field(rules: dict[str, Any], required: bool) -> FieldSpec:
    spec = {key: rules[key] for key in ("description", "enum", "minimum", "maximum") if rules.get(key) is not None}
    if _is_python_pattern(rules.get("pattern")):
        spec["pattern"] = rules["pattern"]
    if not required:
        spec["default"] = rules.get("default")
    return FieldSpec.model_validate({"type": _TYPES.get(str(rules.get("type")), "any"), **spec})


def _is_python_pattern(pattern: Any) -> bool:
    if not isinstance(pattern, str):
        return False
    try:
        patterns.require_valid(pattern)
    except InvalidValue:
        return False
    return True


def without_omitted(args: Mapping[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """An optional argument that has no default is null here when it is left out. The body must not see it."""
    optional = schema.get("properties", {}).keys() - set(schema.get("required", ()))
    return {name: value for name, value in args.items() if value is not None or name not in optional}
