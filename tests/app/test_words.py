"""Every text that the pages and components pass to `t` or `phrase` has its Chinese."""

import ast
import json
import re
from collections import defaultdict
from pathlib import Path

from branchline.ui import words

ROOT = Path(__file__).parents[2]
LOCALE = ROOT / "runtime/branchline/ui/locales/zh"
TYPESCRIPT_CALL = re.compile(r'(?<![\w.])(?:t|phrase)\(\s*("(?:[^"\\]|\\.)*")')


def literals(node):
    if isinstance(node, ast.IfExp):
        return literals(node.body) + literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) else []


def first_arguments():
    for file in [*ROOT.glob("runtime/branchline/**/*.py"), *ROOT.glob("pages/*.py")]:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            called = node.func if isinstance(node, ast.Call) and node.args else None
            if getattr(called, "id", getattr(called, "attr", None)) in ("t", "phrase"):
                yield file.relative_to(ROOT), node.args[0]


def texts_in_use():
    used = {text: file for file, argument in first_arguments() for text in literals(argument)}
    for file in ROOT.glob("frontend/src/**/*.ts*"):
        for literal in TYPESCRIPT_CALL.findall(file.read_text(encoding="utf-8")):
            used[json.loads(literal)] = file.relative_to(ROOT)
    return used


def test_every_text_has_a_translation():
    used = texts_in_use()
    assert {Path(file).suffix for file in used.values()} >= {".py", ".tsx"}
    assert [f"{file}: {text}" for text, file in used.items() if text not in words.catalog("zh")] == []


def test_no_text_is_formatted_before_it_is_translated():
    assert [f"{file}:{text.lineno}" for file, text in first_arguments() if isinstance(text, ast.JoinedStr)] == []


def test_a_translation_keeps_its_placeholders():
    def placeholders(text):
        return set(re.findall(r"\{(\w+)", text))

    assert [text for text, zh in words.catalog("zh").items() if placeholders(text) != placeholders(zh)] == []


def test_a_text_is_translated_only_once():
    places = defaultdict(list)
    for file in LOCALE.glob("*.json"):
        for text, _ in json.loads(file.read_text(encoding="utf-8"), object_pairs_hook=list):
            places[text].append(file.name)
    assert {text: files for text, files in places.items() if len(files) > 1} == {}


def test_a_value_is_filled_in_as_it_is():
    assert words.t("Hello {name}", name="{name} {0}") == "Hello {name} {0}"
