"""Edits a Python file by whole lines, keeping its encoding, line ends and indentation."""

import ast
import io
import os
import re
import tokenize
from typing import Dict, List, Optional, Sequence, Union

from .. import project
from .case import Blocked

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
WIDTH = 88


def _arguments(text: str) -> List[str]:
    """Splits a call's arguments at the commas that are outside any bracket or string."""
    found: List[str] = []
    pending: List[str] = []
    for part in text.split(", "):
        pending.append(part)
        try:
            ast.parse("f({})".format(", ".join(pending)))
        except SyntaxError:
            continue
        found, pending = found + [", ".join(pending)], []
    return [text] if pending else found


class Source:
    """Line numbers always refer to the file as it was. New lines are given with four spaces a level."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            with open(os.path.join(project.ROOT, path), "rb") as file:
                self.raw = file.read()
        except FileNotFoundError:
            self.raw = b""
        self._encoding = tokenize.detect_encoding(io.BytesIO(self.raw).readline)[0]
        text = self.raw.decode(self._encoding)
        self.tree = ast.parse(self.raw)
        self.lines: List[str] = re.findall(r"[^\n]*\n|[^\n]+", text)
        self._newline = "\r\n" if "\r\n" in text else "\n"
        bodies = [n.body[0] for n in self.tree.body if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))]
        self._unit = next((self.indent(n) for n in bodies if self.indent(n)), "    ")
        self._quote = "'" if text.count("'") > text.count('"') else '"'
        self._before: Dict[int, List[str]] = {}
        self._replaced: Dict[int, str] = {}

    def line(self, number: int) -> str:
        return self._replaced.get(number, self.lines[number - 1])

    def indent(self, node: ast.stmt) -> str:
        line = self.lines[self.start(node) - 1]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def start(self, node: ast.stmt) -> int:
        return min([node.lineno] + [d.lineno for d in getattr(node, "decorator_list", [])])

    def end(self, node: ast.stmt) -> int:
        if getattr(node, "end_lineno", None):
            return node.end_lineno or 0
        # Before Python 3.8, nodes do not say where they end. A string there is numbered by its last line.
        last = max(getattr(n, "lineno", 0) for n in ast.walk(node))
        for end in range(last, len(self.lines) + 1) if node.col_offset >= 0 else ():
            text = "".join(self.lines[self.start(node) - 1 : end])
            try:
                ast.parse("if 1:\n" + text if self.indent(node) else text)
                return end
            except SyntaxError:
                continue
        return last

    def text(self, node: ast.stmt) -> List[str]:
        """Returns a statement's lines, without its own indentation."""
        width = len(self.indent(node))
        lines = [line.rstrip("\r\n") for line in self.lines[node.lineno - 1 : self.end(node)]]
        return [line[width:] if not line[:width].strip() else line for line in lines]

    def function_at(self, line: int) -> Function:
        for node in ast.walk(self.tree):
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and self.start(node) <= line <= self.end(node):
                return node
        raise Blocked("`{}:{}` is in no function".format(self.path, line))

    def runs_on_import(self, line: int) -> bool:
        functions = (n for n in ast.walk(self.tree) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef)))
        return not any(self.start(node) <= line <= self.end(node) for node in functions)

    def class_of(self, function: Function) -> Optional[ast.ClassDef]:
        return next((n for n in ast.walk(self.tree) if isinstance(n, ast.ClassDef) and function in n.body), None)

    def methods(self, function: Function) -> Dict[str, Function]:
        """Returns the methods of a function's class by name, in their order."""
        cls = self.class_of(function)
        return {n.name: n for n in (cls.body if cls else []) if isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef))}

    def insert(self, before: int, lines: Sequence[str], indent: str = "", verbatim: bool = False) -> None:
        for line in lines:
            for part in [line] if verbatim else self._styled(line, indent):
                self._before.setdefault(before, []).append((indent + part if part else "") + self._newline)

    def _styled(self, line: str, indent: str) -> List[str]:
        code = line.lstrip(" ")
        lead = self._unit * ((len(line) - len(code)) // 4)
        if "'" not in code and '"""' not in code:
            code = code.replace('"', self._quote)
        call = re.fullmatch(r"([\w.]+\()(.+)\)", code)
        if call and len(indent + lead + code) > WIDTH:
            arguments = [call.group(2)]
            if len(indent + lead + self._unit + arguments[0]) > WIDTH:
                arguments = [argument + "," for argument in _arguments(arguments[0])]
            return [lead + call.group(1)] + [lead + self._unit + argument for argument in arguments] + [lead + ")"]
        return [lead + code]

    def literal(self, text: str) -> str:
        return repr(text) if set(text) & set("'\"\\") or not text.isprintable() else self._quote + text + self._quote

    def replace(self, number: int, line: str) -> None:
        self._replaced[number] = line

    def substitute(self, number: int, pattern: str, new: str) -> bool:
        line, count = re.subn(pattern, new, self.line(number))
        self._replaced[number] = line
        return count > 0

    def remove(self, node: ast.stmt) -> None:
        for number in range(self.start(node), self.end(node) + 1):
            self._replaced[number] = ""

    def statements(self, node: Union[Function, ast.ClassDef, ast.Module]) -> List[ast.stmt]:
        """Returns a body without its docstring."""
        return node.body[1:] if ast.get_docstring(node) is not None else node.body

    def prepend(self, function: Function, lines: Sequence[str], verbatim: bool = False) -> None:
        body = self.statements(function)
        if not body or self.indent(body[0]) == self.indent(function):
            raise Blocked("`{}` has no body of its own to add to".format(function.name))
        self.insert(self.above(body[0]), lines, self.indent(body[0]), verbatim)

    def above(self, node: ast.stmt) -> int:
        """Returns the first line of a statement, counting the comments that lead into it."""
        number = self.start(node)
        while number > 1 and self.lines[number - 2].startswith(self.indent(node) + "#"):
            number -= 1
        return number

    def add_parameter(self, function: Function, name: str) -> None:
        arguments = function.args
        if name in [a.arg for a in arguments.args]:
            return
        if arguments.defaults or arguments.vararg or arguments.kwarg or arguments.kwonlyargs:
            raise Blocked("`{}` has a signature that cannot take a fixture".format(function.name))
        for number in range(function.lineno, function.body[0].lineno + 1):
            match = re.fullmatch(r"(.*?)\)(\s*(?:->[^#]*)?:\s*(?:#.*\s*)?)", self.line(number))
            if match and not match.group(1).strip():
                previous = self.line(number - 1).rstrip()
                self.replace(number - 1, previous.rstrip(",") + "," + self._newline)
                self.insert(number, [name + ","], self.indent(function) + self._unit)
                return
            if match:
                head = match.group(1).rstrip(", ")
                self.replace(number, head + ("" if head.endswith("(") else ", ") + name + ")" + match.group(2))
                return
        raise Blocked("the signature of `{}` could not be read".format(function.name))

    def render(self) -> bytes:
        out: List[str] = []
        for number in range(1, len(self.lines) + 2):
            if number in self._before and out and not out[-1].endswith("\n"):
                out[-1] += self._newline
            out += self._before.get(number, [])
            out += [self.line(number)] if number <= len(self.lines) and self.line(number) else []
        return "".join(out).encode(self._encoding)
