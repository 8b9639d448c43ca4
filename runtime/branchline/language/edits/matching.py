"""Which written entries become which wanted ones."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any


@dataclass(frozen=True)
class Wanted:
    """An entry of the result. `old` is the position of the written entry that it continues, if any."""

    old: int | None
    key: str | None
    value: Any


class Items(list[Any]):
    """A changed list that knows where each item came from, because equal items may have different comments."""

    def __init__(self, items: list[Any]) -> None:
        super().__init__(items)
        self.written: list[Any] = getattr(items, "written", items)
        self.origins: list[int | None] = list(getattr(items, "origins", range(len(items))))

    def put(self, index: int, value: Any) -> None:
        self.insert(index, value)
        self.origins.insert(index, None)

    def take(self, index: int) -> Any:
        del self.origins[index]
        return self.pop(index)


def _guessed_origins(old: list[Any], new: list[Any]) -> list[int | None]:
    """For each new item, the old one that it continues: an equal one, else the one that stood in its place."""
    before, after = ([json.dumps(item, sort_keys=True) for item in items] for items in (old, new))
    origins: list[int | None] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        origins += [place if place < end else None for place in range(start, start + new_end - new_start)]
    return origins


def match_items(old: list[Any], new: list[Any]) -> list[Wanted]:
    origins = new.origins if isinstance(new, Items) and new.written is old else _guessed_origins(old, new)
    return [Wanted(origin, None, item) for origin, item in zip(origins, new, strict=True)]


def match_keys(old: Sequence[str | None], new: dict[str, Any]) -> list[Wanted]:
    """Keys that stay keep their order. A new key follows the one before it, and renames one that vanished there.

    None stands for a `<<` entry that stays.
    """
    known = set(old)
    arrivals: dict[str | None, list[str]] = {}
    previous = None
    for key in new:
        if key in known:
            previous = key
        else:
            arrivals.setdefault(previous, []).append(key)
    wanted: list[Wanted] = []
    waiting = arrivals.get(None, [])
    for place, name in enumerate(old):
        if name is None:
            wanted.append(Wanted(place, None, None))
        elif name in new:
            wanted += [*(Wanted(None, key, new[key]) for key in waiting), Wanted(place, name, new[name])]
            waiting = arrivals.get(name, [])
        elif waiting and name != "<<":
            wanted.append(Wanted(place, waiting[0], new[waiting[0]]))
            waiting = waiting[1:]
    return wanted + [Wanted(None, key, new[key]) for key in waiting]
