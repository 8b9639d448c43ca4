import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jinja2.sandbox import SandboxedEnvironment

from branchline.errors import TemplateError
from branchline.language.templates import holds, names_in, render, render_text
from branchline.language.templates.filters import FILTERS, TESTS
from support.expressions import NUMBERS_AND_FILTERS, VALUES

SCOPE = {
    "n": 120,
    "word": "42",
    "nothing": None,
    "名字": "小明",
    "order": {"items": ["tea", "Cake"], "get": 1, "1": "first"},
    "fares": [{"id": "b", "price": 1200}, {"id": "a", "price": 800}],
}


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{{ n }}", 120),
        ("{{ n }}\n", 120),
        ("{{ word }}", "42"),
        (" {{ n }}", " 120"),
        ("{{ 1 }}.{{ 10 }}", "1.10"),
        ("{{ 名字 }}!", "小明!"),
        ("{{ order.items }}", ["tea", "Cake"]),
        ("{{ order[1] }}", "first"),
        ("[{{ nothing }}] {{ true }} {{ [名字, null] }}", '[] true ["小明", null]'),
        ("{{ {'a': 1}.get('a', 'nobody') }}", 1),
        ("{{ order.get('z', 'nobody') }}", "nobody"),
        ("{{ nothing.get('z') }}", None),
        ("{{ nothing.style.deep | default('plain') }}", "plain"),
        ("{{ [] | first | default(0) }}", 0),
        ("{{ order.z is defined }}", False),
        ("{{ fares | selectattr('price', '<', 1000) | map(attribute='id') | list }}", ["a"]),
        ("{{ '{\"a\": [1]}' | fromjson }}", {"a": [1]}),
        ("{{ 'a, b' | split(',') | map('trim') }}", ["a", "b"]),
        ("{{ 'Yes please' is matching('^yes') and 名字 is chinese }}", True),
        ("{% for k, v in {'a': 1} | items %}{{ k }}={{ v }}{% endfor %}", "a=1"),
        ("no braces {# here", "no braces {# here"),
        ({"deep": ["{{ n }}", 3]}, {"deep": [120, 3]}),
    ],
)
def test_a_template_gives_plain_data(template, expected):
    assert repr(render(template, SCOPE)) == repr(expected)


@pytest.mark.parametrize(("expression", "expected"), NUMBERS_AND_FILTERS.items())
def test_an_expression_means_the_same_in_a_template_and_in_a_condition(expression, expected):
    assert repr(render("{{ " + expression + " }}", VALUES)) == repr(expected)
    assert holds(expression, VALUES) == bool(expected)


@pytest.mark.parametrize(
    "template",
    [
        "{{ n * 1.5 }} {{ n / 50 }} {{ n // 50 }} {{ -n % 7 }} {{ word ~ n }} {{ '-' * 3 }} {{ word[::-1] }}",
        "{% for f in fares if f.price > 0 %}{{ loop.index }}{{ f.id }}{{ ',' if not loop.last }}{% endfor %}",
        "{% for x in [] %}x{% else %}none{% endfor %}{% for i in range(1, 6, 2) %}{{ i }}{% endfor %}",
        "{% if n < 5 %}a{% elif 100 < n <= 120 %}b{% else %}c{% endif %}",
        "{% set x = 1 %}{% for i in [5] %}{% set x = i %}{{ x }}{% endfor %}{{ x }}{% raw %}{{ x }}{% endraw %}",
        "{{ order['items'] | sort | join(', ') }} {{ (fares | min(attribute='price')).id }}",
        "{{ fares | sum(attribute='price') }} {{ '%.2f %s' | format(n, word) }} {{ 2.567 | round(1) }}",
        "{{ word | int + 1 }} {{ 'x' | int(7) }} {{ '3.9' | int }} {{ ' a b ' | trim | title | replace('A', 'c') }}",
        "{{ [1, 2, 1, 3] | unique | reject('even') | join }} {{ '' or 'x' }} a  {{- 'b' -}}  c",
        "{% for id, same in (fares + fares) | groupby('id') %}{{ id }}{{ same | length }}{% endfor %}",
        "{% for g in fares | groupby('kind', 'any') %}{{ g.grouper }}{{ g.list | length }}{% endfor %}",
        "{% for row in range(5) | batch(2, '-') %}{{ row | join }};{% endfor %} {{ 42.01 | round(0, 'ceil') }}",
    ],
)
def test_what_is_supported_prints_as_in_jinja(template):
    assert render_text(template, SCOPE) == SandboxedEnvironment().from_string(template).render(SCOPE)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{{ wrod }}", "unknown name 'wrod', did you mean 'word'?"),
        ("{{ [order.itmes] }}", "no key 'itmes', did you mean 'items'?"),
        ("{% if order.paid %}x{% endif %}", "no key 'paid'"),
        ("{{ 'many' > 5 }}", 'cannot compare text with a whole number; "many" is not a number'),
        ("{{ 1e308 * 10.0 }}", "too large"),
        ("{{ 1.5 | round(0, 'up') }}", "the method is 'common', 'ceil' or 'floor', not 'up'"),
        ("{{ fares | batch(0) }}", "at least 1 item"),
        ("{{ fares | groupby('prise') }}", "did you mean 'price'?"),
        ("{{ word | regex_replace('(') }}", "is not a regular expression"),
        (r"{{ word | regex_replace('4', '\\2') }}", "does not fit the pattern '4'"),
        ("{{ '```\n1\n```\n```\n2\n```' | fromjson }}", "Extra data"),
        ("{{ word + 1 }}", "join text with ~"),
        ("{{ 1 / 0 }}", "division by zero"),
        ("{{ 'many' | int }}", '"many" is not a number'),
        ("{{ word.upper() }}", "write `value | upper`"),
        ("{{ word | uper }}", "did you mean 'upper'?"),
        ("{{ word | replace }}", "missing a required argument"),
        ("{{ word.__class__ }}", "text has no key '__class__'"),
        ("{{ order.items.append(1) }}", "cannot call functions"),
        ("{% include 'other' %}", "only the tags"),
        ("{{ n = 1 }}", "compare with =="),
    ],
)
def test_a_mistake_is_named_with_its_repair(template, message):
    with pytest.raises(TemplateError, match=re.escape(message)):
        render(template, SCOPE)


