"""Restores what a polluter changes, in the narrowest place that covers every test that changes it."""

import ast
import posixpath
import re
from typing import Any, Dict, Iterator, List, Optional

from .. import project
from . import sharing
from .case import Blocked, Case, Test
from .owners import State, own_reset
from .patch import File, Patch
from .restore import Recipe, recipes
from .source import Function

# Past this many classes, one fixture for all of them is the smaller patch.
_CLASS_LIMIT = 3

# How monkeypatch spells a plain write, by the sort of state. Each pattern is a whole line's code.
_SCOPED = {
    "env": [
        (r"os\.environ\[([^]]+)\] = (.+)", r"monkeypatch.setenv(\1, \2)"),
        (r"del os\.environ\[([^]]+)\]", r"monkeypatch.delenv(\1)"),
        (r"os\.environ\.pop\(([^,]+), None\)", r"monkeypatch.delenv(\1, raising=False)"),
    ],
    "directory": [(r"os\.chdir\((.+)\)", r"monkeypatch.chdir(\1)")],
    "attribute": [
        (r"([\w.]+)\.(\w+) = (.+)", r'monkeypatch.setattr(\1, "\2", \3)'),
        (r"([\w.]+)\[([\"'][^]]+)\] = (.+)", r"monkeypatch.setitem(\1, \2, \3)"),
        (r"sys\.path\.insert\(0, (.+)\)", r"monkeypatch.syspath_prepend(\1)"),
    ],
}


def fixes(case: Case) -> Iterator[Patch]:
    if not case.state:
        raise Blocked("the state that carries the failure was not found, so there is nothing to restore")
    for state in case.state:
        if state["kind"] == "task":
            raise Blocked("give the thread a way to stop, and join it before the test ends")
        if state["facts"].get("sort") == "django-database":
            raise Blocked(
                "Django empties every table after a transactional test, with the rows that migrations made, and undoes "
                "nothing that is committed outside a test's transaction; create the rows that a test needs in a fixture"
            )
        call = state.get("call") or state
        if call.get("file") and File(call["file"]).runs_on_import(call["line"]):
            raise Blocked(
                "`{file}:{line}` runs when pytest imports the file; move it into a fixture that undoes it".format(**call)
            )
    writers = case.writers()
    for propose in (_inherit_set_up, sharing.unshare, _scope_writes, _reset_first):
        patch = propose(case, writers)
        if patch:
            yield patch
    yield _restore(case, writers, use_own=True)
    yield _restore(case, case.polluters(), use_own=False)


def _inherit_set_up(case: Case, writers: List[Test]) -> Optional[Patch]:
    """A `setUp` that hides its base's leaves the inherited `tearDown` to undo what was never done."""
    test = case.culprits[0]
    if not test.unittest or test.cls is None or "setUp" not in vars(test.cls) or "tearDown" in vars(test.cls):
        return None
    base = next(base for base in test.cls.__mro__ if "tearDown" in vars(base))
    own, hidden, undoing = (
        getattr(vars(owner).get(hook), "__code__", None)
        for owner, hook in ((test.cls, "setUp"), (base, "setUp"), (base, "tearDown"))
    )
    if not (own and hidden and undoing) or "setUp" in own.co_names or project.relative(own.co_filename) != test.file:
        return None
    if not all(state["name"].rpartition(".")[2] in set(hidden.co_names) & set(undoing.co_names) for state in case.state):
        return None
    patch = Patch("call the `setUp` of `{}`, whose `tearDown` already runs".format(base.__name__))
    file = patch.file(test.file)
    file.prepend(file.function_at(own.co_firstlineno), ["super().setUp()"])
    return patch


def _scope_writes(case: Case, writers: List[Test]) -> Optional[Patch]:
    if len(writers) != 1 or writers[0].unittest:
        return None
    patch = Patch("change {} through `monkeypatch`, which undoes it".format(case.state_names()))
    file = patch.file(writers[0].file)
    function = file.function_at(writers[0].line)
    simple = {n.lineno for n in ast.walk(function) if isinstance(n, ast.stmt) and file.end(n) == n.lineno}
    for state in case.state:
        if state.get("file") != file.path or state["line"] not in simple or "#" in file.line(state["line"]):
            return None
        forms = _SCOPED.get(state["facts"].get("sort"), [])
        if not any(_rewrite(file, state, *form) for form in forms):
            return None
    file.add_parameter(function, "monkeypatch")
    return patch


def _rewrite(file: File, state: State, pattern: str, scoped: str) -> bool:
    line = file.line(state["line"])
    match = re.fullmatch(pattern, line.strip())
    if match:
        file.replace(state["line"], line.replace(line.strip(), match.expand(scoped)))
    return match is not None


