"""Write frontend/src/api/<feature>.ts from the `ROUTES` and `PAYLOADS` of each ui/<feature>/routes.py.

With --check, write nothing, and fail if a file is out of date.
"""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from branchline.ui.routing import features, routes_of
from branchline.web.encoding import optional_fields
from branchline.web.routes import Download, Endpoint

FRONTEND = Path(__file__).resolve().parents[1] / "frontend"
API = FRONTEND / "src" / "api"
BANNER = "// Written by scripts/api_types.py from runtime/branchline/ui/{feature}/routes.py. Do not edit.\n"
IMPORT = 'import { client } from "../shared/api";\n'
CLIENT = "\nexport const { get, post, url, beacon } = client<Routes>();\n"
Schema = dict[str, Any]


class AsEncoded(GenerateJsonSchema):
    """The shapes that `web.encoding` writes. Docstrings are left out, so that rewording one makes nothing stale."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])

    def any_schema(self, schema: Any) -> Schema:
        return {"tsType": "unknown"}

    def dict_schema(self, schema: Any) -> Schema:
        return {"additionalProperties": True, **super().dict_schema(schema)}

    def tuple_schema(self, schema: Any) -> Schema:
        found = super().tuple_schema(schema)
        # json-schema-to-typescript reads the older spelling.
        return {("items" if key == "prefixItems" else key): value for key, value in found.items()}

    def model_schema(self, schema: Any) -> Schema:
        found = super().model_schema(schema)
        found.pop("description", None)
        return found if found.get("properties") else {**found, "tsType": "Record<string, never>"}

    def dataclass_schema(self, schema: Any) -> Schema:
        found = super().dataclass_schema(schema)
        found.pop("description", None)
        if self.mode == "serialization":
            fields = optional_fields(schema["cls"])
            found["required"] = [name for name, is_optional in fields.items() if not is_optional]
            for name in fields.keys() - found["required"]:
                if members := found["properties"][name].get("anyOf"):
                    found["properties"][name] = {"anyOf": [each for each in members if each != {"type": "null"}]}
        return found


def record(properties: dict[str, Schema]) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def schema_of(feature: str, routes: list[Endpoint], payloads: list[type]) -> Schema:
    if strays := [route.path for route in routes if not route.path.startswith(f"/{feature}/")]:
        sys.exit(f"{strays[0]} would never be reached: the paths in ui/{feature}/routes.py begin with /{feature}/")
    results = [None if route.result is Download else route.result for route in routes]
    wanted = [
        *((route.request, "validation") for route in routes),
        *((kind, "serialization") for kind in (*results, *payloads)),
    ]
    found, definitions = TypeAdapter.json_schemas(
        [(repr(kind), mode, TypeAdapter(kind)) for kind, mode in wanted], schema_generator=AsEncoded
    )
    tables: dict[str, dict[str, Schema]] = {"get": {}, "post": {}}
    for route, result in zip(routes, results, strict=True):
        tables[route.method.lower()][route.path] = record(
            {"request": found[repr(route.request), "validation"], "result": found[repr(result), "serialization"]}
        )
    parts = {method: record(table) if table else {"tsType": "object"} for method, table in tables.items()}
    if payloads:
        parts["payloads"] = {"anyOf": [found[repr(kind), "serialization"] for kind in payloads]}
    return {"title": "Routes", **record(parts), **definitions}


def payloads_of(feature: str) -> list[type]:
    return getattr(import_module(f"branchline.ui.{feature}.routes"), "PAYLOADS", [])


def generate() -> dict[Path, str]:
    schemas = {feature: schema_of(feature, routes_of(feature), payloads_of(feature)) for feature in features()}
    command = ["node", str(FRONTEND / "schemas-to-types.js")]
    types = json.loads(subprocess.check_output(command, input=json.dumps(schemas).encode()))
    return {
        API / f"{name}.ts": f"{BANNER.format(feature=name)}{IMPORT}\n{text}{CLIENT}" for name, text in types.items()
    }


def main() -> None:
    fresh, old = generate(), {path: path.read_text("utf-8") for path in API.glob("*")}
    stale = sorted(path for path in fresh.keys() | old.keys() if fresh.get(path) != old.get(path))
    if stale and "--check" in sys.argv:
        sys.exit(
            f"Out of date: {', '.join(path.name for path in stale)}. Run scripts/api_types.py and commit the result."
        )
    API.mkdir(exist_ok=True)
    for path in stale:
        if path in fresh:
            path.write_text(fresh[path], "utf-8", newline="\n")
        else:
            path.unlink()


if __name__ == "__main__":
    main()
