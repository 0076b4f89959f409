"""Puts a call of a hook before each statement of a function."""

import ast
from typing import List, Optional, Set

STEP, WAIT = "_dtplan_step", "_dtplan_wait"
_SIGNALS = {"set", "wait", "notify", "notify_all", "acquire", "release", "put", "put_nowait", "get_nowait", "task_done", "join"}
_SIGNALS |= {"start", "submit", "set_result", "result", "cancel", "send", "close", "create_task", "call_soon_threadsafe"}
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def _syncs(node: ast.AST) -> bool:
    if isinstance(node, (ast.Await, ast.With, ast.AsyncWith, ast.AsyncFor)):
        return True
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _SIGNALS:
        return True
    return any(_syncs(part) for part in ast.iter_child_nodes(node) if not isinstance(part, ast.stmt))


def _inert(node: ast.stmt) -> bool:
    """A docstring is one of these, and must stay first."""
    return isinstance(node, (ast.Global, ast.Nonlocal)) or (
        isinstance(node, ast.Expr) and type(node.value).__name__ in ("Constant", "Str")
    )


def mark(tree: ast.AST, path: str) -> None:
    # pytest has made several statements of each assertion, all on its line.
    marked: Set[int] = set()

    def hook(node: ast.stmt, awaits: bool) -> ast.stmt:
        call = "{}(({!r}, {}), {}, {})".format(STEP, path, node.lineno, _syncs(node), awaits)
        code = "async def f():\n " + ("if {}: await {}()".format(call, WAIT) if awaits else call)
        statement: ast.stmt = vars(ast.parse(code).body[0])["body"][0]
        for part in ast.walk(statement):
            ast.copy_location(part, node)
        return statement

    def visit(node: ast.AST, function: Optional[ast.AST]) -> None:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            function = None if isinstance(node, ast.ClassDef) else node
        for block in (getattr(node, field) for field in _BLOCKS if hasattr(node, field)):
            parts: List[ast.AST] = []
            for part in block:
                if function and isinstance(part, ast.stmt) and part.lineno not in marked and not _inert(part):
                    marked.add(part.lineno)
                    parts.append(hook(part, isinstance(function, ast.AsyncFunctionDef)))
                visit(part, function)
                parts.append(part)
            block[:] = parts

    visit(tree, None)
