"""Writing a new value in the place of an old one, in the old one's style where that can hold it."""

import re
from difflib import SequenceMatcher
from typing import Any

from branchline.language.document import YamlNode
from branchline.language.edits.source import LINE_BREAK, Entry, Source
from branchline.language.edits.spelling import Spelled, Speller, bracketed, escaped, fits_block

_BLOCKS = ("|", ">")
_WORDS_AND_GAPS = re.compile(r"([ \t\r\n]+)")


def replace_in_brackets(source: Source, entry: Entry, value: Any) -> None:
    node = entry.value
    text = bracketed(value, _style_to_keep(node))
    start = source.content_start(node)
    if start < node.end:
        source.splice(start, node.end, text)
    else:
        colon = ":" if entry.key and entry.indicator == entry.key.end else ""
        source.splice(entry.end, entry.end, f"{colon} {text}")


def replace_in_lines(source: Source, speller: Speller, entry: Entry, value: Any) -> None:
    node = entry.value
    if speller.blocks and _reword(source, node, value):
        return
    spelled, start = _spell(source, speller, entry, value), source.content_start(node)
    if start < node.end and node.style not in (*_BLOCKS, "block") and spelled.head and not spelled.lines:
        source.splice(start, node.end, spelled.head)
        return
    anchor = f"&{node.anchor}" if node.anchor and node.kind != "alias" else ""
    comment, head, lines = _comment(source, entry), spelled.head, spelled.lines
    if entry.key is None and not (head or anchor or comment):
        head, lines = lines[0].lstrip(" "), lines[1:]
    after_indicator = source.rest_of_line(entry.indicator)
    is_aligned = after_indicator.strip() and not after_indicator.lstrip().startswith("#") and entry.key
    gap = after_indicator[: -len(after_indicator.lstrip())] if is_aligned else " "
    opening = " ".join(filter(None, (anchor, head)))
    end = source.below(entry) if source.keeps_blank_lines(node) else source.next_line(entry.end)
    first_line_end = source.line_end(entry.indicator)
    source.splice(entry.indicator, first_line_end, (gap + opening if opening else "") + comment)
    source.splice(source.next_line(entry.indicator), end, source.joined(lines))


def _spell(source: Source, speller: Speller, entry: Entry, value: Any) -> Spelled:
    node, column = entry.value, source.column(entry.start)
    if node.style in _BLOCKS and speller.blocks and fits_block(value) and (node.style == "|" or "\n" in value):
        body = source.text[source.next_line(source.content_start(node)) : node.end].lstrip("\r\n")
        return speller.block(value, len(body) - len(body.lstrip(" ")) or column + speller.step)
    style = _style_to_keep(node)
    if style == '"' and isinstance(value, str) and "\n" in node.text:
        return Spelled(bracketed(value, style))
    spell = speller.value if entry.key else speller.after_dash
    # A form starts from {} and fills it key by key, which would otherwise end as one long line.
    brackets = True if node.style == "flow" and node.value else False if node.value == {} else None
    return spell(value, column, style=style, brackets=brackets)


def _style_to_keep(node: YamlNode) -> str | None:
    """Empty text is in quotes of necessity, not by choice."""
    is_text = node.kind == "scalar" and isinstance(node.value, str) and node.value
    return node.style if is_text and node.style not in _BLOCKS else None


def _comment(source: Source, entry: Entry) -> str:
    """The comment at the end of the entry's first line, or else of a value that is not in block style."""
    node = entry.value
    if node.style == "block" and source.line_start(source.past_gap(source.content_start(node))) <= entry.start:
        return ""
    position = entry.indicator if node.style in (*_BLOCKS, "block") else entry.end
    found = re.search(r"[ \t]+#.*", source.rest_of_line(position))
    return found[0] if found else ""


def _reword(source: Source, node: YamlNode, value: Any) -> bool:
    """Change only the words that differ in a text that someone wrapped by hand. False when that cannot be done."""
    if node.kind != "scalar" or node.style == "|" or not isinstance(value, str) or not value.strip():
        return False
    start, end = source.content_start(node), node.end
    if not LINE_BREAK.search(source.text, start, end):
        return False
    if node.style == ">":
        body = source.text[source.next_line(start) : end]
        start = end - len(body.lstrip())
    elif node.style:
        start, end = start + 1, end - 1
    written = _WORDS_AND_GAPS.split(source.text[start:end])
    old, new = (_WORDS_AND_GAPS.split(text.removesuffix("\n")) for text in (node.text, value))
    if len(written) != len(old) or node.text.endswith("\n") != value.endswith("\n"):
        return False
    parts: list[str] = []
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        words = "".join(new[new_start:new_end])
        if tag != "equal" and "\n" in words + "".join(old[old_start:old_end]):
            return False
        parts += written[old_start:old_end] if tag == "equal" else [escaped(words, node.style)]
    source.splice(start, end, "".join(parts))
    return True
