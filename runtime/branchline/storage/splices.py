"""How one run of bytes differs from another, as splices that can be applied in place.

A compressor with a dictionary finds smaller differences, but each would cost the whole length to apply. A value that
has grown for a thousand steps is read by applying a thousand.
"""

import struct
from collections import deque
from collections.abc import Callable

# Where a splice starts and ends in the old bytes, and the length of what replaces that part.
_HEADER = struct.Struct("<III")
_SHORTEST_ANCHOR = 32
# Bounds the time spent on bytes that differ all over.
_MOST_SEARCHES = 200


def difference(old: bytes, new: bytes) -> bytes:
    """What `apply` needs to turn `old` into `new`."""
    view, searches = memoryview(new), _MOST_SEARCHES
    unsolved, splices = deque([(0, len(old), 0, len(new))]), []
    while unsolved:
        start, end, first, last = _trimmed(old, view, *unsolved.popleft())
        shared = None
        if searches and min(end - start, last - first) >= 2 * _SHORTEST_ANCHOR:
            searches -= 1
            shared = _shared_part(old, start, end, new, first, last)
        if shared:
            in_old, in_new, length = shared
            unsolved += [(start, in_old, first, in_new), (in_old + length, end, in_new + length, last)]
        elif start < end or first < last:
            splices.append((start, end, first, last))
    # The last comes first, so that applying one does not move the others.
    splices.sort(reverse=True)
    return b"".join(_HEADER.pack(start, end, last - first) + new[first:last] for start, end, first, last in splices)


def apply(value: bytearray, splices: bytes) -> None:
    at = 0
    while at < len(splices):
        start, end, length = _HEADER.unpack_from(splices, at)
        at += _HEADER.size + length
        value[start:end] = splices[at - length : at]


def _trimmed(old: bytes, new: memoryview, start: int, end: int, first: int, last: int) -> tuple[int, int, int, int]:
    """Both ranges, without the beginning and the end that they share."""
    most = min(end - start, last - first)
    head = _longest(most, lambda low, high: old.startswith(new[first + low : first + high], start + low))
    tail = _longest(most - head, lambda low, high: old.startswith(new[last - high : last - low], end - high))
    return start + head, end - tail, first + head, last - tail


def _longest(most: int, agrees: Callable[[int, int], bool]) -> int:
    low = 0
    while low < most:
        middle = (low + most + 1) // 2
        low, most = (middle, most) if agrees(low, middle) else (low, middle - 1)
    return low


def _shared_part(old: bytes, start: int, end: int, new: bytes, first: int, last: int) -> tuple[int, int, int] | None:
    """Where a piece of the shorter range lies in each, and its length."""
    if end - start > last - first:
        found = _shared_part(new, first, last, old, start, end)
        return found and (found[1], found[0], found[2])
    size = end - start
    # Long pieces first, and near their own place first, since a short one may also occur where it does not belong.
    for length in dict.fromkeys(max(each, _SHORTEST_ANCHOR) for each in (size // 4, size // 64, 0)):
        for quarter in (2, 1, 3):
            offset = (size - length) * quarter // 4
            piece, near = old[start + offset : start + offset + length], first + max(offset - _SHORTEST_ANCHOR, 0)
            if (at := new.find(piece, near, last)) >= 0 or (at := new.find(piece, first, near + length - 1)) >= 0:
                return start + offset, at, length
    return None
