import pytest

from branchline.errors import Refused
from branchline.language import edits

SETS = {
    "a comment and its alignment stay": ("a:    1   # one\n", ["a"], 2, "a:    2   # one\n"),
    "quotes stay": ("a: 'x'\nb: \"y\"\n", ["a"], "it's", "a: 'it''s'\nb: \"y\"\n"),
    "text that looks typed is quoted": ("a: x\n", ["a"], "no", 'a: "no"\n'),
    "a hash is quoted": ("a: x\n", ["a"], "issue #4", 'a: "issue #4"\n'),
    "a pattern takes single quotes": ("a: 1\n", ["a"], "[a-z]\\d", "a: '[a-z]\\d'\n"),
    "true is not 1": ("a: 1\n", ["a"], True, "a: true\n"),
    "the same value changes nothing": ("a: ~\nb: 1.0\n", [], {"b": 1, "a": None}, "a: ~\nb: 1.0\n"),
    "an empty value gets its space": ("a:  # later\nb:\n", ["a"], "x", "a: x  # later\nb:\n"),
    "lines become a block": ("a: x  # c\nb: 1\n", ["a"], "one\n\ntwo\n", "a: |  # c\n  one\n\n  two\nb: 1\n"),
    "a block keeps its indentation": (
        "a: |\n     x\n     y\n\nb: 1\n",
        ["a"],
        "x\nz",
        "a: |-\n     x\n     z\n\nb: 1\n",
    ),
    "a block would swallow a comment": ("a: x\n    # c\n", ["a"], "1\n2", 'a: "1\\n2"\n    # c\n'),
    "wrapped text keeps its breaks": (
        "a: >-\n  one two\n  three\n",
        ["a"],
        "one 2 2 three",
        "a: >-\n  one 2 2\n  three\n",
    ),
    "parents take the file's indentation": ("a:\n    b: 1\n", ["c", "d"], 2, "a:\n    b: 1\nc:\n    d: 2\n"),
    "a section goes above the nodes": (
        "# top\nnodes: {}\n",
        ["state", "n"],
        "any",
        "# top\nstate:\n  n: any\nnodes: {}\n",
    ),
    "brackets keep their spacing": ("a: { b: 1 }\n", ["a", "c"], "x, y", 'a: { b: 1, c: "x, y" }\n'),
    "brackets over several lines": ("a: {\n  b: 1  # c\n}\n", ["a", "d"], 2, "a: {\n  b: 1,  # c\n  d: 2\n}\n"),
    "a name becomes routes": ("a: b # c\n", ["a"], [{"if": "x", "to": "b"}], "a: # c\n  - {if: x, to: b}\n"),
    "CRLF, a mark and no last break": ("\ufeffa: 😀\r\nb: 1", ["c"], 2, "\ufeffa: 😀\r\nb: 1\r\nc: 2"),
    "what a form left empty has no style": (
        'a:\n  - {}\nb: ""\n',
        [],
        {"a": [{"c": 1}], "b": "x"},
        "a:\n  - c: 1\nb: x\n",
    ),
    "an empty file": ("# soon\n", ["a"], 1, "# soon\na: 1\n"),
    "a kept blank line stays in its block": ("a: |+\n  x\n\n", ["b"], 1, "a: |+\n  x\n\nb: 1\n"),
    "an anchor's aliases follow it": ("a: &x 1\nb: *x\n", ["a"], 2, "a: &x 2\nb: *x\n"),
    "a new key reaches those who merge": (
        "a: &x {p: 1}\nb: {<<: *x}\n",
        ["a", "q"],
        2,
        "a: &x {p: 1, q: 2}\nb: {<<: *x}\n",
    ),
    "an alias changes alone": ("a: &x 1\nb: *x\n", ["b"], 2, "a: &x 1\nb: 2\n"),
    "an alias keeps the rest": (
        "a: &x {p: 1, q: 1}\nb: *x\n",
        ["b", "q"],
        2,
        "a: &x {p: 1, q: 1}\nb:\n  <<: *x\n  q: 2\n",
    ),
    "an inherited key is overridden": (
        "a: &x {p: 1}\nb:\n  <<: *x\n",
        ["b", "p"],
        2,
        "a: &x {p: 1}\nb:\n  <<: *x\n  p: 2\n",
    ),
}
DELETES = {
    "its own comment goes, the next one's stays": (
        "x:\n  # on a\n  a: 1\n  # on b\n  b: 2\n",
        ["x", "a"],
        "x:\n  # on b\n  b: 2\n",
    ),
    "the file's header stays": ("# header\na: 1\nb: 2\n", ["a"], "# header\nb: 2\n"),
    "one blank line is left": ("a: 1\n\nb: 2\n\nc: 3\n", ["b"], "a: 1\n\nc: 3\n"),
    "a hash in a block is not a comment": ("a: |\n  # text\nb: 2\n", ["b"], "a: |\n  # text\n"),
    "the key after a dash": ("a:\n- p: 1\n  q: 2\n", ["a", 0, "p"], "a:\n- q: 2\n"),
    "the only entry": ("a:  # c\n  b: 1\nd: 2\n", ["a", "b"], "a: {}  # c\nd: 2\n"),
    "the last in brackets": ("a: [x,  y, z]\n", ["a", 2], "a: [x,  y]\n"),
    "a line in brackets": ("a: [\n  x, # 1\n  y, # 2\n]\n", ["a", 0], "a: [\n  y, # 2\n]\n"),
    "an anchor leaves its value to its aliases": ("a: &x [1]\nb: *x\n", ["a"], "b: [1]\n"),
    "an inherited key": ("a: &x {p: 1, q: 2}\nb:\n  <<: *x\n", ["b", "p"], "a: &x {p: 1, q: 2}\nb:\n  q: 2\n"),
    "what is not there": ("a: 1\n", ["b", "c"], "a: 1\n"),
}


