"""Finds each write to some state by comparing it after every line, and can put the state back as any write left it."""

import doctest
import sys
import threading
from types import CodeType, FrameType
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

from . import project
from .cells import Cell

# Work is counted in objects compared. A count, unlike a time, gives the same list of writes in every run.
_STEP_WORK = 25
# After this much, only tests and the functions that name the state are stepped through; after the second, nothing is.
_WORK_FOR_ALL, _WORK_LIMIT = 150000, 1000000
# Keeps a hot loop, such as a tokenizer's or one that fills a large table, from using up the work.
_WORK_PER_FUNCTION = 30000


class Write(NamedTuple):
    """`stack` is empty if no line of the project was seen to make it. `after` holds the state as it left it."""

    name: str
    stack: List[project.Place]
    after: Cell


class Follower:
    """A write inside a call that is not stepped through belongs to the line that made the call."""

    def __init__(self, names: List[str], find: Callable[[str], Optional[Cell]]) -> None:
        self._names, self._find = names, find
        self._words = {name.rpartition(".")[2] for name in names}
        self.writes: List[Write] = []
        self._latest: Dict[str, Cell] = {}
        self._work_in: Dict[CodeType, int] = {}
        self._work = 0
        self._lock = threading.RLock()
        # The line that each thread is running.
        self._thread = threading.local()
        # doctest's debugger would turn tracing off after each example.
        vars(doctest)["_OutputRedirectingPdb"].set_continue = lambda _: None

    def resume(self) -> None:
        """Is called between the phases of tests, since any of them may have replaced the trace function."""
        self.pause()
        threading.settrace(self._step)
        sys.settrace(self._step)

    def pause(self) -> None:
        sys.settrace(None)
        self._thread.running = None
        with self._lock:
            self._compare()

    def stop(self) -> None:
        self.pause()
        with self._lock:
            self._work = _WORK_LIMIT

    def forget(self, name: str) -> None:
        """Drops the writes to state that is at its baseline again."""
        self.writes = [write for write in self.writes if write.name != name]
        self._latest.pop(name, None)

    def rewind(self, keep: int) -> None:
        """Puts the state back as it was after that many writes."""
        kept = {write.name: write.after for write in self.writes[:keep]}
        for name in self._names:
            cell = kept.get(name) or self._find(name)
            if cell is not None and (cell.rewinds or name not in kept) and cell.changed():
                cell.reset()

    def _wanted(self, code: CodeType) -> bool:
        path = project.relative(code.co_filename)
        if path is None or self._work >= _WORK_LIMIT:
            return False
        if project.is_test_code(path):
            return True
        likely = self._work < _WORK_FOR_ALL or not self._words.isdisjoint(code.co_names)
        return likely and self._work_in.get(code, 0) < _WORK_PER_FUNCTION

    def _step(self, frame: FrameType, event: str, _: Any) -> Any:
        wanted = self._wanted(frame.f_code)
        if event != "call" or wanted:
            with self._lock:
                before = self._work
                if before < _WORK_LIMIT:
                    self._compare()
                self._work_in[frame.f_code] = self._work_in.get(frame.f_code, 0) + self._work - before
            self._thread.running = (frame, frame.f_lineno) if wanted and event != "return" else _caller(frame)
        # Returning None would not be enough: Python then keeps the frame's trace function.
        frame.f_trace = self._step if wanted else None
        return frame.f_trace

    def _compare(self) -> None:
        for name in self._names:
            self._work += _STEP_WORK
            baseline = self._find(name)
            if baseline is None:
                continue
            latest = self._latest.get(name, baseline)
            self._work += latest.work()
            if not latest.changed():
                continue
            if baseline.changed():
                self._record(name, baseline.snapshot())
            else:
                self.forget(name)

    def _record(self, name: str, after: Cell) -> None:
        running = getattr(self._thread, "running", None)
        stack = [project.place(*running)] + project.stack(running[0].f_back) if running else []
        if not after.rewinds:
            # No experiment can tell its writes apart, so they count as one, which has a line only if they share it.
            if any(write.name == name and write.stack[:1] != stack[:1] for write in self.writes):
                stack = []
            self.forget(name)
        self.writes.append(Write(name, stack, after))
        self._latest[name] = after
        self._work += 2 * after.work()


def _caller(frame: FrameType) -> Optional[Tuple[FrameType, int]]:
    """Returns the nearest calling line that is being stepped through."""
    caller = frame.f_back
    while caller is not None and caller.f_trace is None:
        caller = caller.f_back
    return (caller, caller.f_lineno) if caller else None
