"""Reading and editing a flow piece by piece gives what the whole text gives."""

import random

import pytest

from branchline.language import edits
from branchline.language.outline import outline
from branchline.language.reading import read
from branchline.service.programs.folders import examples_folder, list_flows
from branchline.ui.design.pieces import cut

AWKWARD = """\
---
nodes:   # the steps

    # First.
    a:
        type: reply
        text: |+
            kept

        next: [b, 'c d']   # both
# At the margin.
    b: {type: set,
        values: {x: 1}}
    'c d':
        type: llm
        prompt: "two
          lines"
        next:
        - if: x
          to: a

# Of the state.
state: {x: integer}"""
FLOWS = {
    "awkward": AWKWARD,
    "ends in a node": "name: A\nnodes:\n  a:\n    type: reply\n    text: Hi\n  b:\n    type: reply\n    text: Bye",
    **{name: path.read_text("utf-8") for name, path in list_flows(examples_folder()).items()},
}
SLIPS = [
    *"\"'[]{}#:-?|&*\t\n ",
    "\n  ",
    "\n    ",
    "\n---\n",
    "\nnodes:\n",
    "\n  a:\n",
    "\n    b: {}\n",
    " &x ",
    " *x",
    "\u2028",
]
VALUES = ["word", "", " padded ", "{{ x }}: #1", "true", "1.10", 7, 2.5, False, "中文 😀"]


def paths_in(value, path=()):
    """Every place that holds a value, and a new key in every mapping."""
    if isinstance(value, dict):
        yield (*path, "added")
    for step, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, step)
        yield from paths_in(item, (*path, step))


@pytest.mark.parametrize("name", FLOWS)
def test_a_mistyped_text_is_read_as_the_whole_would_be_or_is_not_cut(name):
    dice, original, were_cut = random.Random(name), FLOWS[name], 0
    for _ in range(300 if len(original) < 1000 else 20):
        place = dice.randrange(original.index("nodes:"), len(original))
        text = original[:place] + dice.choice(SLIPS) + original[place + dice.randrange(3) :]
        if pieces := cut(text):
            were_cut += 1
            assert pieces.data == edits.read(text), text
            assert outline(pieces.flow) == outline(read(text).flow), text
    assert were_cut or cut(original) is None


@pytest.mark.parametrize("name", FLOWS)
def test_a_value_set_in_its_piece_gives_the_same_text_as_in_the_whole(name):
    dice, text = random.Random(name), FLOWS[name]
    if (pieces := cut(text)) is None:
        assert "*" in text, "only an alias keeps a well-formed flow from being cut"
        return
    paths, were_quick = list(paths_in(pieces.data)), 0
    for path in dice.sample(paths, min(len(paths), 40)):
        value = dice.choice(VALUES)
        if quick := pieces.with_scalar(path, value):
            were_quick += 1
            assert quick == edits.set_value(text, path, value), path
    assert were_quick


def test_nodes_that_share_an_anchor_are_not_cut_apart():
    assert cut("nodes:\n  a: &same {type: reply, text: Hi}\n  b: *same\n") is None
