"""Gives a brittle test the set-up that it has been taking from another test."""

import ast
from typing import Iterator, List

from . import sharing
from .case import Blocked, Case, Test
from .patch import File, Patch

# More than this is no set-up: the two tests are one scenario, and a person should join them.
_LINE_LIMIT = 20


def fixes(case: Case) -> Iterator[Patch]:
    fresh = _with_set_up(case)
    if case.state and all(sharing.narrow_fixture(fresh, state) for state in case.state):
        fresh.summary += ", on a fixture of its own"
        yield fresh
    yield _with_set_up(case)


def _with_set_up(case: Case) -> Patch:
    names = " and ".join("`{}`".format(test.name) for test in case.culprits)
    if len(case.culprits) > 3:
        names = "each of {} tests".format(len(case.culprits))
    patch = Patch("do the set-up that {} did".format(names))
    file = patch.file(case.test.file)
    function = file.function_at(case.test.line)
    copied: List[ast.stmt] = []
    for setter in case.culprits:
        if setter.file != file.path or setter.parametrised:
            raise Blocked(
                "the set-up is in `{}`, which is parametrised or in another file; move it to a fixture".format(setter.name)
            )
        statements = _set_up(case, file, setter)
        used = {n.id for statement in statements for n in ast.walk(statement) if isinstance(n, ast.Name)}
        for argument in file.function_at(setter.line).args.args:
            if argument.arg in used and argument.arg != "self":
                file.add_parameter(function, argument.arg)
        copied += statements
    # What both tests begin with is not said twice.
    own = file.statements(function)
    shared = 0
    while shared < min(len(copied), len(own) - 1) and _binds_alike(copied[shared], own[shared]):
        shared += 1
    lines = [line for statement in copied[shared:] for line in file.text(statement)]
    if not lines or len(lines) > _LINE_LIMIT:
        raise Blocked("what {} sets up cannot be lifted out in a few lines; move it to a fixture".format(names))
    if shared:
        file.insert(file.above(own[shared]), lines + [""], file.indent(own[shared]), verbatim=True)
    else:
        file.prepend(function, lines + [""], verbatim=True)
    return patch


def _binds_alike(a: ast.stmt, b: ast.stmt) -> bool:
    return isinstance(a, ast.Assign) and ast.dump(a) == ast.dump(b)


def _set_up(case: Case, file: File, setter: Test) -> List[ast.stmt]:
    """Returns the setter's statements, less its assertions, up to the first assertion after the write."""
    function = file.function_at(setter.line)
    calls = [state.get("call") or state for state in case.state]
    written = max(
        [c["line"] for c in calls if c.get("file") == file.path and function.lineno <= c["line"] <= file.end(function)] or [0]
    )
    kept: List[ast.stmt] = []
    for statement in file.statements(function):
        if not _asserts(statement):
            kept.append(statement)
        elif kept and statement.lineno > written:
            break
    while written and kept and kept[-1].lineno > written and _only_reads(kept[-1]):
        kept.pop()
    for statement in reversed(kept[:]):
        if _is_dead(statement, kept[kept.index(statement) + 1 :]) and not any(isinstance(s, ast.Global) for s in kept):
            kept.remove(statement)
    return kept


def _is_dead(statement: ast.stmt, later: List[ast.stmt]) -> bool:
    """Recognises a local that only the assertions read, and whose value takes no call to make."""
    if not isinstance(statement, ast.Assign) or not _only_reads(statement):
        return False
    read = {n.id for s in later for n in ast.walk(s) if isinstance(n, ast.Name)}
    calls = any(isinstance(n, (ast.Call, ast.Await)) for n in ast.walk(statement.value))
    return not calls and not any(getattr(target, "id", "") in read for target in statement.targets)


def _asserts(statement: ast.stmt) -> bool:
    call = statement.value if isinstance(statement, ast.Expr) else None
    return isinstance(statement, ast.Assert) or getattr(getattr(call, "func", None), "attr", "").startswith("assert")


def _only_reads(statement: ast.stmt) -> bool:
    """Recognises the lines that fetch a value for an assertion."""
    if isinstance(statement, ast.With):
        return all(_only_reads(inner) for inner in statement.body)
    return isinstance(statement, ast.Assign) and all(isinstance(target, ast.Name) for target in statement.targets)
