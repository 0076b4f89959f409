"""Finds the state of the process that has changed since a baseline."""

import logging
import os
import sys
import types
from typing import Any, Dict, Iterator, List, Optional, Set, Tuple

from . import cells, libraries, project
from .cells import Cell
from .memory import ABSENT, Copy

_RUNNER = ("_pytest", "pytest", "pluggy", "py", "dtplan_pytest", "__main__", "importlib", "_frozen_importlib")
_NOISE = {"_abc_impl", "_abc_cache", "_abc_negative_cache", "pytestmark", "_classSetupFailed", "tearDown_exceptions"}
_NOISE |= {"_class_cleanups", "last_value", "last_type", "last_traceback", "last_exc", "tempdir"}
# Libraries change their own variables all the time, so only their replacement is watched; these few are the exception.
_FOREIGN_CONTAINERS = {"sys.path", "sys.argv"}


class _Namespace:
    """The attributes of a module or class as they were. The project's own are copied in depth."""

    def __init__(self, owner: Any, module: str, prefix: str, claimed: Optional[Set[int]]) -> None:
        self.owner, self.module, self.prefix, self.own = owner, module, prefix, claimed is not None
        self.was = dict(vars(owner))
        self.cells: Dict[str, Cell] = {}
        for name, value in self.was.items() if claimed is not None else ():
            if _is_state(name) and not isinstance(value, types.ModuleType):
                self.watch(name, Copy(value, claimed if claimed is not None else set()))

    def watch(self, name: str, was: Copy) -> Cell:
        self.cells[name] = cells.attribute(self.owner, self.module, self.prefix + name, was)
        return self.cells[name]

    def cell(self, name: str) -> Cell:
        return self.cells.get(name) or self.watch(name, Copy(self.was.get(name, ABSENT), set(), deep=False))

    def suspects(self) -> Iterator[Cell]:
        now, was = dict(vars(self.owner)), self.was
        replaced = [n for n, v in now.items() if was.get(n, ABSENT) is not v] + [n for n in was if n not in now]
        for name in replaced:
            if name not in self.cells and self._matters(name, was.get(name, ABSENT), now.get(name, ABSENT)):
                self.cell(name)
        return iter(list(self.cells.values()))

    def _matters(self, name: str, old: Any, new: Any) -> bool:
        if name in _NOISE or not isinstance(name, str):
            return False
        if old is ABSENT and type(new) is types.ModuleType and new.__name__ == self.module + "." + name:
            # Importing a submodule binds it in its package.
            return False
        if self.own:
            return _is_state(name) or callable(old)
        return old is not ABSENT and (callable(old) or not name.startswith("_"))


def _is_state(name: Any) -> bool:
    return isinstance(name, str) and name.isidentifier() and name not in _NOISE and not name.endswith("__")


