"""The code that restores each sort of state."""

import copy
import os
import re
import sys
from typing import Any, Callable, Dict, Iterator, List, Sequence, Tuple

from .. import project
from .case import Blocked
from .owners import State, own_reset, own_setter, owner_of
from .patch import File


class Recipe:
    """One restoration, spelt for a fixture (`before` and `after` its yield) and for unittest (`cleanup`)."""

    def __init__(self, name: str, before: Sequence[str], after: Sequence[str], cleanup: Sequence[str]) -> None:
        self.name, self.before, self.after, self.cleanup = name, list(before), list(after), list(cleanup)


def _call(name: str, function: str, *args: str) -> Recipe:
    """Returns the recipe that makes one call afterwards."""
    cleanup = "self.addCleanup({})".format(", ".join((function,) + args))
    return Recipe(name, [], ["{}({})".format(function, ", ".join(args))], [cleanup])


def _saved(name: str, value: str, setter: str) -> Recipe:
    after = ["{}({})".format(setter, name)]
    return Recipe(name, ["{} = {}".format(name, value)], after, ["self.addCleanup({}, {})".format(setter, value)])


def _patcher(name: str, expression: str) -> Recipe:
    start = ["patcher = " + expression, "patcher.start()"]
    return Recipe(name, ["with {}:".format(expression)], [], start + ["self.addCleanup(patcher.stop)"])


