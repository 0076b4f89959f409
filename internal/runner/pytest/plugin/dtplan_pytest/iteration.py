"""Finds the lines that walk a set, and gives chosen ones the order that they have under another hash seed."""

import ast
import builtins
from typing import Any, Iterator

from . import marks, sites
from .events import emit

_HOOK = "_dtplan_walk"
_CONSUMERS = {"list", "tuple", "enumerate", "iter", "zip", "map", "filter", "join", "extend", "fromkeys", "deque"}
_SIZE_LIMIT = 2000


def walked(node: ast.AST) -> Iterator[ast.expr]:
    """Yields the expressions whose order a node exposes."""
    if isinstance(node, (ast.For, ast.comprehension)):
        yield node.iter
    elif isinstance(node, ast.Starred) and isinstance(node.ctx, ast.Load):
        yield node.value
    elif isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", "")) in _CONSUMERS:
        yield from (arg for arg in node.args if not isinstance(arg, ast.Starred))


def _walk(value: Any, path: str, line: int, column: int) -> Any:
    if type(value) not in (set, frozenset) or not 1 < len(value) <= _SIZE_LIMIT:
        return value
    items = {repr(item): item for item in value}
    key = "{}:{} {}".format(path, line, sorted(items))
    if "iteration" in sites.request.get("probe", ()):
        sites.reach("iteration", (path, line), column=column)
        emit("order", name=key, file=path, line=line, tests=list(items))
    order = sites.request.get("own", {}).get("orders", {}).get(key)
    return [items[name] for name in order] if order and len(items) == len(value) else value


class _Marker(ast.NodeTransformer):
    def __init__(self, tree: ast.AST, path: str) -> None:
        self._path = path
        self._walked = {expression for node in ast.walk(tree) for expression in walked(node)}

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if not isinstance(node, ast.expr) or node not in self._walked:
            return node
        call: Any = ast.parse("{}({!r}, {}, {})".format(_HOOK, self._path, node.lineno, node.col_offset), mode="eval")
        for part in ast.walk(call.body):
            ast.copy_location(part, node)
        call.body.args.insert(0, node)
        return call.body


def install() -> None:
    marks.markers.append(lambda tree, path: _Marker(tree, path).visit(tree))
    setattr(builtins, _HOOK, _walk)