@pytest.mark.parametrize(
    "template",
    [
        "{{ 9 ** (9 ** 9) }}",
        "{{ 'x' * 2000000000 }}",
        "{{ [[[1] * 1000] * 1000] * 1000 }}",
        "{{ range(10000000000) }}",
        "{{ '%2000000000d' | format(1) }}",
        "{{ ('x' * 9999) | replace('x', 'y' * 9999) }}",
        "{{ range(9999) | join('y' * 9999) }}",
        "{{ [1] | tojson(2000000000) }}",
        "{{ ('x' * 9999) | regex_replace('', 'y' * 9999) }}",
        r"{{ ('x' * 99999) | regex_replace('(?=(.*))', '\\1') }}",
        r"{{ ('x' * 999999) | regex_replace('.+', '\\g<0>' * 9999) }}",
        "{{ ('a' * 99 ~ '!') | regex_replace('^(a|aa)+$') }}",
        "{{ [1] | batch(2000000000, 0) }}",
        "{% set r = range(9999) %}{% for a in r %}{% set b = r | batch(2) %}{% endfor %}",
        "{% set r = range(9999) %}{% for a in r %}{% set b = r | groupby(null) %}{% endfor %}",
        "{{ range(9999) | groupby('x', 'y' * 99999) | length }}",
        "{% set r = range(999) %}{% for a in r %}{% set b = r | map('round', 2000000000, 'ceil') %}{% endfor %}",
        "{% set s = '`' * 99999 ~ '1' %}{% for a in range(9999) %}{{ s | fromjson }}{% endfor %}",
        "{% set s = '1' * 99999 %}{% for a in range(9999) %}{{ 1 == s }}{% endfor %}",
        "{{ ['1' * 99999] in range(9999) | batch(1) }}",
        "{{ range(99999) | map('replace', '', 'y' * 9999) }}",
        "{% set r = range(9999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
        "{% set r = range(9999) %}{% for a in r %}{{ -1 in r }}{% endfor %}",
        "{% set a = 'xx' %}" + "{% set a = a ~ a %}" * 60,
        "{% set a = 9 %}" + "{% set a = a * a %}" * 60,
        "{% set a = ['x' * 999] %}" + "{% set a = [a, a] %}" * 60 + "{{ a }}",
        "{{ " + "(" * 5000 + "1" + ")" * 5000 + " }}",
        "{{ " + "9" * 9000 + " }}",
    ],
    ids=lambda template: template[:40],
)
def test_a_runaway_template_is_stopped(template):
    with pytest.raises(TemplateError):
        render(template, {})


_OPERANDS = st.sampled_from([*SCOPE, "0", "-1", "1.5", "true", "''", "'%s'", "[]", "[[1], 'a']", "{}", "'price'"])


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    _OPERANDS,
    st.sampled_from([f"| {name}" for name in FILTERS] + [f"is {name}" for name in TESTS if name.isalpha()]),
    st.lists(_OPERANDS, max_size=2),
)
def test_any_filter_on_any_value_gives_data_or_a_template_error(value, function, arguments):
    try:
        result = render(f"{{{{ ({value}) {function}({', '.join(arguments)}) }}}}", SCOPE)
    except TemplateError:
        return
    assert isinstance(result, str | int | float | list | dict | None)


def test_data_is_never_rendered_again():
    assert render("{{ said }} {{ [said] }}", {"said": "{{ 7 * 7 }}"}) == '{{ 7 * 7 }} ["{{ 7 * 7 }}"]'


def test_a_result_shares_nothing_with_the_state():
    render("{{ order }}", SCOPE)["items"].clear()
    assert SCOPE["order"]["items"] == ["tea", "Cake"]


def test_only_the_names_used_are_fetched_and_each_once():
    asked = []

    class Lazy(dict):
        def __missing__(self, name):
            asked.append(name)
            return 1

    assert (render("{{ a + a if a else messages }}", Lazy()), asked) == (2, ["a"])


def test_a_condition_is_a_bare_expression_and_braces_are_forgiven():
    conditions = ["n > 100", "{{ n < 100 }}", "nothing", "{'a': {'b': 1}}.a.b"]
    assert [holds(condition, SCOPE) for condition in conditions] == [True, False, False, True]


def test_names_in_leaves_out_loop_variables():
    template = "{% for x in xs %}{{ x.a ~ loop.index ~ y.get(z) }}{% endfor %}"
    assert names_in({"key": [template, "{{ x }}", 3]}) == {"xs", "y", "z", "x"}
    assert names_in(template) == {"xs", "y", "z"}
