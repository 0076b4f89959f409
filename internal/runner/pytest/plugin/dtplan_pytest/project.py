"""Tells the project's files from those of its dependencies."""

import os
import sys
from types import FrameType, ModuleType
from typing import Any, Dict, List, Optional, Tuple

Place = Tuple[str, int]

ROOT = os.path.realpath(os.environ.get("DTPLAN_ROOT", "."))
_PLUGIN = os.path.dirname(os.path.realpath(__file__))
_INSTALLED = ("site-packages", "dist-packages")
_START = os.getcwd()
_known: Dict[str, Optional[str]] = {}


def relative(filename: str) -> Optional[str]:
    """Returns the file's path in the repository, or None if it is not the project's."""
    if filename not in _known:
        _known[filename] = _locate(filename)
    return _known[filename]


def _locate(filename: str) -> Optional[str]:
    path = os.path.realpath(os.path.join(_START, filename))
    if filename.startswith("<") or path.startswith(_PLUGIN + os.sep):
        return None
    parts = path.split(os.sep)
    for folder in _INSTALLED:
        if folder in parts:
            return _source_of(parts[parts.index(folder) + 1 :])
    interpreter = {os.path.realpath(p) + os.sep for p in (sys.prefix, sys.base_prefix)}
    if any(path.startswith(p) and p.startswith(ROOT + os.sep) for p in interpreter):
        return None
    if not path.startswith(ROOT + os.sep):
        return None
    return os.path.relpath(path, ROOT).replace(os.sep, "/")


def _source_of(installed: List[str]) -> Optional[str]:
    """tox and its like test a copy of the project in site-packages."""
    for base in (_START, os.path.join(_START, "src"), ROOT, os.path.join(ROOT, "src")):
        source = os.path.realpath(os.path.join(base, *installed))
        if source.startswith(ROOT + os.sep) and os.path.isfile(source):
            return os.path.relpath(source, ROOT).replace(os.sep, "/")
    return None


def is_test_code(path: str) -> bool:
    """Reports whether a repository path holds tests or their helpers."""
    *folders, name = path.split("/")
    return (
        name.startswith("test_")
        or name.endswith(("_test.py", "_tests.py"))
        or name in ("conftest.py", "tests.py", "test.py")
        or any(f.strip("_") in ("test", "tests", "testing") for f in folders)
    )


def modules() -> List[Tuple[str, Dict[str, Any]]]:
    """Lists the project's loaded modules with their globals. It reads no attribute, which would wake a lazy module."""
    loaded = [
        (n, object.__getattribute__(m, "__dict__")) for n, m in list(sys.modules.items()) if issubclass(type(m), ModuleType)
    ]
    return [(n, members) for n, members in loaded if isinstance(members.get("__file__"), str) and relative(members["__file__"])]


def stack(frame: Optional[FrameType]) -> List[Place]:
    """Lists the project's lines on the stack, innermost first."""
    places = []
    while frame is not None:
        path = relative(frame.f_code.co_filename)
        if path:
            places.append((path, frame.f_lineno))
        frame = frame.f_back
    return places


def here() -> List[Place]:
    """Lists the project's lines that led to the caller."""
    return stack(sys._getframe())
