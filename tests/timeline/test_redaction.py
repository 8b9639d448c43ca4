import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from branchline.service.history.redaction import MASK, Redaction


def hiding(value):
    return Redaction(["secret"], [{"secret": value}])


@pytest.mark.parametrize(
    ("value", "text", "shown"),
    [
        ("AB-1234", "Card ab-1234, or xAB-1234x", "Card •••, or x•••x"),
        ("张三", "你好张三先生", "你好•••先生"),
        ("US", "We use US rates", "We use ••• rates"),
        (7, "7 of 17, at 7pm", "••• of 17, at •••pm"),
        (125000, "¥125,000 or 125000.00", "¥••• or •••"),
        (1200.0, "1200 euros", "••• euros"),
        ("12 Elm St\nOslo", "to 12 Elm St Oslo, in Oslo", "to •••, in •••"),
        ('say "hé"', r'got {"a": "say \"h\u00e9\""}', 'got {"a": "•••"}'),
        ("a@b.example", "GET /?to=a%40b.example", "GET /?to=•••"),
        ({"name": "Ann Lee", "cards": ["4111"]}, "Ann Lee pays by 4111", "••• pays by •••"),
        ("4111 1111 1111", "Paid with 4111 11…", "Paid with •••…"),
        ("a.*(b", "a.*(b but not axxb", "••• but not axxb"),
        ("İzmir Yolu", "at İzmir Yolu", "at •••"),
        ("", "nothing to hide…", "nothing to hide…"),
    ],
)
def test_a_value_is_masked_however_it_is_written(value, text, shown):
    assert hiding(value).apply(text) == shown


def test_a_field_is_masked_by_name_at_any_depth_even_when_it_is_yes_or_no():
    data = {"rows": [{"secret": True, "other": True}], "sub/secret": 0, "result": '{"secret": false, "id": 5}'}
    assert Redaction(["secret"], [data]).apply(data) == {
        "rows": [{"secret": MASK, "other": True}],
        "sub/secret": MASK,
        "result": f'{{"secret": "{MASK}", "id": 5}}',
    }


def test_a_value_copied_into_another_field_or_key_is_masked_there():
    assert hiding(4111).apply({"copy": 4111, "4111": "paid", "count": 3}) == {"copy": MASK, MASK: "paid", "count": 3}


def test_a_field_found_only_inside_a_tool_result_is_masked_in_the_reply():
    assert Redaction(["reference"], ['{"reference": "H-77"}']).apply("Booked as H-77.") == "Booked as •••."


@settings(derandomize=True, max_examples=200, deadline=None)
@given(secret=st.text(st.characters(categories=["L", "N", "Zs", "Pd", "Ps"]), min_size=4), around=st.text())
def test_no_text_value_survives_in_any_text(secret, around):
    secret = f"k{secret}k"
    masked = hiding(secret).apply([f"{around}{secret}{around}", json.dumps({"note": secret})])
    assert secret not in masked[0]
    assert json.loads(masked[1]) == {"note": MASK}
