"""Writes a function's parameters as shapes. Usage: dtplan_describe.py MODULE FUNCTION OUTPUT."""

from __future__ import annotations

import collections.abc as abc
import dataclasses
import datetime
import decimal
import enum
import importlib
import inspect
import json
import pathlib
import sys
import types
import typing
import uuid
from typing import Any, Dict

Shape = Dict[str, Any]

DEEPEST = 4
PLAIN: dict[Any, Shape] = {
    bool: {"Kind": "bool"},
    int: {"Kind": "int"},
    float: {"Kind": "float", "Max": "1.7976931348623157e+308"},
    str: {"Kind": "string"},
    bytes: {"Kind": "bytes"},
    bytearray: {"Kind": "bytes", "Name": "bytearray"},
}
# Each is the type's import, and then its values by name.
KNOWN: dict[Any, tuple[str, dict[str, str]]] = {
    decimal.Decimal: (
        "from decimal import Decimal",
        {text: f'Decimal("{text}")' for text in ("19.99", "0", "-1", "0.005", "1E+30", "NaN")},
    ),
    datetime.datetime: (
        "import datetime",
        {
            "a leap day": "datetime.datetime(2024, 2, 29, 12, 0)",
            "aware": "datetime.datetime(2024, 12, 31, 23, 59, 59, tzinfo=datetime.timezone.utc)",
            "the earliest": "datetime.datetime.min",
            "the latest": "datetime.datetime.max",
        },
    ),
    datetime.date: (
        "import datetime",
        {"a leap day": "datetime.date(2024, 2, 29)", "the earliest": "datetime.date.min", "the latest": "datetime.date.max"},
    ),
    datetime.timedelta: (
        "import datetime",
        {
            "five seconds": "datetime.timedelta(seconds=5)",
            "zero": "datetime.timedelta()",
            "negative": "datetime.timedelta(seconds=-1)",
            "the largest": "datetime.timedelta.max",
        },
    ),
    pathlib.Path: ("from pathlib import Path", {"relative": 'Path("a/b.txt")', "empty": 'Path("")'}),
    uuid.UUID: ("from uuid import UUID", {"a UUID": 'UUID("123e4567-e89b-42d3-a456-426614174000")', "nil": "UUID(int=0)"}),
}
SEQUENCES = {list: "", tuple: "tuple", set: "set", frozenset: "frozenset", abc.Set: "set", abc.Iterator: "iter"}
SEQUENCES.update(dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection), ""))


def import_of(thing: Any) -> str:
    return f"from {thing.__module__} import {thing.__qualname__.split('.')[0]}"


def choices(values: dict[str, str], statement: str = "") -> Shape:
    return {"Kind": "choice", "Import": statement, "Choices": [{"Name": name, "Code": code} for name, code in values.items()]}


def shape(hint: Any, depth: int = 0) -> Shape:
    origin, args = typing.get_origin(hint) or hint, typing.get_args(hint)
    if hasattr(hint, "__metadata__") or hasattr(hint, "__supertype__"):
        return shape(getattr(hint, "__supertype__", None) or hint.__origin__, depth)
    if hint in (Any, object, inspect.Parameter.empty) or isinstance(hint, (str, typing.TypeVar, typing.ForwardRef)):
        return {"Kind": "untyped"}
    if origin is typing.Literal:
        return choices({repr(value): repr(value) for value in args if not isinstance(value, enum.Enum)})
    if origin in (typing.Union, getattr(types, "UnionType", typing.Union)):
        arms = [shape(arg, depth) for arg in args if arg is not type(None)]
        union = arms[0] if len(arms) == 1 else {"Kind": "union", "Fields": [{"Shape": arm} for arm in arms]}
        return optional(union) if len(arms) < len(args) else union
    if isinstance(origin, type) and depth <= DEEPEST:
        return class_shape(origin, args, depth + 1)
    return {"Kind": "opaque", "Name": str(hint)}


def optional(inner: Shape) -> Shape:
    return inner if inner["Kind"] == "optional" else {"Kind": "optional", "Name": "None", "Elem": inner}


