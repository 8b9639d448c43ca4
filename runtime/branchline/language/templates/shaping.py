"""What the filters for lists and texts do, once they have paid for it.

The export copies these functions into its modules, so they use the standard library alone, and no constants.
"""

import itertools
import json
import re
from typing import Any

from branchline.language.templates.comparing import read_together


def ranks_of(keys: list[Any]) -> list[Any]:
    return [key.lower() if isinstance(key, str) else key for key in read_together(keys)]


def in_order(items: list[Any], keys: list[Any], reverse: bool = False) -> list[Any]:
    return [items[place] for place in sorted(range(len(items)), key=ranks_of(keys).__getitem__, reverse=reverse)]


def without_repeats(items: list[Any], keys: list[Any]) -> list[Any]:
    """Two texts differ, unless the number that both spell is there too."""
    numbers = {key for key in keys if type(key) in (int, float)}
    firsts: dict[Any, Any] = {}
    for item, key, read in zip(items, keys, read_together(keys), strict=True):
        firsts.setdefault(
            read if type(read) in (int, float) and read in numbers else json.dumps(key, default=str), item
        )
    return list(firsts.values())


def in_groups(items: list[Any], keys: list[Any]) -> list[list[Any]]:
    """[key, items] pairs in order. A group goes by its first item's key."""
    ranks = ranks_of(keys)
    runs = itertools.groupby(sorted(range(len(items)), key=ranks.__getitem__), key=ranks.__getitem__)
    groups = [list(places) for _, places in runs]
    return [[keys[places[0]], [items[place] for place in places]] for places in groups]


def is_group_part(owner: Any, key: Any) -> bool:
    """Jinja calls the halves of a group `grouper` and `list`."""
    return key in ("grouper", "list") and isinstance(owner, list) and len(owner) == 2 and isinstance(owner[1], list)


def in_batches(items: list[Any], size: int, fill_with: Any) -> list[list[Any]]:
    if size < 1:
        raise ValueError("a batch holds at least 1 item")
    if fill_with is not None:
        items = items + [fill_with] * (-len(items) % size)
    return [items[start : start + size] for start in range(0, len(items), size)]


def with_group_numbers(replacement: str) -> str:
    r"""Jinja reads '\1' as a control character, where the first group is meant."""
    return replacement.translate({number: rf"\g<{number}>" for number in range(1, 8)})


def json_in(text: str) -> Any:
    """The value of a JSON text, or of the one Markdown code block in a text."""
    try:
        return json.loads(text)
    except ValueError:
        fence = re.search("```+|~~~+", text)
        if fence is None:
            raise
    block = text[fence.end() :].rsplit(fence[0], 1)[0]
    return json.loads(re.sub(r"(?i)\A[ \t]*(json[5c]?|javascript|js)", "", block))
