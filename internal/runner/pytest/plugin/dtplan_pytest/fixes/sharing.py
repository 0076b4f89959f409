"""Stops tests from sharing an object that test code made: a wide fixture, a class attribute or a constant."""

import ast
import re
import sys
from typing import List, Optional

from .. import project
from .case import Case, Test
from .owners import State, owner_of
from .patch import File, Patch

_SCOPE = r"""scope\s*=\s*["'](?:class|module|package|session)["']"""


def narrow_fixture(patch: Patch, state: State) -> bool:
    if state["facts"].get("sort") != "fixture":
        return False
    return _narrow(patch.file(state["facts"]["file"]), state["facts"]["fixture"])


def _narrow(file: File, fixture: str) -> bool:
    """Narrows the file's wide fixtures that ask for this one too, since pytest would refuse them."""
    functions = [node for node in ast.walk(file.tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    forms = (r"\(" + _SCOPE + r"\)", _SCOPE + r",\s*(?=\S)", r",\s*" + _SCOPE, r"^\s*" + _SCOPE + r",?\s*$")
    heads = [number for f in functions if f.name == fixture for number in range(file.start(f), f.body[0].lineno)]
    if not any(file.substitute(number, form, "") for number in heads for form in forms):
        return False
    for function in functions:
        if function.name != fixture and fixture in [argument.arg for argument in function.args.args]:
            _narrow(file, function.name)
    return True


def per_test_attribute(patch: Patch, state: State, test: Test) -> bool:
    """Builds an attribute of the test's class anew for each test."""
    if state["facts"].get("sort") != "attribute" or test.cls is None or state["facts"]["rebound"]:
        return False
    owner, _, name = owner_of(state)
    file = patch.file(test.file)
    cls = file.class_of(file.function_at(test.line))
    hook = "setUp" if test.unittest else "setup_method"
    if owner is not test.cls or cls is None:
        return False
    methods = file.methods(file.function_at(test.line))
    for node in cls.body:
        if isinstance(node, ast.Assign) and [getattr(t, "id", "") for t in node.targets] == [name]:
            lines = file.text(node)
            lines[0] = "self." + lines[0]
            file.remove(node)
            if hook in methods:
                file.prepend(methods[hook], lines, verbatim=True)
            else:
                first = next(iter(methods.values()))
                file.insert(file.above(first), ["def {}(self):".format(hook)], file.indent(first))
                file.insert(file.above(first), lines + [""], file.indent(first.body[-1]), verbatim=True)
            if len(file.statements(cls)) > 1 and node is cls.body[0] and not file.line(file.end(node) + 1).strip():
                file.replace(file.end(node) + 1, "")
            return True
    once = methods.get("setUpClass" if test.unittest else "setup_class")
    if once is None or hook in methods or hasattr(owner, hook) and not test.unittest:
        return False
    for number in range(file.start(once), file.end(once) + 1):
        file.substitute(number, r"^\s*@classmethod\s*$", "")
        file.substitute(number, r"\b{}\b".format(once.name), hook)
        file.substitute(number, r"\b{}\b".format(once.args.args[0].arg), "self")
    return True


def copy_constant(patch: Patch, state: State, writers: List[Test]) -> bool:
    """Hands each writer a deep copy of test data that it changes in place."""
    facts = state["facts"]
    if facts.get("sort") != "attribute" or facts["rebound"] or facts["empty"]:
        return False
    owner, path, name = owner_of(state)
    if path or not project.is_test_code(project.relative(vars(sys.modules[facts["module"]]).get("__file__") or "<none>") or ""):
        return False
    return all([_copy_in(patch, test, name) for test in writers if test.globals.get(name) is vars(owner)[name]] or [False])


def _copy_in(patch: Patch, test: Test, name: str) -> bool:
    file = patch.file(test.file)
    function = file.function_at(test.line)
    handed = [a for n in ast.walk(function) if isinstance(n, ast.Call) for a in n.args + [k.value for k in n.keywords]]
    handed += [n.value for n in ast.walk(function) if isinstance(n, ast.Assign)]
    lines = sorted({n.lineno for n in handed if isinstance(n, ast.Name) and n.id == name})
    if not lines:
        return False
    imported = any(isinstance(n, ast.Import) and file.text(n) == ["import copy"] for n in function.body if n.lineno < lines[0])
    deep = "{}.deepcopy({})".format("copy" if imported else file.use("copy"), name)
    shallow = r"(?:\bcopy\.copy|\blist|\bdict)\({0}\)".format(name)
    if not file.substitute(lines[0], shallow, deep):
        file.substitute(lines[0], r"(?<![\w.\"']){}\b(?![.\[]|\s*=[^=])".format(re.escape(name)), deep)
    return True


def unshare(case: Case, writers: List[Test]) -> Optional[Patch]:
    patch = Patch("give each test its own copy of " + case.state_names())
    for state in case.state:
        if narrow_fixture(patch, state) or case.is_function() and per_test_attribute(patch, state, case.test):
            continue
        if not copy_constant(patch, state, writers):
            return None
    return patch
