"""The run's conditions, and the lines at which they act."""

import sys
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from . import project
from .events import emit

# Hooks are installed before the project is imported, and read the conditions of the run from here.
request: Dict[str, Any] = {}
_seen: Set[Tuple[str, project.Place]] = set()


def begin(conditions: Dict[str, Any]) -> None:
    request.clear()
    request.update(conditions)
    _seen.clear()


def reached_kinds() -> List[str]:
    return sorted({kind for kind, _ in _seen})


def caller() -> Optional[project.Place]:
    """Returns the line that called into these hooks, if that is the project's own."""
    frame = sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return project.place(frame, frame.f_lineno) if project.relative(frame.f_code.co_filename) else None


def reach(kind: str, place: Optional[project.Place] = None, **fields: Any) -> None:
    """Reports a site once: the given line, or else the innermost of the project."""
    if kind not in request.get("probe", ()):
        return
    stack: List[project.Place] = project.here()
    place = place or (stack[0] if stack else None)
    if place is None or (kind, place) in _seen:
        return
    _seen.add((kind, place))
    if stack and stack[-1] != place:
        fields["call"] = {"file": stack[-1][0], "line": stack[-1][1]}
    emit("site", kind=kind, file=place[0], line=place[1], **fields)


def pause(condition: str, place: Optional[project.Place]) -> float:
    """Returns the seconds that a delay or stretch adds at a line."""
    wanted = request.get(condition)
    return float(wanted["seconds"]) if wanted and (wanted["file"], wanted["line"]) == place else 0.0


class Function:
    """A hook in place of a built-in function. Like that, it does not become a method when a class stores it."""

    def __init__(self, name: str, hook: Callable[..., Any]) -> None:
        self.__name__, self._hook = name, hook

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self._hook(*args, **keywords)
