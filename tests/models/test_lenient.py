"""A model's values, read as they were meant where only one meaning is possible."""

import pytest

from branchline.errors import InvalidValue
from branchline.graph.models.structured import read_values
from branchline.language.lenient import as_meant

ROOM = {"type": "object", "properties": {"beds": {"type": "integer"}, "view": {"type": "boolean"}}}
TOPICS = {"type": "object", "properties": {"topics": {"type": "array"}}, "required": ["topics"]}


def read(rules, value):
    schema = {"properties": {"it": rules}, "required": ["it"], "$defs": {"Room": ROOM}}
    return as_meant({"it": value}, schema)["it"]


@pytest.mark.parametrize(
    ("rules", "given", "meant"),
    [
        ({"type": "integer"}, " 3 ", 3),
        ({"type": "integer"}, "３", 3),
        ({"type": "integer"}, "9007199254740993", 9007199254740993),
        ({"type": "integer"}, {"value": "3"}, 3),
        ({"type": "number"}, "-2.50", -2.5),
        ({"type": "boolean"}, "False", False),
        ({"type": "array"}, '["a", 1]', ["a", 1]),
        ({"type": "array"}, "['a', None]", ["a", None]),
        ({"type": "object"}, '{"a": 1}', {"a": 1}),
        ({"type": "string"}, 101, "101"),
        ({"type": "string", "enum": ["Suite", "twin"]}, "suite ", "Suite"),
        ({"enum": [101, 102]}, "101", 101),
        ({"type": ["integer", "null"]}, "3", 3),
        ({"type": "array", "items": {"$ref": "#/$defs/Room"}}, [{"beds": "2", "view": None}], [{"beds": 2}]),
        ({"anyOf": [{"$ref": "#/$defs/Room"}, {"type": "null"}]}, '{"view": "true"}', {"view": True}),
    ],
)
def test_one_meaning(rules, given, meant):
    assert repr(read(rules, given)) == repr(meant)


@pytest.mark.parametrize(
    ("rules", "given"),
    [
        ({"type": "integer"}, "1,000"),
        ({"type": "integer"}, "2.5"),
        ({"type": "integer"}, "10²"),
        ({"type": "integer"}, True),
        ({"type": "integer"}, None),
        ({"type": "integer"}, {"cents": 300}),
        ({"type": "number"}, "NaN"),
        ({"type": "number"}, "$5"),
        ({"type": "boolean"}, "1"),
        ({"type": "array"}, "a, b"),
        ({"type": "array"}, "[" * 5000),
        ({"type": "string"}, "007"),
        ({"type": "string"}, True),
        ({"type": "string", "enum": ["us", "US"]}, "Us"),
        ({"type": ["string", "integer"]}, "3"),
        ({}, "3"),
    ],
)
def test_anything_else_stays_as_it_came(rules, given):
    assert repr(read(rules, given)) == repr(given)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"beds": None, "view": ""}, {}),
        ({"arguments": {"beds": "2"}}, {"beds": 2}),
        ({"properties": '{"beds": 2}'}, {"beds": 2}),
        ({"a": {"b": {"beds": 2}}}, {"a": {"b": {"beds": 2}}}),
        ({"rooms": None}, {"rooms": None}),
    ],
)
def test_nulls_and_one_wrapper(given, meant):
    assert as_meant(given, ROOM) == meant


@pytest.mark.parametrize(
    ("text", "schema", "values"),
    [
        ('```json\n[{"n": 1}, {"n": 2}]\n```', TOPICS, {"topics": [{"n": 1}, {"n": 2}]}),
        ('{"result": {"topics": []}}', TOPICS, {"topics": []}),
        ('{"beds": null}', ROOM, {}),
    ],
)
def test_a_structured_reply(text, schema, values):
    assert read_values(text, schema) == values


@pytest.mark.parametrize(
    ("text", "schema"),
    [("{}", ROOM), ('{"error": "no idea"}', ROOM), ("See [1].", TOPICS), ("[1]", ROOM), ('{"beds": NaN}', ROOM)],
)
def test_a_reply_with_none_of_the_wanted_values_does_not_fit(text, schema):
    with pytest.raises(InvalidValue):
        read_values(text, schema)
