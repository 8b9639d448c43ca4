"""Forms that follow from field types.

Values cross to the browser and back as JSON *text*, because JavaScript rounds whole numbers beyond 53 bits and a
reviewer must approve the very number that will be used.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from branchline.errors import InvalidValue
from branchline.records import Json

Control: TypeAlias = Literal["text", "number", "choice", "switch", "json"]

_CONTROLS: dict[str, Control] = {"string": "text", "integer": "number", "number": "number", "boolean": "switch"}
_FITS: dict[Control, tuple[type, ...]] = {"text": (str,), "number": (int, float), "switch": (bool,)}
_BLANK: dict[str, str] = {"boolean": "false", "list": "[]", "object": "{}", "any": "null"}


@dataclass(frozen=True)
class Option:
    label: str
    # The value as JSON.
    text: str


@dataclass(frozen=True)
class FormField:
    name: str
    control: Control
    # The string itself for a text box, else the value as JSON. Empty where there is no value yet.
    text: str
    description: str
    options: list[Option]
    minimum: float | None
    maximum: float | None
    whole: bool
    # Left empty, it is null.
    optional: bool


def form_of(specs: Mapping[str, Mapping[str, Json]], values: Mapping[str, Json]) -> list[FormField]:
    """One input for each dumped `FieldSpec`, holding the value, else the default."""
    return [_field(name, spec, values.get(name, spec.get("default"))) for name, spec in specs.items()]


def _field(name: str, spec: Mapping[str, Json], value: Json) -> FormField:
    kind = spec.get("type", "any")
    optional = "default" in spec and spec["default"] is None
    # A switch cannot be left empty.
    choices = spec.get("enum") or ([True, False] if optional and kind == "boolean" else [])
    options = [Option(_label(option), as_json(option)) for option in choices]
    control = "choice" if options else _CONTROLS.get(kind, "json")
    if control == "choice":
        text = as_json(value) if value in choices else ""
    elif value is None:
        text = "" if optional else _BLANK.get(kind, "")
    else:
        # After a flow has changed, an old value may no longer be of its field's type.
        control = control if type(value) in _FITS.get(control, ()) else "json"
        text = value if control == "text" else as_json(value)
    limits = spec.get("minimum"), spec.get("maximum")
    return FormField(name, control, text, spec.get("description") or "", options, *limits, kind == "integer", optional)


def _label(option: Json) -> str:
    return option if isinstance(option, str) else json.dumps(option, ensure_ascii=False)


def as_json(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


def parse(name: str, text: str) -> Json:
    """The value of what was typed for `name`. Whether it fits its field is for the service to say."""
    if not text.strip():
        raise InvalidValue(f"{name} needs a value")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidValue(f"{name} is not valid JSON at {place}: {error.msg}. Text needs double quotes") from None
    except (ValueError, RecursionError):
        raise InvalidValue(f"{name} is too long a number, or is nested too deeply") from None
