"""The flow format as JSON Schema, for editors and forms."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from branchline.language.flow import Flow


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        """Choose by `type` first, so that an editor reports a typo against one node type and not all thirteen."""
        union = super().tagged_union_schema(schema)
        references = union["discriminator"]["mapping"]
        return {
            "type": "object",
            "required": ["type"],
            "properties": {"type": {"description": "What the node does.", "enum": list(references)}},
            "allOf": [
                {"if": {"properties": {"type": {"const": tag}}, "required": ["type"]}, "then": {"$ref": reference}}
                for tag, reference in references.items()
            ],
        }


def flow_schema() -> dict[str, Any]:
    """A value's `x-role` says what it holds: a template, a node's name and so on."""
    schema = Flow.model_json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, **schema, "patternProperties": {"^x-": {}}}