class State:
    """The baseline of a process. Modules that are imported later join it as they finish loading."""

    def __init__(self) -> None:
        self._claimed: Set[int] = {id(sys.modules), id(os.environ), id(sys.path), id(sys.argv)}
        self._spaces: Dict[str, _Namespace] = {}
        self._cells: Dict[str, Cell] = {}
        # These are listed first, since they name state better than a variable that happens to reach it.
        self._of_libraries: Dict[str, Cell] = {}
        self._environment = dict(os.environ)
        self._modules = set(sys.modules)
        for name, module in list(sys.modules.items()):
            self.adopt(name, module)
        for name in _FOREIGN_CONTAINERS:
            self._spaces["sys"].watch(name[4:], Copy(getattr(sys, name[4:]), set()))
        for cell in cells.process():
            self.add(cell)
        self._loggers: Set[str] = set()
        self._add_loggers(fresh=False)

    def add(self, cell: Cell) -> None:
        self._cells[cell.name] = cell

    def add_database(self) -> None:
        """Is called once pytest-django has made the test database."""
        self._of_libraries.update((cell.name, cell) for cell in libraries.django_database(sys.modules["django.db"]))

    def adopt(self, name: str, module: Any) -> None:
        if name in self._spaces or name.split(".")[0] in _RUNNER or not issubclass(type(module), types.ModuleType):
            return
        # A lazy module runs code on any attribute read, and an alias such as os.path is known by its real name.
        members = object.__getattribute__(module, "__dict__")
        if type(module).__name__ == "_LazyModule" or members.get("__name__") != name:
            return
        own = project.relative(members.get("__file__") or "<none>") is not None
        self._of_libraries.update((cell.name, cell) for cell in libraries.cells_of(name, module))
        pending: List[Tuple[Any, str]] = [(module, "")]
        while pending:
            owner, prefix = pending.pop()
            space = _Namespace(owner, name, prefix, self._claimed if own else None)
            self._spaces[(name + "." + prefix).rstrip(".")] = space
            for member, value in space.was.items():
                if issubclass(type(value), type):
                    if vars(value).get("__module__") == name and value.__qualname__ == prefix + member:
                        pending.append((value, prefix + member + "."))
                elif own and issubclass(type(value), types.ModuleType) and type(value).__module__ == name:
                    # A stand-in for a module, such as one that imports lazily, is an object of the project's.
                    pending.append((value, prefix + member + "."))
                elif own:
                    self._adopt_function(name, prefix + str(member), value)

    def _adopt_function(self, module: str, path: str, value: Any) -> None:
        function = value.__func__ if type(value) in (staticmethod, classmethod) else value
        if type(function).__name__ == "_lru_cache_wrapper" and function.__module__ == module:
            self.add(cells.cache(function, module, path))
        elif type(function) is types.FunctionType and function.__module__ == module:
            for cell in cells.captured(function, module + "." + path, self._claimed):
                self.add(cell)

    def _add_loggers(self, fresh: bool) -> None:
        known = list(logging.root.manager.loggerDict.items())
        for name in [""] + [n for n, logger in known if isinstance(logger, logging.Logger)]:
            if name not in self._loggers:
                self._loggers.add(name)
                for cell in cells.logger(name, fresh):
                    self.add(cell)

    def find(self, name: str) -> Optional[Cell]:
        if name.startswith("$") and name not in self._cells:
            self.add(cells.environment(name[1:], self._environment.get(name[1:], ABSENT)))
        elif name.startswith('sys.modules["') and name not in self._cells:
            self.add(cells.imported(name.split('"')[1]))
        elif name.startswith("logging.getLogger") and name not in self._cells:
            self._add_loggers(fresh=True)
        space, _, member = name.rpartition(".")
        if name not in self._cells and space in self._spaces:
            return self._spaces[space].cell(member)
        return self._cells.get(name) or self._of_libraries.get(name)

    def changed(self, imports: bool = False) -> List[Cell]:
        """Lists what differs. An import counts only if asked for, since unloading a module breaks most tests."""
        self._add_loggers(fresh=True)
        for variable in sorted((set(os.environ) | set(self._environment)) - {"PYTEST_CURRENT_TEST"}):
            self.find("$" + variable)
        for module in sorted(set(sys.modules) - self._modules) if imports else ():
            self.find('sys.modules["{}"]'.format(module))
        spaces = sorted(self._spaces.values(), key=lambda space: not space.own)
        watched = [cell for space in spaces for cell in space.suspects()] + list(self._cells.values())
        return [cell for cell in [*self._of_libraries.values(), *watched] if cell.changed()]

    def incidental(self, cell: Cell) -> bool:
        """Reports whether a change looks like a library's own doing, such as a lazy start or a cache that it fills."""
        if cell.facts["sort"] != "attribute":
            return False
        now = cell.get()
        if not self._spaces[cell.facts["module"]].own:
            return not _is_stand_in(now) and cell.facts["module"] != "sys"
        return now is cell.was.value and cell.was.altered_only_in(project.is_library_type)


def _is_stand_in(value: Any) -> bool:
    """Recognises what a test puts in the place of a library's own: a mock, or a function or object of the project."""
    if type(value) is types.FunctionType:
        return project.relative(value.__code__.co_filename) is not None
    home = str((value if issubclass(type(value), type) else type(value)).__module__)
    return home in ("unittest.mock", "mock.mock") or any(name == home for name, _ in project.modules())
