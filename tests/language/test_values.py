import dataclasses
import datetime
import re
from decimal import Decimal

import jsonschema
import pytest

from branchline.errors import InvalidValue
from branchline.language import patterns
from branchline.language.fields import FieldSpec
from branchline.language.values import json_schema, parse_duration, plain, validate, validate_all

BOOKING = {
    "hotel": FieldSpec(type="string"),
    "nights": FieldSpec(type="integer", minimum=1, default=1),
    "extras": FieldSpec(type="list", default=None),
}


@pytest.mark.parametrize(
    ("rules", "value", "message"),
    [
        ({"type": "integer"}, True, "'x' must be a whole number, not true"),
        ({"type": "integer"}, "3", "must be a whole number"),
        ({"type": "integer"}, 2.5, "must be a whole number"),
        ({"type": "integer"}, 2**63, "64 bits"),
        ({"type": "number"}, float("nan"), "not a finite number"),
        ({"type": "number", "maximum": 2}, 2.5, "must be at most 2, not 2.5"),
        ({"type": "string"}, None, "must be text, not null"),
        ({"type": "string", "pattern": "^a"}, "ba", "must match the pattern ^a"),
        ({"enum": [1, 2]}, True, "must be one of [1, 2]"),
        ({}, {"key": ["\ud800"]}, "not valid Unicode"),
        ({}, object(), "is not JSON data"),
    ],
    ids=lambda value: ascii(value)[:20] if isinstance(value, str) else "",
)
def test_a_value_that_does_not_fit_is_refused_by_name(rules, value, message):
    with pytest.raises(InvalidValue, match=re.escape(message)):
        validate("x", FieldSpec(**rules), value)


def test_a_whole_float_is_an_integer():
    assert repr(validate("x", FieldSpec(type="integer"), 3.0)) == "3"


def test_defaults_fill_in_and_every_fault_is_named_at_once():
    assert validate_all(BOOKING, {"hotel": "", "extras": None}) == {"hotel": "", "nights": 1, "extras": None}
    with pytest.raises(InvalidValue, match=r"did you mean 'hotel'\?; missing argument 'hotel'; 'nights' must be at"):
        validate_all(BOOKING, {"hotl": "Ritz", "nights": 0})


def test_the_schema_for_a_model_has_the_same_rules():
    validator = jsonschema.Draft202012Validator(json_schema(BOOKING))
    calls = [{"hotel": "Ritz", "extras": [1]}, {}, {"hotel": "Ritz", "nights": 0}, {"hotel": "Ritz", "other": 1}]
    assert [validator.is_valid(call) for call in calls] == [True, False, False, False]


def test_python_results_become_json_data():
    stay = dataclasses.make_dataclass("Stay", ["day", "price"])(datetime.date(2026, 1, 2), Decimal("9.5"))
    assert plain({1: (stay, {"b", "a"})}) == {"1": [{"day": "2026-01-02", "price": 9.5}, ["a", "b"]]}


def test_a_value_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(InvalidValue, match="nested over"):
        plain(loop)


def test_a_duration_needs_its_unit():
    assert [parse_duration(text) for text in ("0.5s", "30m", "1h 30m", "2d")] == [0.5, 1800, 5400, 172800]
    for text in ("30", "", "-1d", "2 days", "999999999w"):
        with pytest.raises(InvalidValue):
            parse_duration(text)


def test_a_catastrophic_pattern_is_stopped(monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SEARCH_SECONDS", 0.02)
    with pytest.raises(InvalidValue, match="took over"):
        validate("x", FieldSpec(pattern="^(a|aa)+$"), "a" * 80 + "!")
    with pytest.raises(InvalidValue, match="repeats"):
        patterns.search("((a{999}){999}){999}", "a")


PATTERNS = [
    "^[A-Za-z]+$",
    "(?i)^ab",
    "(?s)(?m)a.b$",
    r"(?a)^\w+$",
    "(?x) (a) \\1  # twice [ or (more",
    "(?#note)(?i)B|1",
    r"(.)\1",
    r"^(a)(b)\2\061?",
    r"(?P<c>[ab])(?P=c)",
    r"^(?P<c>a)?(?(c)b|1)",
    r"^(a)?(?(1)a|b)",
    r"(b)[]\1(?P<c>]|\\1",
]


@pytest.mark.parametrize("first", PATTERNS)
def test_a_joined_pattern_is_found_exactly_where_both_are(first):
    texts = ["", "ab", "AB", "aa", "aab", "abb", "abb1", "bb", "1", "a\nb\n", "aaé", "bP", "b\x01b", "\\1"]
    for second in PATTERNS:
        both = patterns.joined(first, second)
        wanted = [text for text in texts if re.search(first, text) and re.search(second, text)]
        assert [text for text in texts if patterns.search(both, text)] == wanted, both
        assert [text for text in texts if re.search(both, text)] == wanted, both