def _attribute(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    facts = state["facts"]
    _, path, name = owner_of(state)
    title = name.strip("_").lower()
    if facts["type"] in ("function", "builtin_function_or_method", "type") and ".start()" in written_line(state):
        return _call("mocks", file.use("unittest", "mock") + ".patch.stopall")
    local = not path and not facts["rebound"] and names.get(name) is vars(sys.modules[facts["module"]]).get(name)
    if not facts["rebound"] and not facts["nested"] and facts["type"] in ("list", "dict", "set", "deque", "defaultdict"):
        value = name if local else file.refer(facts["module"], path, names) + "." + name
        if facts["empty"]:
            return _call(title, value + ".clear")
        if facts["type"].endswith("dict"):
            return _patcher(title, "{}.patch.dict({})".format(file.use("unittest", "mock"), value))
        refill = value + (".update" if facts["type"] == "set" else ".extend")
        cleanup = ["self.addCleanup({}, {}.copy())".format(refill, value), "self.addCleanup({}.clear)".format(value)]
        after = (
            [value + "[:] = saved_" + title]
            if facts["type"] == "list"
            else [value + ".clear()", "{}(saved_{})".format(refill, title)]
        )
        return Recipe(title, ["saved_{} = {}.copy()".format(title, value)], after, cleanup)
    if not facts["rebound"] and facts["type"] == "dict":
        # Other modules may have imported the dictionary by name, so it must stay the same object.
        value = name if local else file.refer(facts["module"], path, names) + "." + name
        return _patcher(
            title, "{0}.patch.dict({1}, {2}.deepcopy({1}))".format(file.use("unittest", "mock"), value, file.use("copy"))
        )
    setter = own_setter(state, file, names)
    if setter:
        return _call(title, *setter)
    if facts["altered"]:
        _check_copyable(state)
    if not path and names is vars(sys.modules[facts["module"]]):
        return _own_global(facts, name, title, file)
    owner, lead = file.refer(facts["module"], path, names), []
    if owner.endswith(")"):
        owner, lead = "module", ["module = " + owner]
    if facts["added"] and not isinstance(owner_of(state)[0], type):
        recipe = _call(title, "vars({}).pop".format(owner), file.literal(name), "None")
        return Recipe(title, lead, recipe.after, lead + recipe.cleanup)
    if facts["added"]:
        # The test may fail before it has set the attribute.
        after = ['if "{}" in vars({}):'.format(name, owner), "    del {}.{}".format(owner, name)]
        return Recipe(title, lead, after, lead + ['self.addCleanup(delattr, {}, "{}")'.format(owner, name)])
    value = owner + "." + name
    cleanup = ['self.addCleanup(setattr, {}, "{}", {})'.format(owner, name, value)]
    if facts["altered"]:
        value = "{}.deepcopy({})".format(file.use("copy"), value)
        cleanup.append("{}.{} = {}".format(owner, name, value))
    return Recipe(title, lead + ['monkeypatch.setattr({}, "{}", {})'.format(owner, name, value)], [], lead + cleanup)


def _check_copyable(state: State) -> None:
    owner, _, name = owner_of(state)
    try:
        copy.deepcopy(vars(owner).get(name))
    except Exception as error:
        raise Blocked("`{}` is changed in place and cannot be copied; reset it in a fixture".format(state["name"])) from error


def _own_global(facts: Dict[str, Any], name: str, title: str, file: File) -> Recipe:
    """Restores a global of the file that is being patched, which has no name for its own module."""
    if facts["added"]:
        return _call(title, "globals().pop", file.literal(name), "None")
    value = "{}.deepcopy({})".format(file.use("copy"), name) if facts["altered"] else name
    cleanup = ["self.addCleanup(globals().update, {0}={0})".format(name)]
    if facts["altered"]:
        cleanup.append("globals().update({}={})".format(name, value))
    return Recipe(title, ['monkeypatch.setitem(globals(), "{}", {})'.format(name, value)], [], cleanup)


def written_line(state: State) -> str:
    return File(state["file"]).line(state["line"]) if state.get("file") else ""


def _directory(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    cleanup = "self.addCleanup({0}.chdir, {0}.getcwd())".format(file.use("os"))
    return Recipe("cwd", ["monkeypatch.chdir({}.getcwd())".format(file.use("os"))], [], [cleanup])


def _environment(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    return _patcher("environ", "{}.patch.dict({}.environ)".format(file.use("unittest", "mock"), file.use("os")))


def _cache(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    facts = state["facts"]
    function = file.refer(facts["module"], facts["path"], names)
    return _call(facts["path"].rpartition(".")[2].strip("_") + "_cache", function + ".cache_clear")


def _logging_disable(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    return _call("logging", file.use("logging") + ".disable", file.use("logging") + ".NOTSET")


def _logger(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    name, field = state["facts"]["logger"], state["facts"]["field"]
    logger = "{}.getLogger({})".format(file.use("logging"), file.literal(name) if name else "")
    lead = ["logger = " + logger]
    if field == "level":
        cleanup = lead + ["self.addCleanup(logger.setLevel, logger.level)"]
        return Recipe("log_level", lead + ["level = logger.level"], [logger + ".setLevel(level)"], cleanup)
    arguments = 'logger, "{0}", logger.{0}{1}'.format(field, "[:]" if field in ("handlers", "filters") else "")
    cleanup = lead + ["self.addCleanup(setattr, {})".format(arguments)]
    return Recipe("logger", lead + ["monkeypatch.setattr({})".format(arguments)], [], cleanup)


def _numpy(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    printing = state["facts"]["sort"] == "numpy-print"
    name, getter, setter = (
        ("printoptions", "get_printoptions", "set_printoptions") if printing else ("errstate", "geterr", "seterr")
    )
    numpy = file.use("numpy")
    cleanup = "self.addCleanup({0}.{1}, **{0}.{2}())".format(numpy, setter, getter)
    return Recipe(name, ["with {0}.{1}(**{0}.{2}()):".format(numpy, name, getter)], [], [cleanup])


def _django_cache(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    if len(sys.modules["django.conf"].settings.CACHES) == 1:
        return _call("cache", file.use("django.core.cache", "cache") + ".clear")
    loop = "for cache in {}.all():".format(file.use("django.core.cache", "caches"))
    return Recipe("caches", [], [loop, "    cache.clear()"], [loop, "    self.addCleanup(cache.clear)"])


def _random(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    return _saved("random_state", file.use("random") + ".getstate()", file.use("random") + ".setstate")


def _file(state: State, file: File, names: Dict[str, Any]) -> Recipe:
    facts = state["facts"]
    if state["name"].startswith(("<basetemp>", "<temporary folder")) or facts["folder"] and not facts["added"]:
        raise Blocked("`{}` is shared on purpose; give each test a copy in `tmp_path`".format(state["name"]))
    path = _path_expression(facts["path"], file, names)
    if not facts["added"]:
        lead = "changed = {}({})".format(file.use("pathlib", "Path"), path)
        cleanup = [lead, "self.addCleanup(changed.write_bytes, changed.read_bytes())"]
        return Recipe("files", [lead, "saved = changed.read_bytes()"], ["changed.write_bytes(saved)"], cleanup)
    if facts["folder"]:
        return _call("files", file.use("shutil") + ".rmtree", path, "ignore_errors=True")
    recipe = _call("files", file.use("os") + ".remove", path)
    if state.get("shared"):
        recipe.after = ["if {}.path.exists({}):".format(file.use("os"), path), "    " + recipe.after[0]]
        recipe.cleanup = ["self.addCleanup({}({}).unlink, missing_ok=True)".format(file.use("pathlib", "Path"), path)]
    return recipe


def _path_expression(path: str, file: File, names: Dict[str, Any]) -> str:
    """Spells a path through the closest constant of the test's module, or else from the working directory."""
    constants = {n: os.path.realpath(v) for n, v in names.items() if n.isupper() and v and isinstance(v, (str, os.PathLike))}
    bases = sorted((len(base), n) for n, base in constants.items() if (path + os.sep).startswith(base + os.sep))
    if bases:
        name = bases[-1][1]
        parts = [file.literal(part) for part in path[len(constants[name]) :].split(os.sep) if part]
        return "{}.path.join({})".format(file.use("os"), ", ".join([name] + parts)) if parts else name
    for module, name in _constants_for(path):
        return file.use(module, name)
    if not path.startswith(os.getcwd() + os.sep):
        raise Blocked("the test writes outside the working directory, at a path that no constant names; use `tmp_path`")
    return file.literal(os.path.relpath(path).replace(os.sep, "/"))


def _constants_for(path: str) -> Iterator[Tuple[str, str]]:
    """Yields the module and name of each constant that the project's test code defines as this path."""
    for module, members in project.modules():
        source = project.relative(members["__file__"]) or ""
        for name, value in list(members.items()) if project.is_test_code(source) else ():
            if name.isupper() and isinstance(value, (str, os.PathLike)) and os.path.realpath(value) == path:
                if any(re.match(name + r"\b[^=]*= ", line) for line in File(source).lines):
                    yield module, name


_RECIPES: Dict[str, Callable[[State, File, Dict[str, Any]], Recipe]] = {
    "attribute": _attribute,
    "directory": _directory,
    "env": _environment,
    "cache": _cache,
    "logging-disable": _logging_disable,
    "logger": _logger,
    "numpy-print": _numpy,
    "numpy-errors": _numpy,
    "django-cache": _django_cache,
    "random": _random,
    "file": _file,
}


def recipes(states: List[State], file: File, names: Dict[str, Any], use_own: bool) -> List[Recipe]:
    """Returns what restores all of the state in a file whose globals are `names`."""
    found: Dict[str, Recipe] = {}
    for state in states:
        reset = own_reset(state) if use_own else None
        if reset:
            title = (reset.rpartition(".")[0] or state["facts"]["module"]).rpartition(".")[2].lower()
            recipe = _call(title, file.refer(state["facts"]["module"], reset, names))
        elif state["facts"].get("sort") in _RECIPES:
            recipe = _RECIPES[state["facts"]["sort"]](state, file, names)
        else:
            raise Blocked("there is no plain way for a test to restore `{}`".format(state["name"]))
        found[repr(recipe.cleanup)] = recipe
    return list(found.values())
