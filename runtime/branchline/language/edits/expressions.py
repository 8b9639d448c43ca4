"""Renaming a name inside a template or a condition, and nothing that only looks like it."""

import re
from collections.abc import Callable

from branchline.errors import TemplateError
from branchline.language.edits.source import EditError
from branchline.language.templates.syntax import Parsed, Use, is_template, parse, parse_condition

_PROBE = "renamed_name_probe"


def rename_name(text: str, old: str, new: str, *, condition: bool) -> str:
    """Prose, quoted text, keys after a dot and loop variables stay."""
    return _rename(text, old, new, condition, lambda use: use.name)


def rename_key_of(text: str, owner: str, old: str, new: str, *, condition: bool) -> str:
    """Follow `owner.old`, `owner['old']`, `owner.get('old')` and `'old' in owner`."""
    quoted = rf"""(['"]){re.escape(old)}\2"""
    for pattern in (rf"(?<![\w.])({owner}\.get\(\s*){quoted}", rf"(){quoted}(?= (not )?in {owner}(?![\w.\[]))"):
        text = re.sub(pattern, lambda found: found[1] + found[2] + new + found[2], text)
    return _rename(text, old, new, condition, lambda use: use.key if use.name == owner else None)


def rename_in_prose(text: str, old: str, new: str) -> str:
    """The whole word, outside the template's expressions and tags."""
    pattern = rf"(\{{\{{.*?\}}\}}|\{{%.*?%\}})|(?<!\w){re.escape(old)}(?!\w)"
    return re.sub(pattern, lambda found: found[1] or new, text, flags=re.DOTALL | re.ASCII)


def _rename(text: str, old: str, new: str, condition: bool, part: Callable[[Use], str | None]) -> str:
    """The parser keeps no columns, so each look-alike is swapped in turn to see whether it is a use."""
    if old not in text or not (condition or is_template(text)):
        return text

    def used(candidate: str) -> set[str | None]:
        try:
            parsed: Parsed = parse_condition(candidate) if condition else parse(candidate)
        except TemplateError:
            return set()
        return {part(use) for use in parsed.uses}

    if old not in used(text):
        return text
    for found in reversed(list(re.finditer(rf"(?<!\w){re.escape(old)}(?!\w)", text))):
        before, after = text[: found.start()], text[found.end() :]
        if _PROBE in used(before + _PROBE + after) and _is_free(before, after, old, used):
            if not _is_free(before, after, new, used):
                raise EditError(f"{new!r} cannot stand for {old!r} in {text.strip()[:60]!r}; choose another name")
            text = before + new + after
    return text


def _is_free(before: str, after: str, name: str, used: Callable[[str], set[str | None]]) -> bool:
    """Whether `name` at this place comes from the scope, and not from a `for` or a `set` around it."""
    word = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    binder = re.compile(r"(\{%[-+]?\s*(?:for|set)\s[\w\s,()]*?(?:\sin\s|=))")

    def only_binders(text: str) -> str:
        parts = binder.split(text)
        return "".join(part if index % 2 else word.sub(_PROBE, part) for index, part in enumerate(parts))

    return name in used(only_binders(before) + name + only_binders(after))
