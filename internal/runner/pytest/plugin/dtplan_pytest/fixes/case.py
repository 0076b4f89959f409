"""A diagnosis, with its tests resolved to functions."""

import inspect
import unittest
from typing import Any, Dict, Iterable, List, Optional

from .. import project


class Blocked(Exception):
    """Says why there is no patch."""


class Test:
    """A test function. The cases of a parametrised one share it."""

    def __init__(self, item: Any) -> None:
        if hasattr(item, "dtest"):
            raise Blocked("`{}` is a doctest, which takes no fixture; mend it within its own examples".format(item.name))
        code = getattr(inspect.unwrap(getattr(item, "function", len)), "__code__", None)
        file = code and project.relative(code.co_filename)
        if not code or not file:
            raise Blocked("`{}` is not a function in this repository".format(item.name))
        self.file: str = file
        self.line: int = code.co_firstlineno
        self.name: str = code.co_name
        self.globals: Dict[str, Any] = inspect.unwrap(item.function).__globals__
        self.cls: Optional[type] = item.cls
        self.unittest = item.cls is not None and issubclass(item.cls, unittest.TestCase)
        self.parametrised = hasattr(item, "callspec")


class Case:
    def __init__(self, diagnosis: Dict[str, Any], items: Dict[str, Any]) -> None:
        self._items = items
        self.diagnosis = diagnosis
        self.state: List[Dict[str, Any]] = diagnosis.get("state") or []
        self.sites: List[Dict[str, Any]] = diagnosis.get("sites") or []
        self.culprits = self._functions(diagnosis.get("culprits") or [])

    @property
    def test(self) -> Test:
        return Test(self._items[self.diagnosis["test"]])

    def is_function(self) -> bool:
        """Reports whether the traced test is one. A polluter can be mended even if its victim is a doctest."""
        return hasattr(self._items[self.diagnosis["test"]], "function")

    def writers(self) -> List[Test]:
        """Lists the culprits, and every other test that was seen to leave the same state changed."""
        return self._with_culprits("writers")

    def polluters(self) -> List[Test]:
        """Lists the culprits, and those of the writers after which the traced test fails too."""
        return self._with_culprits("polluters")

    def _with_culprits(self, key: str) -> List[Test]:
        others = [name for name in self.diagnosis.get(key) or [] if hasattr(self._items.get(name), "function")]
        return self._functions((self.diagnosis.get("culprits") or []) + others)

    def _functions(self, names: Iterable[str]) -> List[Test]:
        tests = [Test(self._items[name]) for name in names]
        return list({(test.file, test.line): test for test in tests}.values())

    def state_names(self) -> str:
        return " and ".join(s["name"] if s["name"].startswith("the ") else "`" + s["name"] + "`" for s in self.state)