def class_shape(cls: type, args: tuple[Any, ...], depth: int) -> Shape:
    if cls in PLAIN:
        return PLAIN[cls]
    if cls in KNOWN:
        return choices(KNOWN[cls][1], KNOWN[cls][0])
    if cls is tuple and args and args[-1] is not ...:
        return {"Kind": "tuple", "Fields": [{"Name": str(i), "Shape": shape(arg, depth)} for i, arg in enumerate(args)]}
    if cls in SEQUENCES:
        return {"Kind": "list", "Name": SEQUENCES[cls], "Elem": shape(args[0] if args else Any, depth)}
    if cls in (dict, abc.Mapping, abc.MutableMapping):
        return {"Kind": "map", "Key": shape(args[0] if args else str, depth), "Elem": shape(args[1] if args else Any, depth)}
    if issubclass(cls, enum.Enum):
        return choices({member.name: f"{cls.__qualname__}.{member.name}" for member in cls}, import_of(cls))
    if issubclass(cls, dict) and hasattr(cls, "__total__"):
        return {"Kind": "record", "Fields": [{"Name": name, "Shape": shape(hint, depth)} for name, hint in hints(cls).items()]}
    # A constructor that does more than store its arguments may open files or connections.
    if dataclasses.is_dataclass(cls) or hasattr(cls, "_fields") or hasattr(cls, "model_fields"):
        return instance(cls, depth)
    return {"Kind": "opaque", "Name": cls.__qualname__}


def instance(cls: Any, depth: int) -> Shape:
    fields = parameters(cls, {**hints(cls.__init__), **hints(cls)}, depth)
    return {"Kind": "record", "Name": cls.__qualname__, "Import": import_of(cls), "Fields": fields}


def hints(thing: Any) -> dict[str, Any]:
    """Resolves each annotation alone, as one may name a type that only a type checker imports."""
    resolved = {}
    for owner in reversed(getattr(thing, "__mro__", [inspect.unwrap(thing)])):
        namespace = vars(sys.modules.get(getattr(owner, "__module__", ""), typing))
        for name, hint in getattr(owner, "__annotations__", {}).items():
            hint = getattr(hint, "__forward_arg__", hint)
            try:
                resolved[name] = eval(hint, {**vars(typing), **vars(abc), **namespace}) if isinstance(hint, str) else hint
            except Exception:
                resolved[name] = Any
    return resolved


def parameters(function: Any, annotations: dict[str, Any], depth: int) -> list[Shape]:
    fields = []
    for p in inspect.signature(function).parameters.values():
        if p.kind is p.VAR_KEYWORD:
            continue
        plain = type(p.default) in (bool, int, float, str)
        found = shape(annotations.get(p.name, Any), depth)
        if found["Kind"] == "untyped" and type(p.default) in PLAIN:
            found = PLAIN[type(p.default)]
        if p.kind is p.VAR_POSITIONAL:
            found = {"Kind": "list", "Elem": found}
        field: Shape = {"Name": p.name, "Shape": optional(found) if p.default is None else found}
        field.update(Optional=p.default is not p.empty, Spread=p.kind is p.VAR_POSITIONAL, Keyword=p.kind is p.KEYWORD_ONLY)
        if plain and PLAIN[type(p.default)]["Kind"] == found["Kind"]:
            field["Default"] = p.default if isinstance(p.default, str) else json.dumps(p.default).replace("Infinity", "Inf")
        fields.append(field)
    # Arguments that have a default are passed by name, where nothing after them needs a position.
    if not any(field["Spread"] for field in fields):
        for field, p in zip(fields, inspect.signature(function).parameters.values()):
            field["Keyword"] = p.kind is not p.POSITIONAL_ONLY and (field["Keyword"] or field["Optional"] or depth > 0)
    return fields


def constants(namespace: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    found = {}
    for name, value in list(namespace.items()):
        if type(value) in (int, float, str) and not name.startswith("__"):
            found[prefix + name] = {"Text" if isinstance(value, str) else "Number": str(value)}
        elif isinstance(value, (type, types.ModuleType)) and not prefix:
            found.update(constants(dict(vars(value)), name + "."))
    return found


def main(module_name: str, name: str, output: str) -> None:
    module = importlib.import_module(module_name)
    owner_name, _, name = name.rpartition(".")
    owner = getattr(module, owner_name) if owner_name else module
    function, method = getattr(owner, name), inspect.isfunction(vars(owner).get(name)) and bool(owner_name)
    is_property = isinstance(function, property)
    function = function.fget if is_property else function
    fields = parameters(function, hints(function), 0)
    if method or is_property:
        fields[0] = {"Name": fields[0]["Name"], "Shape": instance(owner, 1)}
    described = {
        "Params": fields,
        "Method": method or is_property,
        "Property": is_property,
        "Generator": inspect.isgeneratorfunction(function),
        "Constants": constants(vars(module)),
    }
    pathlib.Path(output).write_text(json.dumps(described), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
