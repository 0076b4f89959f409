"""Writes how a Flask, FastAPI or Starlette handler is reached. Usage: dtplan_route.py MODULE FUNCTION OUTPUT."""

from __future__ import annotations

import importlib
import inspect
import json
import pathlib
import sys
from typing import Any, Dict, Iterator

Route = Dict[str, Any]

DEEPEST = 6
FORMATS = {
    "email": "ada@example.com",
    "uri": "https://example.com/a",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
    "date": "2024-02-29",
    "date-time": "2024-02-29T12:00:00Z",
}


def holders(module: Any) -> Iterator[tuple[str, Any, str]]:
    """Yields the name, the object and the class of each application or router in the module, applications first."""
    for wanted in ("Flask", "FastAPI", "Starlette", "Blueprint", "APIRouter"):
        for name, value in list(vars(module).items()):
            if any(cls.__name__ == wanted for cls in type(value).__mro__):
                yield name, value, wanted


def first_method(methods: Any) -> str:
    """A view that takes both shows a form for GET, which needs least."""
    return next((m for m in ("GET", "POST", "PUT", "PATCH", "DELETE") if m in (methods or ["GET"])), "GET")


def same(endpoint: Any, function: Any) -> bool:
    return endpoint is not None and inspect.unwrap(endpoint) is inspect.unwrap(function)


def flask_route(holder: Any, kind: str, function: Any) -> Route | None:
    app = holder
    if kind == "Blueprint":
        app = importlib.import_module("flask").Flask(__name__)
        app.register_blueprint(holder)
    for rule in app.url_map.iter_rules():
        if same(app.view_functions.get(rule.endpoint), function):
            examples = {"IntegerConverter": 1, "FloatConverter": 1.5, "UUIDConverter": FORMATS["uuid"]}
            values = {name: examples.get(type(converter).__name__) for name, converter in rule._converters.items()}
            inputs = [{"In": "path", "Name": name, "Value": value} for name, value in values.items() if value]
            return {"Method": first_method(rule.methods), "Pattern": rule.rule, "Inputs": inputs}
    return None


def example(schema: Any, document: Any, name: str, depth: int = 0) -> Any:
    """Makes a value that a JSON schema accepts. Of an object it fills in only what is required."""
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rsplit("/", 1)[1]]
    for key in ("examples", "enum", "anyOf", "oneOf", "allOf"):
        if isinstance(schema.get(key), list) and schema[key]:
            return schema[key][0] if key in ("examples", "enum") else example(schema[key][0], document, name, depth)
    kind = schema.get("type")
    if "const" in schema or depth > DEEPEST:
        return schema.get("const")
    if kind == "object":
        properties = schema.get("properties", {})
        return {key: example(properties[key], document, key, depth + 1) for key in schema.get("required", properties)}
    if kind == "array":
        return [example(schema.get("items", {}), document, name, depth + 1)] * max(1, schema.get("minItems", 1))
    if kind in ("integer", "number"):
        low = schema.get("minimum", schema.get("exclusiveMinimum", 0) + 1)
        value = min(max(low, 1), schema.get("maximum", schema.get("exclusiveMaximum", float("inf")) - 0.5))
        return int(value) if kind == "integer" else value
    if kind == "boolean":
        return True
    text = FORMATS.get(schema.get("format")) or FORMATS.get(name) or "abc"
    return text.ljust(schema.get("minLength", 0), "a")[: schema.get("maxLength")]


def starlette_route(holder: Any, kind: str, function: Any) -> Route | None:
    route = next((r for r in holder.routes if same(getattr(r, "endpoint", None), function)), None)
    if route is None:
        return None
    found: Route = {"Method": first_method(route.methods), "Pattern": route.path_format, "Inputs": []}
    if kind == "Starlette":
        return found
    document = importlib.import_module("fastapi.openapi.utils").get_openapi(title="probe", version="1", routes=[route])
    operation = document["paths"].get(route.path_format, {}).get(found["Method"].lower(), {})
    for p in operation.get("parameters", []):
        if p.get("required"):
            found["Inputs"].append({"In": p["in"], "Name": p["name"], "Value": example(p["schema"], document, p["name"])})
    for media, content in operation.get("requestBody", {}).get("content", {}).items():
        body = example(content["schema"], document, "")
        if "json" in media:
            found["Body"] = body
        elif isinstance(body, dict):
            found["Inputs"] += [{"In": "form", "Name": name, "Value": value} for name, value in body.items()]
    return found


def main(module_name: str, function_name: str, output: str) -> None:
    module = importlib.import_module(module_name)
    function = getattr(module, function_name, None)
    described: Route = {}
    for name, holder, kind in holders(module):
        route = (flask_route if kind in ("Flask", "Blueprint") else starlette_route)(holder, kind, function)
        if route:
            described = {"Holder": name, "Kind": kind, "Route": route}
            break
    pathlib.Path(output).write_text(json.dumps(described), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
