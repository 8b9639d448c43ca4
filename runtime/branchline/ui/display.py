"""Data on its way to a browser that only shows it."""

from branchline.records import Json, to_json

_LARGEST_EXACT = 2**53 - 1


def for_display(record: object) -> Json:
    """JSON data in which the whole numbers that a browser would round are text."""

    def exact(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: exact(item) for key, item in value.items()}
        if isinstance(value, list):
            return [exact(item) for item in value]
        return str(value) if isinstance(value, int) and abs(value) > _LARGEST_EXACT else value

    return exact(to_json(record))
