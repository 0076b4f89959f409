"""A cell is one named piece of state that can be compared with how it was, and put back."""

import contextlib
import copy
import decimal
import locale
import logging
import os
import random
import sys
import time
from typing import Any, Callable, Dict, List, Set, Tuple

from .memory import ABSENT, Copy

_getcwd, _chdir, _stat = os.getcwd, os.chdir, os.stat
# The path that each working directory had, by its device and inode.
_directories: Dict[Tuple[int, int], str] = {}


class Cell:
    """`facts` tell the fixes what sort of state it is. They hold no values."""

    def __init__(
        self,
        name: str,
        get: Callable[[], Any],
        put: Callable[[Any], Any],
        facts: Dict[str, Any],
        was: Copy,
        kind: str = "variable",
    ) -> None:
        self.name, self.get, self.put, self.facts, self.was, self.kind = name, get, put, facts, was, kind
        # False where `put` can only empty the state, whatever it is given.
        self.rewinds = True
        # What `get` costs, in objects compared.
        self.overhead = 0

    def snapshot(self) -> "Cell":
        """Returns a cell of the same state that goes back to how it is now."""
        later = copy.copy(self)
        later.was = self.was.again(self.get())
        return later

    def work(self) -> int:
        return self.was.size + self.overhead

    def changed(self) -> bool:
        return self.was.differs(self.get())

    def reset(self) -> None:
        self.was.put_back()
        if self.get() is not self.was.value:
            self.put(self.was.value)

    def accept(self) -> None:
        """Takes the present value as the one to go back to."""
        self.was = Copy(self.get(), set())

    def describe(self) -> Dict[str, Any]:
        old, new = self.was.value, self.get()
        return dict(
            self.facts,
            added=old is ABSENT,
            rebound=old is not new,
            altered=self.was.differs(old),
            nested=self.was.altered_inside(),
            type=type(old).__name__,
            empty=self.was.was_empty(),
        )


def setting(name: str, get: Callable[[], Any], put: Callable[[Any], Any], sort: str, kind: str = "variable") -> Cell:
    return Cell(name, get, put, {"sort": sort}, Copy(get(), set()), kind)


def attribute(owner: Any, module: str, path: str, was: Copy) -> Cell:
    """Returns the cell of a module's or class's attribute; `path` leads to it from the module."""
    name = path.rpartition(".")[2]

    def put(value: Any) -> None:
        if value is ABSENT:
            delattr(owner, name)
        elif isinstance(owner, type):
            type.__setattr__(owner, name, value)
        else:
            vars(owner)[name] = value

    facts = {"sort": "attribute", "module": module, "path": path}
    return Cell(module + "." + path, lambda: vars(owner).get(name, ABSENT), put, facts, was)


def cache(function: Any, module: str, path: str) -> Cell:
    """Returns the cell of a functools cache, which can only be emptied."""
    cell = setting(
        "the cache of {}.{}".format(module, path),
        lambda: function.cache_info().currsize,
        lambda _: function.cache_clear(),
        "cache",
    )
    cell.facts.update(module=module, path=path)
    return _one_way(cell)


def _one_way(cell: Cell) -> Cell:
    cell.rewinds = False
    return cell


def captured(function: Any, name: str, claimed: Set[int]) -> List[Cell]:
    """Returns the cells of what a function keeps between calls: its mutable defaults and closed-over containers."""
    closure = []
    for slot in function.__closure__ or ():
        try:
            closure.append(slot.cell_contents)
        except ValueError:
            pass
    defaults = list(function.__defaults__ or ()) + list((function.__kwdefaults__ or {}).values())
    found = []
    for part, values in (("default arguments", defaults), ("closure", closure)):
        mutable = tuple(v for v in values if isinstance(v, (list, dict, set)))
        if mutable:
            found.append(held("the {} of {}".format(part, name), mutable, {"sort": "captured"}, claimed))
    return found


def held(name: str, value: Any, facts: Dict[str, Any], claimed: Set[int]) -> Cell:
    """Returns the cell of an object that can be changed but not replaced."""
    return Cell(name, lambda: value, lambda _: None, facts, Copy(value, claimed))


def environment(variable: str, value: Any) -> Cell:
    def put(old: Any) -> None:
        if old is ABSENT:
            os.environ.pop(variable, None)
        else:
            os.environ[variable] = old
        if variable == "TZ" and hasattr(time, "tzset"):
            time.tzset()

    facts = {"sort": "env", "variable": variable}
    return Cell("$" + variable, lambda: os.environ.get(variable, ABSENT), put, facts, Copy(value, set()), "env")


def imported(module: str) -> Cell:
    cell = Cell(
        'sys.modules["{}"]'.format(module),
        lambda: True if module in sys.modules else ABSENT,
        lambda _: sys.modules.pop(module, None),
        {"sort": "import"},
        Copy(ABSENT, set()),
    )
    return _one_way(cell)


def logger(name: str, fresh: bool) -> List[Cell]:
    """Returns a cell for each of a logger's settings. A fresh logger is compared with a new one."""
    target = logging.getLogger(name)
    title = 'logging.getLogger("{}")'.format(name) if name else "logging.root"

    def cell(field: str, default: Any) -> Cell:
        def get() -> Any:
            value = getattr(target, field)
            return [v for v in value if not type(v).__module__.startswith("_pytest")] if isinstance(value, list) else value

        def put(old: Any) -> None:
            setattr(target, field, copy.copy(old))
            # This also drops what loggers have cached of their levels.
            target.setLevel(target.level)

        facts = {"sort": "logger", "logger": name, "field": field}
        return Cell(title + "." + field, get, put, facts, Copy(default if fresh else get(), set()))

    return [cell("disabled", False), cell("level", 0), cell("propagate", True), cell("handlers", []), cell("filters", [])]


def _directory() -> str:
    """Returns the working directory. One that is deleted keeps its name, since the process has not moved."""
    key = (0, 0)
    with contextlib.suppress(OSError):
        info = _stat(".")
        key = (info.st_dev, info.st_ino)
        _directories[key] = _getcwd()
    return _directories.get(key, "")


def _event_loop() -> Any:
    policy = getattr(sys.modules.get("asyncio.events"), "_event_loop_policy", None)
    local = getattr(policy, "_local", None)
    loop = getattr(local, "_loop", None)
    return loop.is_closed() if loop is not None else bool(getattr(local, "_set_called", False))


def _forget_event_loop(_: Any) -> None:
    vars(sys.modules["asyncio.events"])["_event_loop_policy"] = None


def _set_decimal(old: Any) -> None:
    decimal.getcontext().prec, decimal.getcontext().rounding = old


def generator() -> Cell:
    """Returns the cell of the shared generator, which each run seeds anew."""
    return setting("the state of random", random.getstate, random.setstate, "random")


def process() -> List[Cell]:
    """Returns the cells of the settings that the standard library keeps for the whole process."""
    return [
        setting("the working directory", _directory, _chdir, "directory", "directory"),
        setting("logging.disable", lambda: logging.root.manager.disable, logging.disable, "logging-disable"),
        setting("the locale", lambda: locale.setlocale(locale.LC_ALL), lambda v: locale.setlocale(locale.LC_ALL, v), ""),
        setting("the decimal context", lambda: (decimal.getcontext().prec, decimal.getcontext().rounding), _set_decimal, ""),
        setting("the recursion limit", sys.getrecursionlimit, sys.setrecursionlimit, ""),
        _one_way(setting("the asyncio event loop", _event_loop, _forget_event_loop, "")),
    ]
