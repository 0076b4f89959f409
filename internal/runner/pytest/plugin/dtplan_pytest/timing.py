"""Finds background work, sleeps and deadlines, and adds time at one of them."""

import ast
import asyncio
import concurrent.futures
import functools
import inspect
import os
import queue
import threading
import time
from types import FrameType
from typing import Any, Callable, Optional, Set

from . import project, sites

_sleep = time.sleep
_delayed: Set[int] = set()

# The owner and name of each call that takes a time-out, and that argument's position.
_DEADLINES = (
    (threading.Event, "wait", 1),
    (threading.Thread, "join", 1),
    (threading.Condition, "wait", 1),
    (queue.Queue, "get", 2),
    (concurrent.futures.Future, "result", 1),
    (asyncio, "wait_for", 1),
)


@functools.lru_cache(maxsize=None)
def _polls(place: project.Place) -> bool:
    with open(os.path.join(project.ROOT, place[0]), "rb") as file:
        loops = [n for n in ast.walk(ast.parse(file.read())) if isinstance(n, (ast.For, ast.While))]
    return any(getattr(node, "lineno", 0) == place[1] for loop in loops for node in ast.walk(loop))


def _lengthen(seconds: float) -> float:
    place = sites.caller()
    if place is None or threading.current_thread() is not threading.main_thread():
        return seconds
    if seconds > 0 and project.is_test_code(place[0]) and sites.request.get("probe"):
        sites.reach("deadline" if _polls(place) else "sleep", place, seconds=seconds, polls=_polls(place))
    return seconds + sites.pause("stretch", place)


def _with_deadline(wait: Callable[..., Any], position: int) -> Callable[..., Any]:
    @functools.wraps(wait)
    def call(*args: Any, **keywords: Any) -> Any:
        seconds = args[position] if len(args) > position else keywords.get("timeout")
        place = sites.caller() if seconds else None
        if place and seconds:
            sites.reach("deadline", place, seconds=seconds)
            seconds += sites.pause("stretch", place)
            if len(args) > position:
                args = args[:position] + (seconds,) + args[position + 1 :]
            else:
                keywords["timeout"] = seconds
        return wait(*args, **keywords)

    return call


def _trace_thread(frame: FrameType, event: str, _: Any) -> Optional[Callable[..., Any]]:
    path = project.relative(frame.f_code.co_filename)
    if path is None:
        return None
    if event == "line":
        place = (path, frame.f_lineno)
        sites.reach("work", place)
        if sites.pause("delay", place) and threading.get_ident() not in _delayed:
            _delayed.add(threading.get_ident())
            _sleep(sites.pause("delay", place))
    return _trace_thread


def _hook_tasks() -> None:
    sleep, create_task = asyncio.sleep, asyncio.BaseEventLoop.create_task

    async def late(work: Any, seconds: float) -> Any:
        # A task starts in its turn however slow the machine is, so it is the whole loop that must stand still.
        _sleep(seconds)
        return await work

    def create(loop: Any, work: Any, **keywords: Any) -> Any:
        path = project.relative(work.cr_code.co_filename) if inspect.iscoroutine(work) else None
        # The task that a loop is started with is the test itself.
        if path and loop.is_running():
            place = (path, work.cr_code.co_firstlineno)
            sites.reach("work", place)
            if sites.pause("delay", place):
                work = late(work, sites.pause("delay", place))
        return create_task(loop, work, **keywords)

    @functools.wraps(sleep)
    async def stretched(delay: float, *args: Any, **keywords: Any) -> Any:
        return await sleep(_lengthen(delay), *args, **keywords)

    asyncio.BaseEventLoop.create_task = create  # type: ignore[method-assign,assignment]
    asyncio.sleep = stretched


def install() -> None:
    time.sleep = sites.Function("sleep", lambda seconds: _sleep(_lengthen(seconds)))
    for owner, name, position in _DEADLINES:
        setattr(owner, name, _with_deadline(getattr(owner, name), position))
    _hook_tasks()


def begin() -> None:
    """Traces the threads that start from now on, if the run needs that."""
    request = sites.request
    if request.get("delay") or "work" in request.get("probe", ()):
        threading.settrace(_trace_thread)
