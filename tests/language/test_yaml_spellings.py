"""YAML 1.2 that libyaml alone would refuse."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from branchline.language import edits, respelling
from branchline.language.parsing import parse

FLOW = """\
x-shared: &通用.reply {type: reply, next:}
\t
start:
-\ta
nodes:
\t# the first
  a:
    <<: *通用.reply
    text: |
      \tindented
      plain
  \t
  b: {next:, <<: *通用.reply, text: "{{ oops }}"}
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("a: 1\n\t\nb:\n \t \n  c: 'x'\n\t", {"a": 1, "b": {"c": "x"}}),
        ("a: one\n\t\n  two", {"a": "one\ntwo"}),
        ("a: |\n  x\n\t\t\t# note\nb: 1\n\t# note", {"a": "x\n", "b": 1}),
        ("a:\n-\tx\n- \t[y]\n- -\t'z'\n-\t\n  k: v", {"a": ["x", ["y"], ["z"], {"k": "v"}]}),
        ("a: |\n  \tx\n  y\n  \t\n  -\tz\n  \t# t\n", {"a": "\tx\ny\n\t\n-\tz\n\t# t\n"}),
        ("a: &b >- # note\n\n  \tx\n  y\n  z\nc: *b", {"a": "\n\tx\ny z", "c": "\n\tx\ny z"}),
        ("a:\n  - |1\n    x\n\t\n   y\n\t\nb: 1", {"a": [" x\n\ny\n"], "b": 1}),
        ("a: {next:}\nb: {c:, d: [e:]}", {"a": {"next": None}, "b": {"c": None, "d": [{"e": None}]}}),
        ("a: &通用 1\nb: &base.reply 2\nc: [*通用, *base.reply]", {"a": 1, "b": 2, "c": [1, 2]}),
        ("a: &x:y 1\nb: &x@y 2\nc: *x:y", {"a": 1, "b": 2, "c": 1}),
        ("a: x[1:] &b.c\nb: ['{d:}', x *e.f]\n\t", {"a": "x[1:] &b.c", "b": ["{d:}", "x *e.f"]}),
    ],
)
def test_it_is_read_as_yaml_1_2_says(text, data, ending):
    document = parse(text.replace("\n", ending))
    assert (document.faults, document.data) == ((), data)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("a:\n\tb: 1", 2, "indent with spaces"),
        ("a: |\n  x\n\ty", 3, "indent with spaces"),
        ("a:\n-\tb:\n    c: 1", 2, "put a space after the '-'"),
        ("a: {b:[1]}", 1, "put a space after the colon"),
        ("a: {b: c:}", 1, "ends with ':'"),
        ("a: &it's 1", 1, "anchor's name"),
        ("a: x\u2028y\nb: 1", 1, "invisible line separator"),
        ('a: "\\ud83d\\ude00"', 1, "write the character itself"),
        ("a: &通用 {b:}\n\t\nc: *通用.d", 3, "no anchor &通用.d"),
        ("a: &通用 {b:}\n\t\nc: d: e\nf: 1", 3, "holds ': '"),
        ("a: &通用 {b:}\n\t\nc: [d}\nf: 1", 3, "brackets"),
    ],
)
def test_what_cannot_be_read_is_named_on_its_line(problems, text, line, words):
    [problem] = problems(text.encode())
    assert problem.line == line
    assert words in f"{problem.message} {problem.hint}"


def test_a_finding_points_at_the_text_as_written(problems):
    [problem] = [it for it in problems(FLOW.encode()) if it.severity == "error"]
    assert (problem.line, FLOW.split("\n")[12][problem.column - 1 : problem.end_column - 1]) == (13, "oops")


@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        (("nodes", "b", "next"), "a", "{next:, ", "{next: a, "),
        (("nodes", "b", "text"), "x y", "{{ oops }}", "x y"),
        (("x-shared", "next"), "end", "next:}", "next: end}"),
        (("start", 0), "b", "-\ta", "-\tb"),
        (("nodes", "a", "text"), "one\ntwo\n", "\tindented\n      plain", "one\n      two"),
    ],
)
def test_an_edit_changes_nothing_else(path, value, old, new):
    assert edits.set_value(FLOW, path, value) == FLOW.replace(old, new)


_PIECES = ["a: ", "\n", "\n  ", "\t", " ", "-", "|", ">", '"', "x", "#", "[", "]", "{", "}", ",", ":", "*a.b"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(["k: |\n  x%s\n", 'k: "%s"', "k: x%s"]), st.lists(st.sampled_from(_PIECES), max_size=8))
def test_what_libyaml_reads_is_read_alike(frame, pieces):
    def essence(events):
        return [(type(it), getattr(it, "value", None), it.start_mark.index, it.end_mark.index) for it in events]

    text = frame % "".join(pieces)
    try:
        expected = essence(yaml.parse(text, Loader=yaml.CBaseLoader))
    except yaml.YAMLError:
        return
    assert essence(respelling.events(text)) == expected
