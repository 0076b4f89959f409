"""Tells the project's files from those of its dependencies."""

import os
import sys
from types import FrameType, ModuleType
from typing import Any, Dict, List, Optional, Tuple

Place = Tuple[str, int]

ROOT = os.path.realpath(os.environ.get("DTPLAN_ROOT", "."))
SCRATCH = os.environ.get("DTPLAN_SCRATCH", ROOT)
_PLUGIN = os.path.dirname(os.path.realpath(__file__))
_INSTALLED = ("site-packages", "dist-packages")
_START = os.getcwd()
_known: Dict[str, Optional[str]] = {}
# doctest compiles each example as a file of its own. This holds the lines that precede it in the real one.
_offsets: Dict[str, int] = {}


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


def is_library_type(kind: type) -> bool:
    """Reports whether an installed package, and not the project or Python itself, defines a class."""
    module = sys.modules.get(str(kind.__module__))
    file = object.__getattribute__(module, "__dict__").get("__file__") if issubclass(type(module), ModuleType) else None
    return isinstance(file, str) and any(folder in file for folder in _INSTALLED) and relative(file) is None


def modules() -> List[Tuple[str, Dict[str, Any]]]:
    """Lists the project's loaded modules with their globals. It reads no attribute, which would wake a lazy module."""
    loaded = [
        (n, object.__getattribute__(m, "__dict__")) for n, m in list(sys.modules.items()) if issubclass(type(m), ModuleType)
    ]
    return [(n, members) for n, members in loaded if isinstance(members.get("__file__"), str) and relative(members["__file__"])]


def note_doctest(test: Any) -> None:
    """Has the examples of a doctest count as lines of the file that holds them."""
    for index, example in enumerate(test.examples if test.filename and test.lineno is not None else ()):
        name = "<doctest {}[{}]>".format(test.name, index)
        _known[name], _offsets[name] = relative(test.filename), test.lineno + example.lineno


def place(frame: FrameType, line: int) -> Place:
    """Spells a line of one of the project's frames."""
    filename = frame.f_code.co_filename
    return relative(filename) or "", line + _offsets.get(filename, 0)


def stack(frame: Optional[FrameType]) -> List[Place]:
    """Lists the project's lines on the stack, innermost first."""
    places = []
    while frame is not None:
        if relative(frame.f_code.co_filename):
            places.append(place(frame, frame.f_lineno))
        frame = frame.f_back
    return places


def here() -> List[Place]:
    """Lists the project's lines that led to the caller."""
    return stack(sys._getframe())
