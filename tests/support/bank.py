"""The outside world of generated flows. What a call does depends on its amount, so that two runs can be compared."""

from collections import Counter

from branchline import ToolError

DECLINED, DECLINED_ONCE, CUT_OFF = 3, 4, 7

happened = []
_tries = Counter()
_troubled = set()


def reset(*, flaky):
    """Unless `flaky`, no call fails in a way that a second attempt would show."""
    for record in (happened, _tries, _troubled):
        record.clear()
    _troubled.update([DECLINED_ONCE, CUT_OFF] * flaky)


def pay(site, amount):
    _tries[site, amount] += 1
    trouble = amount if amount in _troubled else None
    if amount == DECLINED or (trouble == DECLINED_ONCE and _tries[site, amount] == 1):
        raise ToolError("declined")
    happened.append((site, amount))
    if trouble == CUT_OFF:
        raise ConnectionError("cut off")
    return amount + 1


def fee(amount):
    return amount // 2