@pytest.mark.parametrize(("text", "path", "value", "expected"), SETS.values(), ids=SETS)
def test_setting_a_value(text, path, value, expected):
    assert edits.set_value(text, path, value) == expected


@pytest.mark.parametrize(("text", "path", "expected"), DELETES.values(), ids=DELETES)
def test_deleting(text, path, expected):
    assert edits.delete(text, path) == expected


def test_a_new_item_is_written_like_its_neighbours():
    assert edits.insert("a:\n- p: 1\n", ["a"], {"p": 2, "q": 3}) == "a:\n- p: 1\n- p: 2\n  q: 3\n"
    assert edits.insert("a:\n  - {p: 1}\n", ["a"], {"p": 2}, 0) == "a:\n  - {p: 2}\n  - {p: 1}\n"
    assert edits.insert("a: 1\n", ["b"], "x") == "a: 1\nb: [x]\n"


def test_a_moved_item_takes_its_comments_along():
    text = "a:\n  - x: 1\n  - x: 2\n  # third\n  - x: '3'  # three\n"
    assert edits.move(text, ["a", 2], 0) == "a:\n  # third\n  - x: '3'  # three\n  - x: 1\n  - x: 2\n"


def test_a_renamed_key_keeps_its_place_and_its_value_as_written():
    assert edits.rename_key("a: 1\n'b':  0x1 # c\nd: 2\n", ["b"], "e") == "a: 1\n'e':  0x1 # c\nd: 2\n"


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: edits.set_value("a: [1\n", ["a"], 2), "fix the YAML first: line 1"),
        (lambda: edits.set_value("a: 1\na: 2\n", ["a"], 3), "line 2: duplicate key"),
        (lambda: edits.set_value("- 1\n", ["a"], 3), "must be a mapping"),
        (lambda: edits.set_value("a: 1\n", ["a", "b"], 2), "a has no place for 'b'"),
        (lambda: edits.set_value("a: [1]\n", ["a", 5], 2), "a has no place for 5"),
        (lambda: edits.set_value("a: 1\n", ["a"], float("nan")), "not a finite number"),
        (lambda: edits.set_value("a: 1\n", ["a"], "x" * 2_000_001), "over 2,000,000"),
        (lambda: edits.insert("a: 1\n", ["a"], 2), "a is not a list"),
        (lambda: edits.move("a: [1]\n", ["a", 3], 0), r"no entry at a\[3\]"),
        (lambda: edits.rename_key("a: 1\nb: 2\n", ["a"], "b"), "already a 'b'"),
    ],
)
def test_an_impossible_edit_is_refused_with_the_reason(edit, message):
    with pytest.raises(Refused, match=message):
        edit()
