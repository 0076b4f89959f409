"""Fixes for a test that depends on set order, chance, the clock, the time zone, timing or a port."""

import ast
import builtins
import re
import sys
from typing import Iterator, List, Optional

from .. import project
from ..iteration import walked
from .case import Blocked, Case
from .patch import File, Patch

_WAIT_SECONDS = 10
_WAITS = "wait until the asserted condition holds, for up to {} s".format(_WAIT_SECONDS)
_COMPARISONS = {"assertEqual": "==", "assertIn": "in", "assertGreater": ">", "assertGreaterEqual": ">=", "assertIs": "is"}


def _text(file: File, node: ast.expr) -> str:
    if getattr(node, "end_lineno", None) != node.lineno:
        raise Blocked("the expression at `{}:{}` spans lines, or Python is older than 3.8".format(file.path, node.lineno))
    return file.lines[node.lineno - 1].encode()[node.col_offset : node.end_col_offset].decode()


def sort(case: Case) -> Iterator[Patch]:
    if not case.sites:
        raise Blocked("no single walk over a set was shown to decide the outcome")
    patch = Patch("sort the set before it is walked")
    for site in case.sites:
        file = patch.file(site["file"])
        place = (site["line"], site.get("column"))
        for parent, node in ((p, n) for p in ast.walk(file.tree) for n in walked(p) if (n.lineno, n.col_offset) == place):
            whole = parent if isinstance(parent, ast.Call) and getattr(parent.func, "id", "") == "list" else node
            line, old = file.line(node.lineno), _text(file, whole)
            start = len(line.encode()[: whole.col_offset].decode())
            file.replace(node.lineno, "{}sorted({}){}".format(line[:start], _text(file, node), line[start + len(old) :]))
    yield patch


def _asserted(case: Case) -> bool:
    return re.match(r"assert |AssertionError|Failed", case.diagnosis["message"]) is not None


def seed(case: Case) -> Iterator[Patch]:
    if not _asserted(case):
        raise Blocked("some inputs make the code raise, which looks like a real bug; a seed would only hide it")
    if not any(project.is_test_code(site["file"]) for site in case.sites):
        raise Blocked("the random choice is made in product code; let the test pass in a generator, or accept every outcome")
    patch = Patch("seed the generator; check first that the failing values are ones that the code need not handle")
    file = patch.file(case.test.file)
    file.prepend(file.function_at(case.test.line), ["{}({})".format(_member(file, "random", "seed"), case.diagnosis["seed"])])
    yield patch


def _member(file: File, module: str, name: str) -> str:
    try:
        return file.use(module) + "." + name
    except Blocked:
        return file.use(module, name)


def name_zone(case: Case) -> Iterator[Patch]:
    if case.sites and all(project.is_test_code(site["file"]) for site in case.sites):
        raise Blocked("the test itself uses the local time zone; name the zone that it expects")
    raise Blocked("product code may take part, so this may be a real bug in that time zone; setting `TZ` would only hide it")


def pin_clock(case: Case) -> Iterator[Patch]:
    if not _asserted(case) or not all(project.is_test_code(site["file"]) for site in case.sites):
        raise Blocked("product code reads the clock or raises then, so this may be a real bug; a fixed clock would hide it")
    patch = Patch("pin the clock; if the code should work at the failing time, fix the code instead")
    file = patch.file(case.test.file)
    moment = file.literal(case.diagnosis["clock"])
    if "freezegun" in sys.modules:
        decorator = "@{}({})".format(file.use("freezegun", "freeze_time"), moment)
    elif "time_machine" in sys.modules:
        decorator = "@{}.travel({})".format(file.use("time_machine"), moment)
    else:
        raise Blocked("the project uses neither freezegun nor time-machine; pass the time in as an argument")
    file.decorate(file.function_at(case.test.line), decorator)
    yield patch


def _condition(file: File, statement: ast.stmt) -> Optional[str]:
    if isinstance(statement, ast.Assert):
        return _text(file, statement.test)
    call = statement.value if isinstance(statement, ast.Expr) else None
    if not isinstance(call, ast.Call):
        return None
    name = getattr(call.func, "attr", "")
    if name in _COMPARISONS:
        return "{} {} {}".format(_text(file, call.args[0]), _COMPARISONS[name], _text(file, call.args[1]))
    return _text(file, call.args[0]) if name == "assertTrue" else None


