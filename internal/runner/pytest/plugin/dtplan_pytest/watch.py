"""Names what earlier tests leave changed for the last one, finds the lines that write it, and resets it."""

import importlib
import inspect
import sys
import threading
from typing import Any, Dict, Generator, List, Optional, Set

import pytest

from . import cells, project
from .events import emit
from .files import Files
from .follow import Follower
from .state import State

_DATABASE_FIXTURE = "django_db_setup"


class Watch:
    """A pytest plugin."""

    def __init__(self, state: State, files: Files, names: Optional[List[str]]) -> None:
        """`names`, if given, is all the state that this run is about, which spares the search for more."""
        self._names = names
        self.last: Any = None
        self._state, self._files = state, files
        self._threads = set(threading.enumerate())
        self._follower: Optional[Follower] = None
        # The wide fixture that made each file.
        self._makers: Dict[str, Dict[str, Any]] = {}
        self._adopt_imports()
        state.add(cells.generator())

    def _changed(self, imports: bool = False) -> List[cells.Cell]:
        if self._names is None:
            return self._state.changed(imports)
        return [cell for cell in map(self._state.find, self._names) if cell is not None and cell.changed()]

    def _adopt_imports(self) -> None:
        bootstrap = vars(importlib)["_bootstrap"]
        load = bootstrap._load_unlocked

        def load_and_adopt(spec: Any) -> Any:
            module = load(spec)
            self._state.adopt(spec.name, module)
            return module

        bootstrap._load_unlocked = load_and_adopt

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        """What a fixture does for the last test as well is part of that test's own set-up, and no pollution."""
        code = getattr(inspect.unwrap(fixturedef.func), "__code__", None)
        file = code and project.relative(code.co_filename)
        definitions = getattr(getattr(self.last, "_fixtureinfo", None), "name2fixturedefs", {})
        # Plugins ask for their fixtures as they run, so no list shows which of those a test uses.
        used = fixturedef in definitions.get(fixturedef.argname, ()) or not file or fixturedef.argname == _DATABASE_FIXTURE
        if fixturedef.scope == "function" or not used or request.node not in self.last.listchain():
            yield
            return
        before, touched = {cell.name for cell in self._changed()}, self._files.touched()
        outcome = yield
        for cell in self._changed():
            if cell.name not in before:
                cell.accept()
                if self._follower:
                    self._follower.forget(cell.name)
        if fixturedef.argname == _DATABASE_FIXTURE and outcome.excinfo is None and "django.db" in sys.modules:
            self._state.add_database()
        made = self._files.touched() - touched
        self._files.accept(made)
        if outcome.excinfo is None and code and file:
            facts = {"sort": "fixture", "file": file, "fixture": code.co_name}
            self._makers.update(dict.fromkeys(made, facts))
            name = "the {}-scoped fixture {}".format(fixturedef.scope, fixturedef.argname)
            self._state.add(cells.held(name, outcome.get_result(), facts, set()))

    def report(self) -> None:
        for cell in self._changed(imports=_reads_modules(self.last)):
            emit("change", name=cell.name, kind=cell.kind, facts=cell.describe(), incidental=self._state.incidental(cell))
        for name, change in self._files.changed().items():
            facts = self._makers.get(change["facts"]["path"], change["facts"])
            emit("change", name=name, kind="file", facts=facts, **_write(change["stack"]))
        for thread in set(threading.enumerate()) - self._threads:
            target = getattr(thread, "_target", None) or getattr(thread, "function", None) or type(thread).run
            code = getattr(target, "__code__", None)
            file = code and project.relative(code.co_filename)
            if code and file:
                emit("change", name="thread " + code.co_name, kind="task", **_write([(file, code.co_firstlineno)]))

    def reset(self, names: List[str]) -> None:
        for name in names:
            self._files.reset(name)
            cell = self._state.find(name)
            if cell is not None and cell.changed():
                cell.reset()

    def survey(self, names: List[str], test: str) -> None:
        """Reports which of the names a test has just changed, and puts them back for the next."""
        files: Set[str] = set(self._files.changed())
        for name in names:
            cell = self._state.find(name)
            if name in files or (cell is not None and cell.changed()):
                emit("writer", name=name, test=test, facts=cell.describe() if cell else {})
        self.reset(names)

    def follow(self, names: List[str]) -> None:
        self._follower = Follower(names, lambda name: self._state.find(name) or self._files.cell(name))
        self._follower.resume()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        yield
        if self._follower:
            self._follower.resume()

    def report_writes(self, keep: int) -> None:
        """Ends the following and, if `keep` is above 0, puts the state back as it was after that many writes."""
        follower, self._follower = self._follower, None
        if follower:
            follower.stop()
            for write in follower.writes:
                emit("write", name=write.name, **_write(write.stack))
            if keep:
                follower.rewind(keep)


def _write(stack: Optional[List[project.Place]]) -> Dict[str, Any]:
    if not stack:
        return {}
    fields = {"file": stack[0][0], "line": stack[0][1]}
    if stack[-1] != stack[0]:
        fields["call"] = {"file": stack[-1][0], "line": stack[-1][1]}
    return fields


def _reads_modules(item: Any) -> bool:
    code = getattr(getattr(item, "function", None), "__code__", None)
    return code is not None and {"sys", "modules"} <= set(code.co_names)
