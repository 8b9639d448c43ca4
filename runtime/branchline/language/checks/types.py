"""Values that can never fit where they go. What depends on the run is left to the run."""

from collections.abc import Iterator, Mapping
from typing import Any

from jinja2 import nodes as syntax

from branchline.errors import InvalidValue, TemplateError, suggestion
from branchline.language import patterns
from branchline.language.fields import FieldSpec, FieldType, StateField
from branchline.language.flow import Flow, LoadedFlow
from branchline.language.nodes import FlowNode, MapNode, Node, Write
from branchline.language.problems import Finding, KeyPath
from branchline.language.scope import Scopes
from branchline.language.templates.syntax import is_template, parse
from branchline.language.values import TYPE_WORDS, fits, tightened, type_of, validate

_REDUCER_TYPES = {"append": ("list",), "add": ("integer", "number", "string", "list"), "merge": ("object",)}
_BUILT_IN_TYPES: dict[str, FieldType] = {"input": "string", "user": "string", "thread": "string", "messages": "list"}


def findings(loaded: LoadedFlow) -> Iterator[Finding]:
    flow, checker = loaded.flow, _Checker(loaded.flow)
    for name, field in flow.state.items():
        yield from _rules(name, field, ("state", name))
        if field.reducer != "replace" and field.type not in (*(types := _REDUCER_TYPES[field.reducer]), "any"):
            message = f"the reducer `{field.reducer}` needs the type {' or '.join(types)}, not {field.type}"
            yield _mismatch(message, ("state", name, "reducer"))
    for name, tool in flow.tools.items():
        for argument, spec in tool.args.items():
            yield from _rules(argument, spec, ("tools", name, "args", argument))
        if tool.undo:
            yield from checker.call(tool.undo.tool, tool.undo.args, ("tools", name, "undo"))
        if tool.gate and (quote := tool.gate.quote):
            yield from checker.call(quote.tool, quote.args, ("tools", name, "approval", "quote"))
    for name, node in flow.nodes.items():
        yield from checker.node(node, ("nodes", name))
        if isinstance(node, FlowNode) and name in loaded.subflows:
            yield from checker.subflow(node, loaded.subflows[name].flow, ("nodes", name))
    for index, rule in enumerate(flow.demo):
        for position, call in enumerate(rule.calls):
            yield from checker.call(call.tool, call.args, ("demo", index, "calls", position))


def _mismatch(message: str, path: KeyPath, hint: str = "") -> Finding:
    return Finding("type-mismatch", message, path, hint)


def _may_fit(wanted: FieldType, given: FieldType) -> bool:
    return fits(wanted, given) or fits(given, wanted)


def _literal(name: str, spec: FieldSpec, value: Any, path: KeyPath) -> Iterator[Finding]:
    try:
        validate(name, spec, value)
    except InvalidValue as error:
        quotable = spec.type == "string" and not isinstance(value, str | None)
        yield _mismatch(str(error), path, "put it in quotes" if quotable else "")


def _rules(name: str, spec: FieldSpec, path: KeyPath) -> Iterator[Finding]:
    for key, kind in (("minimum", "number"), ("maximum", "number"), ("pattern", "string")):
        if getattr(spec, key) is not None and not _may_fit(spec.type, "number" if kind == "number" else "string"):
            yield _mismatch(f"`{key}` is for a {kind}, and {name!r} has the type {spec.type}", (*path, key))
    if spec.minimum is not None and spec.maximum is not None and spec.minimum > spec.maximum:
        yield _mismatch("`minimum` is above `maximum`", (*path, "minimum"))
    if spec.enum == []:
        yield _mismatch("`enum` allows no value", (*path, "enum"))
    try:
        patterns.require_valid(spec.pattern or "")
    except InvalidValue as error:
        yield Finding("bad-value", str(error), (*path, "pattern"))
        return
    for index, choice in enumerate(spec.enum or ()):
        yield from _literal(name, FieldSpec(type=spec.type), choice, (*path, "enum", index))
    # An empty default makes a field optional, whatever its rules.
    if spec.default is not None:
        rules = FieldSpec(type=spec.type) if spec.default == "" else spec
        yield from _literal(name, rules, spec.default, (*path, "default"))


def _form_rules(name: str, field: StateField, own: FieldSpec, path: KeyPath) -> Iterator[Finding]:
    """Only warnings: the rest of the flow can run, and a form field with a default can be left out."""
    if any(any(_rules(name, spec, path)) for spec in (field, own)):
        return

    def conflict(message: str, *keys: str) -> Iterator[Finding]:
        if key := next((key for key in keys if getattr(own, key) is not None), None):
            hint = f"change `{key}` here, or the rules of state.{name}"
            yield Finding("conflicting-form", message, (*path, key), hint)

    both, no_answer = FieldSpec(**tightened(field, own)), f"no answer for {name!r} fits both the form and the field"
    if both.minimum is not None and both.maximum is not None and both.minimum > both.maximum:
        yield from conflict(f"{no_answer}: the minimum is above the maximum", "minimum", "maximum")
    elif both.enum is not None and all(any(_literal(name, both, choice, path)) for choice in both.enum):
        yield from conflict(f"{no_answer}: no choice is left", "enum", "pattern", "minimum", "maximum")
    if field.pattern and own.pattern and field.pattern != own.pattern:
        try:
            patterns.joined(field.pattern, own.pattern)
        except InvalidValue as error:
            yield from conflict(f"the form cannot also check the pattern of the field {name!r}: {error}", "pattern")