def _reset_first(case: Case, writers: List[Test]) -> Optional[Patch]:
    """Follows the project's habit where other tests begin by calling its own reset function."""
    resets = {(s["facts"]["module"], own_reset(s)) if own_reset(s) else None for s in case.state}
    reset = resets.pop()
    if resets or reset is None or len(writers) < 2 or not case.is_function():
        return None
    patch = Patch()
    file = patch.file(case.test.file)
    call = file.refer(reset[0], reset[1] or "", case.test.globals) + "()"
    if not any(line.strip() == call for line in File(case.culprits[0].file).lines):
        return None
    file.prepend(file.function_at(case.test.line), [call])
    patch.summary = "begin with `{}`, as other tests do".format(call)
    return patch


def _restore(case: Case, writers: List[Test], use_own: bool) -> Patch:
    patch = Patch()
    states = [dict(state, shared=len(writers) > 1) for state in case.state]
    classes = {test.cls: test for test in writers}
    first = writers[0]
    if all(test.unittest for test in writers) and len(classes) <= _CLASS_LIMIT:
        # What `setUpClass` changes is already changed when any `setUp` could save it.
        once = _class_set_up(patch.file(first.file), first)
        by_class = once is not None and any(_written_in(patch.file(first.file), once.lineno, [state]) for state in states)
        for cls, test in classes.items():
            file = patch.file(test.file)
            lines = [line for recipe in recipes(states, file, test.globals, use_own) for line in recipe.cleanup]
            once = _class_set_up(file, test)
            if by_class and once:
                cleanup = once.args.args[0].arg + ".addClassCleanup("
                file.prepend(once, [line.replace("self.addCleanup(", cleanup) for line in lines])
            else:
                alone = sum(other.cls is cls for other in writers) == 1 and _written_in(file, test.line, states)
                _set_up(file, test, lines, alone)
        where = "with `addClassCleanup`" if by_class else "with `addCleanup`"
    elif all(test.file == first.file for test in writers):
        file = patch.file(first.file)
        alone = len(writers) == 1 and not first.unittest and _written_in(file, first.line, states)
        where = _fixture(file, recipes(states, file, first.globals, use_own), first if alone else None)
    else:
        folder = posixpath.commonpath([posixpath.dirname(test.file) for test in writers])
        file = patch.file(posixpath.join(folder, "conftest.py"))
        where = _fixture(file, recipes(states, file, _globals_of(file.path), use_own), None)
    doing = "change it" if len(writers) == len(case.writers()) else "break this one"
    tests = "`{}`".format(first.name) if len(writers) == 1 else "each of the {} tests that {}".format(len(writers), doing)
    verb = "remove" if all(state["kind"] == "file" and state["facts"].get("added") for state in case.state) else "restore"
    patch.summary = "{} {} after {}, {}".format(verb, case.state_names(), tests, where)
    return patch


def _class_set_up(file: File, test: Test) -> Optional[Function]:
    return file.methods(file.function_at(test.line)).get("setUpClass")


def _written_in(file: File, line: int, states: List[State]) -> bool:
    """Reports whether the function at a line does the writing, itself or through its calls."""
    function = file.function_at(line)
    calls = [state.get("call") or state for state in states]
    return all(c.get("file") == file.path and function.lineno <= c["line"] <= file.end(function) for c in calls)


def _globals_of(path: str) -> Dict[str, Any]:
    return next((members for _, members in project.modules() if project.relative(members["__file__"]) == path), {})


def _set_up(file: File, test: Test, lines: List[str], alone: bool) -> None:
    function = file.function_at(test.line)
    methods = file.methods(function)
    if alone or "setUp" in methods or not methods:
        file.prepend(function if alone else methods.get("setUp", function), lines)
        return
    inherits = getattr(test.cls, "setUp").__module__ != "unittest.case"  # noqa: B009
    body = lines + (["super().setUp()"] if inherits else [])
    first = next(iter(methods.values()))
    file.insert(file.above(first), ["def setUp(self):"] + ["    " + b for b in body] + [""], file.indent(first))


def _fixture(file: File, found: List[Recipe], only: Optional[Test]) -> str:
    before = [line for recipe in found for line in recipe.before if not line.startswith("with ")]
    contexts = [line[5:-1] for recipe in found for line in recipe.before if line.startswith("with ")]
    after = [line for recipe in found for line in recipe.after]
    parameters = ["monkeypatch"] if any(line.startswith("monkeypatch.") for line in before) else []
    if only and not after and not contexts:
        function = file.function_at(only.line)
        file.prepend(function, before)
        file.add_parameter(function, "monkeypatch")
        return "with `monkeypatch`"
    wait = ["with {}:".format(", ".join(contexts)), "    yield"] if contexts else ["yield"] if after else []
    name = "restore_" + (found[0].name if len(found) == 1 else "state")
    file.add_fixture(name, parameters, before + wait + after, autouse=only is None)
    if only:
        function = file.function_at(only.line)
        marker = '@{}.mark.usefixtures("{}")'.format(file.use("pytest"), name)
        file.decorate(function, marker)
    return "in a fixture"
