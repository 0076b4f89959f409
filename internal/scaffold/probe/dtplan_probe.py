"""Calls a function, or a handler, and logs what comes of it."""

from __future__ import annotations

import dataclasses
import dis
import enum
import json
import math
import os
import re
import sys
import traceback
from types import TracebackType
from typing import Any, Callable

MOST_MEMORY = 1 << 30
LONGEST = 20000
RAISE = dis.opmap["RAISE_VARARGS"]


class Unspellable(Exception):
    pass


def log(**entry: Any) -> None:
    with open(os.environ["DTPLAN_RESULTS"], "a", encoding="utf-8") as file:
        file.write(json.dumps(entry) + "\n")


def limit_memory() -> None:
    """Turns a call that a huge argument sets filling the machine into a MemoryError. Only Linux can."""
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as file:
            wanted = int(file.read().split()[0]) * resource.getpagesize() + MOST_MEMORY
        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (wanted if hard < 0 else min(wanted, hard), hard))


def spell(value: Any, imports: set[str]) -> str:
    kind = type(value)
    if kind is float and not math.isfinite(value):
        return f'float("{value}")'
    if kind is str and len(value) > 40 and not value.strip(value[0]):
        return f"{spell(value[0], imports)} * {len(value)}"
    if kind is str and '"' not in value and "'" not in value:
        return '"' + repr(value)[1:-1] + '"'
    if value is None or kind in (bool, int, float, str, bytes, bytearray, complex, range):
        return repr(value)
    if kind in (list, tuple, set, frozenset):
        parts = [spell(item, imports) for item in value]
        text = ", ".join(parts if kind in (list, tuple) else sorted(parts))
        if kind is tuple:
            return f"({text},)" if len(parts) == 1 else f"({text})"
        return f"[{text}]" if kind is list else f"{{{text}}}" if parts else "set()"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{spell(key, imports)}: {spell(item, imports)}" for key, item in value.items()) + "}"
    if kind.__module__ == "datetime":
        imports.add("import datetime")
        return repr(value)
    if "<" in kind.__qualname__ or kind.__module__ == "builtins":
        raise Unspellable
    imports.add(f"from {kind.__module__} import {kind.__qualname__.split('.')[0]}")
    if isinstance(value, enum.Enum):
        return f"{kind.__qualname__}.{value.name}"
    names = (
        [f.name for f in dataclasses.fields(value) if f.init] if dataclasses.is_dataclass(value) else getattr(kind, "_fields", [])
    )
    if names:
        return f"{kind.__qualname__}({', '.join(f'{name}={spell(getattr(value, name), imports)}' for name in names)})"
    return repr(value)


def literal(value: Any) -> tuple[str, set[str]]:
    """Returns code that was seen to equal the value, and its imports; or no code."""
    if type(value) is float and math.isnan(value):
        return 'pytest.approx(float("nan"), nan_ok=True)', set()
    imports: set[str] = set()
    namespace: dict[str, Any] = {}
    try:
        code = spell(value, imports)
        exec("\n".join(imports), namespace)
        if (eval(code, namespace) == value) is True:
            return code, imports
    except Exception:
        pass
    return "", set()


def deliberate(error: BaseException, last: TracebackType) -> bool:
    """A raise statement is meant, and so is a ValueError from a conversion such as int("abc")."""
    if isinstance(error, (AssertionError, RecursionError, MemoryError)):
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == RAISE or isinstance(error, ValueError)


def failure(error: BaseException) -> dict[str, Any]:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    kind = next(
        cls
        for cls in type(error).__mro__
        if "<" not in cls.__qualname__ and hasattr(sys.modules.get(cls.__module__), cls.__name__)
    )
    root = os.environ["DTPLAN_ROOT"]
    own = [
        f for f in traceback.extract_tb(error.__traceback__) if f.filename.startswith(root) and "site-packages" not in f.filename
    ]
    return {
        "Outcome": "rejected" if last and deliberate(error, last) else "panicked",
        "Error": kind.__name__,
        "Message": str(error)[:300],
        "Place": f"{own[-1].filename}:{own[-1].lineno}" if own else "",
        "Imports": [] if kind.__module__ == "builtins" else [f"from {kind.__module__} import {kind.__name__}"],
    }


def attempt(call: Callable[[], Any]) -> dict[str, Any]:
    try:
        value = call()
    except (Exception, SystemExit) as error:
        return failure(error)
    try:
        text = repr(value)
    except Exception:
        return {"Outcome": "unrecorded", "Message": "the result cannot be written down"}
    if len(text) > LONGEST:
        return {"Outcome": "unrecorded", "Message": "the result is too large to record"}
    code, imports = literal(value)
    result = {"Code": code, "Text": re.sub("0x[0-9a-f]{6,}", "0x", text), "Varies": bool(re.search("0x[0-9a-f]{6}", text))}
    return {"Outcome": "returned", "Results": [result], "Imports": sorted(imports)}


def run(calls: list[Callable[[], Any]]) -> None:
    limit_memory()
    for i in range(int(os.environ["DTPLAN_FROM"]), len(calls)):
        log(Case=i)
        log(Case=i, **attempt(calls[i]))


def serve(send: Callable[[], Any]) -> None:
    log(Case=0)
    try:
        got = send()
    except Exception as error:
        log(Case=0, **{**failure(error), "Outcome": "panicked"})
        return
    response = {"Status": got.status_code, "Type": got.headers.get("content-type"), "Location": got.headers.get("location")}
    log(Case=0, Outcome="returned", Response={**response, "Body": got.text})