def _holds_template(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_holds_template, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and is_template(value)


class _Checker:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._scopes = flow, Scopes(flow)

    def node(self, node: Node, path: KeyPath) -> Iterator[Finding]:
        for write in node.writes():
            yield from self._written(write, (*path, *write.path))
        for use in node.tool_uses():
            if use.args is not None:
                yield from self.call(use.tool, use.args, (*path, *use.path[:-1]))
        if isinstance(node, MapNode):
            yield from self._value("over", FieldSpec(type="list"), node.over, (*path, "over"))

    def _written(self, write: Write, path: KeyPath) -> Iterator[Finding]:
        name, field = write.field, self._flow.state.get(write.field)
        yield from self.write(name, write.type, path)
        if field and write.value is not ...:
            yield from self._value(name, _one_write(field), write.value, path)
        if own := write.rules:
            inherited = (field or own).type if own.type == "any" else own.type
            yield from _rules(name, own.model_copy(update={"type": inherited}), path)
            if field:
                yield from _form_rules(name, field, own, path)

    def write(self, name: str, given: FieldType, path: KeyPath) -> Iterator[Finding]:
        if name in self._flow.state and not _may_fit(wanted := _one_write(self._flow.state[name]).type, given):
            message = f"this writes {TYPE_WORDS[given]}, but {name!r} has the type {wanted}"
            is_model_text = given == "string" and path[-1] == "output"
            yield _mismatch(message, path, f"for structured output, write [{name}]" if is_model_text else "")

    def call(self, name: str, args: Mapping[str, Any], path: KeyPath) -> Iterator[Finding]:
        tool = self._flow.tools.get(name)
        if tool is None:
            return
        absent = [each for each, spec in tool.args.items() if spec.required and each not in args]
        for argument, value in args.items():
            where = (*path, "args", argument)
            if argument in tool.args:
                yield from self._value(argument, tool.args[argument], value, where)
            elif argument in tool.inject:
                yield Finding("bad-arguments", f"{argument!r} is injected, so a call cannot set it", where, at_key=True)
            elif tool.args_are_known:
                advice = suggestion(argument, tool.args)
                absent = [each for each in absent if not advice.endswith(f"{each!r}?")]
                yield Finding("bad-arguments", f"{name!r} has no argument {argument!r}{advice}", where, at_key=True)
        if absent:
            message = f"{name!r} needs {', '.join(map(repr, absent))} in `args`"
            yield Finding("bad-arguments", message, (*path, "tool"))

    def subflow(self, node: FlowNode, inner: Flow, path: KeyPath) -> Iterator[Finding]:
        named = [(name, "input", name) for name in node.input]
        for theirs, key, entry in named + [(theirs, "output", ours) for ours, theirs in node.output.items()]:
            where = (*path, key, entry)
            if theirs not in inner.state:
                message = f"{node.flow} has no field {theirs!r}{suggestion(theirs, inner.state)}"
                yield Finding("unknown-field", message, where, at_key=key == "input")
            elif key == "input":
                yield from self._value(theirs, inner.state[theirs], node.input[theirs], where)
            else:
                yield from self.write(entry, inner.state[theirs].type, where)

    def _value(self, name: str, spec: FieldSpec, value: Any, path: KeyPath) -> Iterator[Finding]:
        if not _holds_template(value):
            yield from _literal(name, spec, value, path)
        elif not _may_fit(spec.type, given := self._type_of(value, path)):
            hint = {"string": "convert it with | string", "integer": "convert it with | int"}.get(spec.type, "")
            yield _mismatch(f"{name!r} must be {TYPE_WORDS[spec.type]}, but this gives {TYPE_WORDS[given]}", path, hint)

    def _type_of(self, value: Any, path: KeyPath) -> FieldType:
        if not isinstance(value, str):
            return type_of(value)
        try:
            expression = parse(value).expression
        except TemplateError:
            return "any"
        match expression:
            case None | syntax.Concat():
                return "string"
            case syntax.Compare() | syntax.Not() | syntax.Test():
                return "boolean"
            case syntax.Const():
                return type_of(expression.value)
            case syntax.Name(name=name) if name not in self._scopes.local_names(path):
                return self._flow.state[name].type if name in self._flow.state else _BUILT_IN_TYPES.get(name, "any")
        return "any"


def _one_write(field: StateField) -> FieldSpec:
    """The rules for one write. With a reducer, the field's own rules are about the combined value."""
    if field.reducer == "replace":
        return field
    kind: FieldType = "any" if field.reducer == "append" else "object" if field.reducer == "merge" else field.type
    return FieldSpec(type=kind, default=None) if field.takes_null else FieldSpec(type=kind)
