"""A set of edited files, with the imports and fixtures that the edits need."""

import ast
import importlib.util
import re
import sys
import sysconfig
from types import ModuleType
from typing import Any, Dict, List, Sequence, Set, Tuple

from .. import project
from .case import Blocked
from .source import WIDTH, Function, Source

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class File(Source):
    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._imports: Set[str] = set()
        self._fixtures: List[List[str]] = []
        self._decorators: List[Tuple[Function, str]] = []
        self._header: List[ast.stmt] = []
        for node in self.statements(self.tree):
            if isinstance(node, _DEFINITIONS):
                break
            if isinstance(node, (ast.Import, ast.ImportFrom)):
                self._header.append(node)

    def use(self, module: str, member: str = "") -> str:
        """Returns the name by which this file knows a module or its member, importing it if need be."""
        # "import a" need not load the module a.b.
        home = sys.modules.get(module)
        submodule = bool(member) and home is not None and isinstance(vars(home).get(member, home), ModuleType)
        # "from a import b" is the closer name, where the file also has "import a".
        for node in sorted(self._header, key=lambda node: isinstance(node, ast.Import)):
            for alias in getattr(node, "names", []):
                plain = isinstance(node, ast.Import)
                if plain and submodule and alias.name == module + "." + member:
                    return str(alias.asname or alias.name)
                if plain and not submodule and alias.name == module:
                    return str(alias.asname or alias.name) + ("." + member if member else "")
                if plain and not member and not alias.asname and alias.name.startswith(module + "."):
                    return module
                if not plain and member and (getattr(node, "module", ""), alias.name) == (module, member):
                    return str(alias.asname or alias.name)
        bound = {a.asname or a.name for node in self._header for a in getattr(node, "names", [])}
        if (member or module) in bound:
            if member == "mock":
                return member
            raise Blocked("`{}` already means something else in `{}`".format(member or module, self.path))
        if project.relative(getattr(sys.modules.get(module), "__file__", None) or "<none>") == self.path:
            if member:
                return member
            raise Blocked("`{}` would have to import itself".format(self.path))
        self._imports.add("from {} import {}".format(module, member) if member else "import " + module)
        return member or module

    def refer(self, module: str, path: str, names: Dict[str, Any]) -> str:
        """Returns an expression for a module, or for the object at a dotted path in it. `names` are the file's globals."""
        first, dot, rest = path.partition(".")
        for target, tail in ((vars(sys.modules[module]).get(first), dot + rest), (sys.modules[module], path and "." + path)):
            for name, value in names.items():
                if value is target and target is not None and name.isidentifier():
                    return name + tail
        if first:
            return self.use(_public_home(module, first), first) + dot + rest
        package, _, name = module.rpartition(".")
        if not package:
            return self.use(module)
        if vars(sys.modules[package]).get(name) is not sys.modules[module]:
            # The package has given the module's name to something else.
            return '{}.import_module("{}")'.format(self.use("importlib"), module)
        return self.use(package, name)

    def add_fixture(self, name: str, parameters: Sequence[str], body: Sequence[str], autouse: bool) -> None:
        decorator = "@{}.fixture{}".format(self.use("pytest"), "(autouse=True)" if autouse else "")
        self._fixtures.append([decorator, "def {}({}):".format(name, ", ".join(parameters))] + ["    " + b for b in body])

    def decorate(self, function: Function, decorator: str) -> None:
        self._decorators.append((function, decorator))

    def render(self) -> bytes:
        self._place_imports()
        first = next((n for n in self.tree.body if isinstance(n, _DEFINITIONS)), None)
        for fixture in self._fixtures:
            if first is None or self.path.endswith("conftest.py"):
                self.insert(len(self.lines) + 1, ["", ""] + fixture)
            else:
                self.insert(self.above(first), fixture + ["", ""])
        for function, decorator in self._decorators:
            self.insert(self.start(function), [decorator], self.indent(function))
        self._imports, self._fixtures, self._decorators = set(), [], []
        return super().render()

    def _place_imports(self) -> None:
        """Puts each import into its group (standard library, pytest, the rest), in sorted place."""
        self._imports = {statement for statement in sorted(self._imports) if not self._join_import(statement)}
        header = [(_rank(self.text(node)[0]), node) for node in self._header]
        previous = None
        last_of_group = {_rank(statement)[0]: statement for statement in sorted(self._imports, key=_rank)}
        for statement in sorted(self._imports, key=_rank):
            rank = _rank(statement)
            earlier = [node for other, node in header if other <= rank and other[0] == rank[0]]
            group = [node for other, node in header if other[0] == rank[0]]
            lower = [node for other, node in header if other[0] < rank[0]]
            gap = [] if previous == rank[0] else [""]
            if earlier or group:
                self.insert(self.end(earlier[-1]) + 1 if earlier else group[0].lineno, [statement])
            elif lower:
                self.insert(self.end(lower[-1]) + 1, gap + [statement])
            elif header:
                self.insert(header[0][1].lineno, [statement] + ([""] if last_of_group[rank[0]] == statement else []))
            else:
                body = self.statements(self.tree)
                at = self.above(body[0]) if body else len(self.lines) + 1
                self.insert(at, (gap if previous is not None else []) + [statement])
                if body and rank == max(map(_rank, self._imports)):
                    self.insert(at, ["", ""] if isinstance(body[0], _DEFINITIONS) else [""])
            previous = rank[0]

    def _join_import(self, statement: str) -> bool:
        """Adds a name to the line that already imports from its module, if that is a plain one with room for it."""
        lead, _, name = statement.rpartition(" ")
        for node in self._header if lead.startswith("from ") else ():
            line = self.line(node.lineno)
            match = re.fullmatch(re.escape(lead) + r" (\w+(?:, \w+)*)(\s*)", line)
            if match and len("{}, {}".format(line.rstrip(), name)) <= WIDTH:
                names = match.group(1).split(", ")
                names = sorted(names + [name]) if names == sorted(names) else names + [name]
                self.replace(node.lineno, "{} {}{}".format(lead, ", ".join(names), match.group(2)))
                return True
        return False


def _rank(statement: str) -> Any:
    words = statement.split()
    top = words[1].split(".")[0].rstrip(",")
    spec = importlib.util.find_spec(top) if top and top not in sys.modules else getattr(sys.modules.get(top), "__spec__", None)
    origin = getattr(spec, "origin", None) or ""
    standard = origin in ("built-in", "frozen") or top in sys.builtin_module_names
    standard = standard or (origin.startswith(sysconfig.get_paths()["stdlib"]) and "-packages" not in origin)
    installed = "-packages" in origin and not project.relative(origin)
    group = -1 if top == "__future__" else 0 if standard else 1 if installed else 2
    return (group, words[0] == "from", words[1])


def _public_home(module: str, name: str) -> str:
    parts = module.split(".")
    for size in range(1, len(parts)):
        if vars(sys.modules[".".join(parts[:size])]).get(name) is vars(sys.modules[module])[name]:
            return ".".join(parts[:size])
    return module


class Patch:
    def __init__(self, summary: str = "") -> None:
        self.summary = summary
        self._files: Dict[str, File] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            self._files[path] = File(path)
        return self._files[path]

    def render(self) -> Dict[str, bytes]:
        rendered = {path: file.render() for path, file in self._files.items()}
        return {path: text for path, text in rendered.items() if text != self._files[path].raw}
