"""Random edits of documents written in random styles. The writer here shares no code with the editor."""

import copy
import json
import random

import pytest
import yaml

from branchline.language import edits
from branchline.language.parsing import parse

WORDS = ["alpha", "two words", "审批", "😀 x", "it's", "b-2"]
AWKWARD = [
    *[
        "",
        " lead",
        "trail ",
        "no",
        "1.10",
        "010",
        "1e3",
        "~",
        "2026-01-02",
        "a: b",
        "a #b",
        "#",
        "- x",
        "*x",
        "&y",
        "!z",
    ],
    *[
        "{{ x }}",
        "[a, b]",
        'say "hi"',
        "\\d+",
        "tab\there",
        "\x1b[0m",
        "\x85",
        "\u2028",
        "\ufeff",
        "---",
        "<<",
        "%",
        "?",
    ],
    *["one\ntwo", "one\n\n  two\n", "  one\ntwo", "one\n\n", "\none", "\n", "a\r\nb", "# x\n# y", "x \n y ", "a\n \nb"],
    *[0, -3, 2.5, 1e20, True, False, None, [], {}],
]


class Writer:
    """Writes a document, and notes the lines on which each entry stands, its comment included."""

    def __init__(self, rng, anchors):
        self.rng, self.lines, self.spans, self.serial = rng, [], {}, 0
        self.anchors = {} if anchors else None

    def unique(self, prefix):
        self.serial += 1
        return f"{prefix}{self.serial}"

    def comment(self):
        return f"{' ' * self.rng.randint(1, 3)}# {self.unique('note')}" if self.rng.random() < 0.4 else ""

    def word(self):
        word = self.unique(self.rng.choice(WORDS))
        quoted = "'" + word.replace("'", "''") + "'"
        return self.rng.choice([word, word, f'"{word}"', quoted, self.unique("1"), self.unique("0.5")])

    def inline(self, depth):
        kind, pad = self.rng.random(), self.rng.choice(["", " "])
        if kind < 0.6 or depth > 2:
            return self.word()
        parts = [self.inline(depth + 1) for _ in range(self.rng.randint(1, 3))]
        if kind < 0.8:
            return f"[{pad}{', '.join(parts)}{pad}]"
        return "{" + pad + ", ".join(f"{self.unique('k')}: {part}" for part in parts) + pad + "}"

    def collection(self, path, column, is_list, opening=None):
        mappings = [name for name, kind in (self.anchors or {}).items() if kind == "mapping"]
        if mappings and not is_list and opening is None and self.rng.random() < 0.3:
            self.lines.append(f"{' ' * column}<<: *{self.rng.choice(mappings)}")
        for index in range(self.rng.randint(1 if path else 2, 4)):
            if index and self.rng.random() < 0.2:
                self.lines.append("")
            first = len(self.lines)
            if not opening and (path or index) and self.rng.random() < 0.3:
                self.lines.append(f"{' ' * column}# {self.unique('about')}")
            step = index if is_list else self.unique("k")
            self.value((*path, step), column, (opening or " " * column) + ("-" if is_list else f"{step}:"))
            self.spans[(*path, step)], opening = (first, len(self.lines)), None

    def value(self, path, column, head):
        rng, in_list = self.rng, isinstance(path[-1], int)
        kinds = ["inline"] * 4 + ["block", "wrapped", "lines", "empty"] + ["mapping", "list"] * (3 - len(path))
        kind = rng.choice(kinds + ["alias"] * 2 * bool(self.anchors))
        anchor = self.unique("a") if self.anchors is not None and kind != "alias" and rng.random() < 0.4 else None
        head += f" &{anchor}" if anchor else ""
        inner = column + rng.choice([2, 2, 4])
        indent = " " * inner
        if kind == "alias":
            self.lines.append(f"{head} *{rng.choice(list(self.anchors))}{self.comment()}")
        elif kind == "inline":
            self.lines.append(f"{head}{' ' * rng.randint(1, 3)}{self.inline(len(path))}{self.comment()}")
        elif kind == "empty":
            self.lines.append(head + (" ~" if in_list else "") + self.comment())
        elif kind == "block":
            header = rng.choice(["|", "|-", ">", ">-", "|+"])
            self.lines += [f"{head} {header}{self.comment()}", indent + self.unique("a b "), f"{indent}# text"]
        elif kind == "wrapped":
            quote = rng.choice(["", "'", '"'])
            self.lines += [f"{head} {quote}{self.unique('long')} text", f"{indent}goes on{quote}{self.comment()}"]
        elif kind == "lines":
            self.lines += [f"{head} [", f"{indent}{self.word()},{self.comment()}"]
            self.lines += [f"{indent}{self.word()}{rng.choice(['', ','])}{self.comment()}", f"{indent}]"]
        elif in_list and not anchor and rng.random() < 0.7:
            self.collection(path, column + 2, kind == "list", head + " ")
        else:
            self.lines.append(head + self.comment())
            flush = kind == "list" and not in_list and rng.random() < 0.4
            self.collection(path, column if flush else inner, kind == "list")
        if anchor:
            self.anchors[anchor] = kind


