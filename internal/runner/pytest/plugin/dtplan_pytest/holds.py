"""Lists the steps of a test's threads and tasks, and pauses at chosen ones.

A pause does only what a slow machine or peer could. At a statement the whole thread stands still, with every task of its
loop. One task falls behind the others only where it waits for a socket or for a pool of threads.
"""

import asyncio
import builtins
import concurrent.futures
import functools
import inspect
import itertools
import os
import sys
import threading
import time
from types import CodeType, FrameType
from typing import Any, Callable, Dict, Iterator, List, Optional, Tuple

from . import marks, project, replies, statements
from .events import emit

# As runner.MostSteps and runner.MostHolds.
_MOST_STEPS, _MOST_HOLDS = 64, 256
_TEST, _ANY = "", "*"
# freezegun looks through every module for the real functions, and a test may mock any of them.
_sleep, _now, _yield = functools.partial(time.sleep), functools.partial(time.monotonic), asyncio.sleep
_pid, _ident = os.getpid, threading.get_ident
_TURN = asyncio.Handle._run.__code__


class _Schedule:
    """Takes no lock, since a signal handler or a finaliser may make a step in the middle of another."""

    def __init__(self, request: Dict[str, Any], test: Optional[CodeType]) -> None:
        self.pid, self.main, self.test = _pid(), _ident(), test
        self.steps: List[Tuple[project.Place, str, float, bool]] = []
        self.wait = 0.0
        self._lists = bool(request.get("steps"))
        self._holds: Dict[project.Place, List[Dict[str, Any]]] = {}
        self._counts: Dict[Any, Iterator[int]] = {}
        for hold in request.get("holds", ()):
            self._holds.setdefault((hold["file"], hold["line"]), []).append(hold)

    def _count(self, *key: Any) -> int:
        return next(self._counts.setdefault(key, itertools.count(1)))

    def arrive(self, place: project.Place, syncs: bool, name: Callable[[], str]) -> Optional[Dict[str, Any]]:
        """Notes a step, and returns the hold that is for it."""
        listed = self._lists and self._count(place) <= _MOST_STEPS
        if not (listed or place in self._holds) or _pid() != self.pid:
            return None
        thread = name()
        if listed:
            self.steps.append((place, thread, _now(), syncs))
        arrivals = {each: self._count(place, each) for each in (thread, _ANY)}
        for hold in self._holds.get(place, ()):
            arrival = arrivals.get(hold["thread"])
            if arrival and (arrival == hold["arrival"] or (not hold["arrival"] and arrival <= _MOST_HOLDS)):
                if self._count() == 1:
                    emit("held")
                return hold
        return None

    def name(self, frames: List[FrameType], task: Any) -> str:
        """Names a thread, a task or a callback by its frames, which are given outermost first."""
        codes = [f.f_code for f in frames if project.relative(f.f_code.co_filename) and f.f_code.co_name[0] != "<"]
        if _ident() == self.main and (self.test in codes or _runs_loop(task)):
            return _TEST
        return _spell(codes[0]) if codes else "asyncio"

    def running(self) -> str:
        frames: List[FrameType] = []
        frame: Optional[FrameType] = sys._getframe()
        while frame is not None and frame.f_code is not _TURN:
            frames.append(frame)
            frame = frame.f_back
        if frame is None and _ident() == self.main:
            return _TEST
        return self.name(frames[::-1], frame and getattr(frame.f_locals["self"]._callback, "__self__", None))


_schedule: Optional[_Schedule] = None


def _spell(code: CodeType) -> str:
    return str(getattr(code, "co_qualname", code.co_name)).rpartition("<locals>.")[2]


def _runs_loop(task: Any) -> bool:
    return any(getattr(callback, "__name__", "") == "_run_until_complete_cb" for callback in replies.callbacks(task))


def _step(place: project.Place, syncs: bool, awaits: bool) -> bool:
    """Reports whether the coroutine is to await _wait."""
    schedule = _schedule
    hold = schedule and schedule.arrive(place, syncs, schedule.running)
    if not schedule or not hold or not hold["seconds"]:
        return False
    if hold["waits"] and awaits and asyncio._get_running_loop():
        schedule.wait = hold["seconds"]
        return True
    _sleep(hold["seconds"])
    return False


async def _wait() -> None:
    await _yield(_schedule.wait if _schedule else 0)


def _reply(task: Any, frames: List[FrameType]) -> float:
    """What a task awaits from a socket is one more arrival at the line where it waits."""
    schedule, own = _schedule, [frame for frame in frames if project.relative(frame.f_code.co_filename)]
    if not schedule or not own:
        return 0.0
    hold = schedule.arrive(project.place(own[-1], own[-1].f_lineno), True, lambda: schedule.name(frames, task))
    return float(hold["seconds"]) if hold and not hold["waits"] else 0.0


def _hook_pools() -> None:
    submit: Any = concurrent.futures.ThreadPoolExecutor.submit

    @functools.wraps(submit)
    def submit_late(*args: Any, **keywords: Any) -> Any:
        """A pool may run no line of the project, so its work is a step at the line that asks for it."""
        stack = project.here() if _schedule and len(args) > 1 else []
        hold = _schedule.arrive(stack[0], True, lambda: "ThreadPoolExecutor") if _schedule and stack else None
        if not hold:
            return submit(*args, **keywords)

        def late() -> Any:
            _sleep(hold["seconds"])
            return args[1](*args[2:], **keywords)

        return submit(args[0], late)

    concurrent.futures.ThreadPoolExecutor.submit = submit_late  # type: ignore[method-assign]


def _hook_conditions() -> None:
    wait = threading.Condition.wait

    @functools.wraps(wait)
    def wake_late(self: Any, timeout: Optional[float] = None) -> bool:
        """A thread that is notified must still race for the lock, and no statement stands there."""
        notified, schedule, caller = wait(self, timeout), _schedule, sys._getframe(1)
        if caller.f_code is threading.Condition.wait_for.__code__ and caller.f_back:
            caller = caller.f_back
        if schedule and project.relative(caller.f_code.co_filename):
            # With a name of its own, it is not lost among the arrivals of a loop.
            name = schedule.running()
            hold = schedule.arrive(project.place(caller, caller.f_lineno), True, lambda: name and name + ".wakeup")
            if hold and hold["seconds"]:
                depth = self._release_save()
                _sleep(hold["seconds"])
                self._acquire_restore(depth)
        return notified

    threading.Condition.wait = wake_late  # type: ignore[method-assign]


def install() -> None:
    marks.markers.append(statements.mark)
    setattr(builtins, statements.STEP, _step)
    setattr(builtins, statements.WAIT, _wait)
    replies.install(_reply, _now, _sleep)
    _hook_pools()
    _hook_conditions()


def begin(request: Dict[str, Any], test: Any) -> None:
    global _schedule
    _schedule = _Schedule(request, getattr(inspect.unwrap(test), "__code__", None))


def end() -> None:
    global _schedule
    schedule, _schedule = _schedule, None
    for (file, line), thread, at, syncs in list(schedule.steps) if schedule else ():
        emit("step", file=file, line=line, thread=thread, seconds=at, syncs=syncs)