def _from_line(file: File, line: int) -> List[ast.stmt]:
    """Returns the statement that starts at a line, and the rest of its block."""
    blocks = (getattr(node, field, None) for node in ast.walk(file.tree) for field in ("body", "orelse", "finalbody"))
    return next((b[i:] for b in blocks if isinstance(b, list) for i, node in enumerate(b) if node.lineno == line), [])


def _poll(file: File, condition: str, body: List[str]) -> List[str]:
    now = _member(file, "time", "monotonic") + "()"
    unmet = "not " + (condition if re.fullmatch(r"[\w.]+(\(\))?", condition) else "({})".format(condition))
    head = ["deadline = {} + {}".format(now, _WAIT_SECONDS), "while {} and {} < deadline:".format(unmet, now)]
    return head + ["    " + line for line in body]


def _refuse_to_retry(case: Case, statements: List[ast.stmt]) -> None:
    for call in (node for statement in statements for node in ast.walk(statement) if isinstance(node, ast.Call)):
        name = getattr(call.func, "attr", "") or getattr(call.func, "id", "")
        harmless = name == "join" or (isinstance(call.func, ast.Name) and name != "next" and hasattr(builtins, name))
        if not harmless and re.match(case.diagnosis["acts"], name):
            raise Blocked("to wait would repeat the call of `{}`, which seems to change something".format(name))


def wait(case: Case) -> Iterator[Patch]:
    sleeps = [site for site in case.sites if site["kind"] == "sleep"]
    if not sleeps:
        raise Blocked("the sleep that the test waits with was not found")
    patch = Patch(_WAITS)
    file = patch.file(sleeps[0]["file"])
    rest = _from_line(file, sleeps[0]["line"])
    condition = _condition(file, rest[1]) if len(rest) > 1 and isinstance(rest[0], ast.Expr) else None
    if condition is None:
        raise Blocked("no assertion follows the sleep directly, so the condition to wait for is unknown")
    _refuse_to_retry(case, rest[1:2])
    sleep = rest[0]
    file.insert(sleep.lineno, _poll(file, condition, [file.text(sleep)[0].partition("(")[0] + "(0.01)"]), file.indent(sleep))
    file.remove(sleep)
    yield patch


def wait_to_read(case: Case) -> Iterator[Patch]:
    """Waits before an assertion that comes too early. If the line above it does the reading, that is done again."""
    read = next((site for site in case.sites if site["kind"] == "read"), None)
    if read is None:
        return
    patch = Patch(_WAITS)
    file = patch.file(read["file"])
    rest = _from_line(file, read["line"])
    first = rest[:1]
    again = file.text(rest.pop(0)) if len(rest) > 1 and isinstance(rest[0], ast.Assign) else []
    condition = _condition(file, rest[0]) if rest else None
    if condition is None:
        raise Blocked("no assertion follows the read directly, so the condition to wait for is unknown")
    _refuse_to_retry(case, first + rest[:1])
    line = rest[0].lineno
    functions = [n for n in ast.walk(file.tree) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))]
    awaits = isinstance([n for n in functions if n.lineno <= line <= file.end(n)][-1], ast.AsyncFunctionDef)
    sleep = "await " + _member(file, "asyncio", "sleep") if awaits else _member(file, "time", "sleep")
    file.insert(file.above(rest[0]), _poll(file, condition, [sleep + "(0.01)"] + again), file.indent(rest[0]))
    yield patch


def any_port(case: Case) -> Iterator[Patch]:
    patch = Patch("listen on port 0, and use the port that the system gives")
    site = next((s for s in case.sites if s["kind"] == "listen"), None)
    file = patch.file(case.test.file)
    function = file.function_at(case.test.line)
    if site and site["file"] == file.path and function.lineno < site["line"] <= file.end(function):
        line = file.line(site["line"])
        address = r"\(\([^,()]+, (\w+)\)"
        bound, served = re.match(r"\s*([\w.]+)\.bind" + address, line), re.match(r"\s*([\w.]+) = [\w.]+Server" + address, line)
        match = bound or served
        if match:
            port = match.group(1) + (".getsockname()[1]" if bound else ".server_address[1]")
            file.replace(site["line"], line[: match.start(2)] + "0" + line[match.end(2) :])
            for number in range(site["line"] + 1, file.end(function) + 1):
                file.substitute(number, r"(?<![\w.:]){}\b".format(match.group(2)), port)
            yield patch
            return
    raise Blocked("the port is bound outside the test's body; bind port 0 there and pass the address on")