def document(rng, anchors=False):
    writer = Writer(rng, anchors)
    writer.lines += rng.choice([[], ["# header"], ["---"]])
    writer.collection((), 0, False)
    newline = rng.choice(["\n", "\r\n"])
    text = newline.join(writer.lines) + newline
    return rng.choice(["", "\ufeff"]) + text, writer.spans


def places(value, path=()):
    if isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, step)
            yield from places(item, (*path, step))


def at(data, path):
    for step in path:
        data = data[step]
    return data


def any_value(rng, depth=0):
    kind = rng.random()
    if kind < 0.7 or depth > 1:
        return copy.deepcopy(rng.choice(AWKWARD + WORDS))
    items = [any_value(rng, depth + 1) for _ in range(rng.randint(1, 3))]
    return items if kind < 0.85 else {f"{rng.choice(AWKWARD)}": item for item in items}


def random_edit(rng, text):
    """The new text, the data wanted, the entry whose lines may change, and the place that must be right."""
    data = json.loads(json.dumps(edits.read(text)))
    path, value = rng.choice(list(places(data))), any_value(rng)
    parent, step = at(data, path[:-1]), path[-1]
    in_list = isinstance(parent, list)
    action = rng.choice(["set", "set", "reword", "delete", "add", "move" if in_list else "rename"])
    if action == "reword" and isinstance(parent[step], str):
        value = parent[step].replace(" ", f" {rng.choice(AWKWARD)} ", 1)
    if action in ("set", "reword"):
        parent[step] = value
        return edits.set_value(text, path, value), data, path, path
    if action == "delete":
        del parent[step]
        return edits.delete(text, path), data, path if parent else path[:-1], path[:-1]
    if action == "move":
        parent.insert(index := rng.randrange(len(parent)), parent.pop(step))
        return edits.move(text, path, index), data, path[:-1], path[:-1]
    if action == "rename":
        parent[name := f"new {rng.random()}{rng.choice(AWKWARD)}"] = parent.pop(step)
        return edits.rename_key(text, path, name), data, path, path[:-1]
    if in_list:
        parent.insert(index := rng.randint(0, len(parent)), value)
        return edits.insert(text, path[:-1], value, index), data, (*path[:-1], None), path[:-1]
    parent[name := f"new {rng.random()}"] = value
    return edits.set_value(text, (*path[:-1], name), value), data, (*path[:-1], None), (*path[:-1], name)


def exactly(data):
    return json.dumps(data, sort_keys=True)


def own_lines(spans, path):
    """An entry inside brackets or after a dash shares its lines with its parent."""
    if path and path[-1] is None:
        is_block = any(known[:-1] == path[:-1] for known in spans)
        if is_block and not (path[:-1] and isinstance(path[-2], int)):
            return range(0)
    while path and (path not in spans or (len(path) > 1 and isinstance(path[-2], int))):
        path = path[:-1]
    return range(*spans[path]) if path else range(10**6)


@pytest.mark.parametrize("seed", range(10))
def test_an_edit_gives_the_wanted_data_and_changes_only_its_own_lines(seed):
    for case in range(seed * 150, (seed + 1) * 150):
        rng = random.Random(case)
        text, spans = document(rng)
        result, data, entry, _ = random_edit(rng, text)
        story = f"case {case} at {entry}:\n{text}\n=====\n{result}"
        assert exactly(parse(result).data) == exactly(data), story
        own, remaining = own_lines(spans, entry), iter(result.removeprefix("\ufeff").splitlines(keepends=True))
        lines = enumerate(text.removeprefix("\ufeff").splitlines(keepends=True))
        assert all(line in remaining for number, line in lines if number not in own and line.strip()), story
        assert result.startswith("\ufeff") == text.startswith("\ufeff"), story
        assert result.count("\r\n") == (result.count("\n") if "\r" in text else 0), story


@pytest.mark.parametrize("seed", range(10))
def test_edits_in_a_row_work_among_anchors_and_with_no_last_line_break(seed):
    for case in range(seed * 40, (seed + 1) * 40):
        rng = random.Random(case)
        text = document(rng, anchors=True)[0].rstrip("\r\n" if case % 2 else "")
        for _ in range(4):
            if not edits.read(text):
                break
            result, data, _, place = random_edit(rng, text)
            story = f"case {case} at {place}:\n{text}\n=====\n{result}"
            assert exactly(at(parse(result).data, place)) == exactly(at(data, place)), story
            text = result


@pytest.mark.parametrize("value", AWKWARD, ids=repr)
def test_other_yaml_tools_read_the_same_value(value):
    text = edits.set_value("a: x\nb: [x]\n", [], {"a": value, "b": [value]})
    assert yaml.safe_load(text) == {"a": value, "b": [value]}
