"""Adds calls of hooks to the project's code as it is compiled."""

import ast
import builtins
import importlib.machinery
from typing import Any, Callable, List

from _pytest.assertion import rewrite

from . import project

# Each changes a file's tree in place, and is also given the file's path in the repository.
markers: List[Callable[[ast.AST, str], Any]] = []


def install() -> None:
    compile_plainly = builtins.compile
    loader = importlib.machinery.SourceFileLoader
    get_cached_code = loader.get_code

    def compile_marked(source: Any, filename: Any, mode: str, flags: int = 0, *args: Any, **keywords: Any) -> Any:
        path = project.relative(str(filename)) if mode == "exec" and not flags & ast.PyCF_ONLY_AST else None
        if path:
            source = source if isinstance(source, ast.AST) else ast.parse(source, filename)
            for mark in markers:
                mark(source, path)
        return compile_plainly(source, filename, mode, flags, *args, **keywords)

    def get_code(self: Any, name: str) -> Any:
        if project.relative(self.path) is None:
            return get_cached_code(self, name)
        return compile_marked(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    # Bytecode on disk has no marks. None is written either: see plugin.py.
    loader.get_code = get_code  # type: ignore[method-assign,assignment]
    rewrite._read_pyc = lambda *args, **keywords: None
    builtins.compile = compile_marked
