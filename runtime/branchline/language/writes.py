"""Which state fields a node writes, as far as its keys show. A `python` node's writes are known only when it runs."""

from collections.abc import Iterator
from dataclasses import dataclass

from branchline.language.fields import FieldType
from branchline.language.nodes import (
    ApprovalNode,
    AskNode,
    FlowNode,
    LlmNode,
    MapNode,
    Node,
    RecallNode,
    SetNode,
    ToolNode,
)
from branchline.language.problems import KeyPath


@dataclass(frozen=True)
class Write:
    field: str
    # From the node to where the field is named.
    path: KeyPath
    # What this kind of node always writes there.
    type: FieldType = "any"


def writes_of(node: Node) -> Iterator[Write]:
    match node:
        case SetNode():
            yield from (Write(name, ("values", name)) for name in node.values)
        case LlmNode(output=list(names)):
            yield from (Write(name, ("output", index)) for index, name in enumerate(names))
        case LlmNode(output=str(name)):
            yield Write(name, ("output",), "string")
        case ToolNode(output=str(name)):
            yield Write(name, ("output",))
        case RecallNode():
            yield Write(node.output, ("output",), "list" if node.key is None else "object")
        case ApprovalNode():
            yield from (Write(name, ("edit", index)) for index, name in enumerate(node.edit))
            if node.output:
                yield Write(node.output, ("output",), "boolean")
            if node.reason:
                yield Write(node.reason, ("reason",), "string")
        case AskNode():
            by_name = isinstance(node.fields, dict)
            yield from (Write(name, ("fields", name if by_name else index)) for index, name in enumerate(node.fields))
        case FlowNode():
            yield from (Write(name, ("output", name)) for name in node.output)
        case MapNode():
            yield from (Write(write.field, ("node", *write.path), write.type) for write in writes_of(node.node))
