"""Finding the values in a structured reply."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from branchline.errors import InvalidValue
from branchline.language.lenient import MODEL_JSON, as_meant, lone_list_field
from branchline.language.values import brief, plain

_MAX_OBJECTS_TRIED = 100


def read_values(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The object, even when it is fenced, stands in prose, or is one bare word or list. Raises InvalidValue."""
    properties: dict[str, Any] = schema["properties"]
    bare = re.sub(r"^```\w*\n|```$", "", text.strip()).strip()
    if (lone := lone_list_field(schema)) and bare.startswith("["):
        values = as_meant({lone: bare}, schema)
        if isinstance(values[lone], list):
            return dict(plain(values))
    for found in reversed(list(_objects_in(text))):
        # As required fields, so that a null is not taken for a missing key.
        if as_meant(found, schema | {"required": list(properties)}).keys() & properties.keys():
            return dict(plain(as_meant(found, schema)))
    if len(properties) == 1:
        [(name, rules)] = properties.items()
        word = bare.strip("`'\"*.。 \n")
        if (choice := as_meant({name: word}, schema).get(name)) in rules.get("enum", ()):
            return {name: choice}
        if word.casefold() in ("", "null", "none", "{}") and '"null"' in json.dumps(rules):
            return {name: None}
    raise InvalidValue(f"it was asked for JSON with {', '.join(properties)}, and answered {brief(text, 200)}")


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    end = 0
    for opening in islice(re.finditer(r"\{", text), _MAX_OBJECTS_TRIED):
        if opening.start() >= end:
            try:
                value, end = MODEL_JSON.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield value
