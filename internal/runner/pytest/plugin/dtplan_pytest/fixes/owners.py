"""Finds what holds an attribute, and the project's own ways to put it back."""

import ast
import importlib
import re
import sys
from types import FunctionType
from typing import Any, Dict, Optional, Tuple

from .. import project
from .patch import File

State = Dict[str, Any]


def owner_of(state: State) -> Tuple[Any, str, str]:
    """Returns the module or class that holds an attribute, its path in the module, and the attribute's name."""
    path, _, name = state["facts"]["path"].rpartition(".")
    if state["facts"]["module"] not in sys.modules:
        importlib.import_module(state["facts"]["module"])
    owner = sys.modules[state["facts"]["module"]]
    for part in filter(None, path.split(".")):
        owner = vars(owner)[part]
    return owner, path, name


def own_reset(state: State) -> Optional[str]:
    """Returns the path of the project's own function that resets an attribute, if it has one."""
    if state["facts"].get("sort") != "attribute":
        return None
    owner, path, attribute = owner_of(state)
    for name, member in sorted(vars(owner).items()):
        function = member.__func__ if type(member) in (staticmethod, classmethod) else member
        # Nothing is asked of any other member, since a lazy one would run its code.
        if not re.match(r"_?(reset|clear)", name) or type(function) is not FunctionType:
            continue
        code = function.__code__
        required = code.co_argcount - len(function.__defaults__ or ()) - isinstance(member, classmethod)
        if required == 0 and attribute in code.co_names and project.relative(code.co_filename):
            return "{}.{}".format(path, name).lstrip(".")
    return None


def own_setter(state: State, file: File, names: Dict[str, Any]) -> Optional[Tuple[str, str]]:
    """Returns the public function through which a hidden global was set, and its first value, as `file` spells them."""
    facts = state["facts"]
    module, path, name = owner_of(state)
    package, _, last = facts["module"].rpartition(".")
    shadowed = bool(package) and vars(sys.modules[package]).get(last) is not module
    if path or not (shadowed or name.startswith("_")) or project.relative(module.__file__) != state.get("file"):
        return None
    source = File(state["file"])
    if source.runs_on_import(state["line"]):
        return None
    setter = source.function_at(state["line"])
    body = [source.text(s) for s in source.statements(setter) if not isinstance(s, ast.Global)]
    arguments = [argument.arg for argument in setter.args.args]
    if setter not in source.tree.body or len(arguments) != 1 or body != [["{} = {}".format(name, arguments[0])]]:
        return None
    first = _first_value(source, name, vars(module), file)
    return (file.refer(facts["module"], setter.name, names), first) if first else None


def _first_value(source: File, name: str, members: Dict[str, Any], file: File) -> Optional[str]:
    """Spells a global's initial value, if that is a plain literal or a member of an imported module."""
    values = [m.group(1) for m in (re.fullmatch(name + r"(?::[^=]+)? = (.+)", line.rstrip()) for line in source.lines) if m]
    if len(values) != 1:
        return None
    if re.fullmatch(r"None|True|False|-?[\d.]+|([\"'])[^\"']*\1", values[0]):
        return values[0]
    module, _, member = values[0].partition(".")
    if member.isidentifier() and getattr(members.get(module), "__name__", "") == module and module in sys.modules:
        return file.use(module) + "." + member
    return None
