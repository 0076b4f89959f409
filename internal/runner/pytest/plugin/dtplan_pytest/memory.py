"""Copies the objects reachable from a value, to compare them later and to put them back in place."""

import collections
import io
import logging
import sys
import threading
import types
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

ABSENT: Any = type("Absent", (), {})()

# What one variable may hold before the rest of it goes unwatched.
_OBJECT_LIMIT = 200000
# Comparing this many items of a container takes about as long as comparing one object.
_ITEMS_PER_OBJECT = 10
_ATOMS = frozenset((str, bytes, int, float, complex, bool, type(None)))
_OPAQUE = (
    type,
    types.ModuleType,
    types.FunctionType,
    types.MethodType,
    types.BuiltinFunctionType,
    io.IOBase,
    logging.Logger,
    logging.Handler,
    threading.Thread,
)
_FOREIGN = ("_pytest", "pluggy", "typing", "asyncio", "py")

# The items of a container (a mapping's as its keys and then its values), and an object's attributes.
Contents = Tuple[Optional[List[Any]], Optional[Dict[str, Any]]]


def _contents(value: Any) -> Optional[Contents]:
    """Reads without calling the value's own code, which a proxy or a mock would notice."""
    kind = type(value)
    if kind is dict:
        return [*value, *value.values()], None
    if kind is list:
        return list(value), None
    if kind in _ATOMS or issubclass(kind, _OPAQUE) or str(kind.__module__).split(".")[0] in _FOREIGN:
        return None
    items = None
    if issubclass(kind, dict):
        items = [*dict.keys(value), *dict.values(value)]
    else:
        for base in (list, tuple, set, collections.deque, bytearray):
            if issubclass(kind, base):
                items = list(base.__iter__(value))
    attributes = _attributes(value) if kind.__module__ != "builtins" else None
    return None if items is None and attributes is None else (items, attributes)


def _slots(kind: type) -> Dict[str, Any]:
    declared = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return {n: s for members in declared for n, s in members.items() if isinstance(s, types.MemberDescriptorType)}


def _attributes(value: Any) -> Optional[Dict[str, Any]]:
    try:
        found: Optional[Dict[str, Any]] = dict(object.__getattribute__(value, "__dict__"))
    except (AttributeError, TypeError):
        found = None
    for name, slot in _slots(type(value)).items():
        found = {} if found is None else found
        try:
            found[name] = slot.__get__(value)
        except AttributeError:
            pass
    return found


def _put_back(value: Any, contents: Contents) -> None:
    items, attributes = contents
    kind = type(value)
    if items is not None and not issubclass(kind, tuple):
        value.clear()
        if issubclass(kind, dict):
            for key, item in zip(items, items[len(items) // 2 :]):
                value[key] = item
        else:
            (value.update if issubclass(kind, set) else value.extend)(items)
    if attributes is None:
        return
    slots, present = _slots(kind), _attributes(value) or {}
    for name in set(present) - set(attributes):
        object.__delattr__(value, name)
    for name, item in attributes.items():
        if name in slots:
            slots[name].__set__(value, item)
        else:
            object.__getattribute__(value, "__dict__")[name] = item


class Copy:
    """A value as it was. Objects in `claimed` belong to other copies and are compared by identity."""

    def __init__(self, value: Any, claimed: Set[int], deep: bool = True) -> None:
        self.value, self._claimed, self._deep = value, claimed, deep
        self._objects: Dict[int, Tuple[Any, Contents]] = {}
        self.size = 0
        if deep:
            self._take(claimed.__contains__)
            claimed.update(self._objects)

    def _take(self, foreign: Callable[[int], bool]) -> None:
        pending = [self.value]
        while pending and len(self._objects) < _OBJECT_LIMIT:
            item = pending.pop()
            contents = None if id(item) in self._objects or foreign(id(item)) else _contents(item)
            if contents is not None:
                self._objects[id(item)] = (item, contents)
                self.size += 1 + len(contents[0] or ()) // _ITEMS_PER_OBJECT
                pending += [part for part in contents[0] or () if type(part) not in _ATOMS]
                pending += (contents[1] or {}).values()

    def again(self, value: Any) -> "Copy":
        """Copies a later value of the same variable, and leaves alone what this copy does."""
        later = Copy(value, set(), deep=False)
        if self._deep:
            later._take(lambda key: key in self._claimed and key not in self._objects)
        return later

    def was_empty(self) -> bool:
        return id(self.value) in self._objects and self._objects[id(self.value)][1][0] == []

    def differs(self, now: Any) -> bool:
        """Reports whether `now` has other contents, at any depth."""
        pending, seen = [(self.value, now)], set()
        while pending:
            old, new = pending.pop()
            if id(old) not in self._objects:
                if old is not new and not (type(old) in _ATOMS and type(old) is type(new) and old == new):
                    return True
            elif (id(old), id(new)) not in seen:
                seen.add((id(old), id(new)))
                pairs = _pair(self._objects[id(old)][1], _contents(new)) if type(old) is type(new) else None
                if pairs is None:
                    return True
                pending += [(a, b) for a, b in pairs if a is not b or id(a) in self._objects]
        return False

    def _altered(self) -> Iterator[Tuple[Any, Contents]]:
        for value, contents in self._objects.values():
            pairs = _pair(contents, _contents(value))
            if pairs is None or any(a is not b for a, b in pairs):
                yield value, contents

    def altered_inside(self) -> bool:
        """Reports whether something that the value holds was changed in place, which a shallow copy would not undo."""
        return any(value is not self.value for value, _ in self._altered())

    def altered_only_in(self, wanted: Callable[[type], bool]) -> bool:
        """Reports whether every change in place lies beneath an object of a wanted type."""
        altered = {id(value) for value, _ in self._altered()}
        pending, seen = [self.value], set()
        while pending:
            item = pending.pop()
            if id(item) in self._objects and id(item) not in seen and not wanted(type(item)):
                seen.add(id(item))
                items, attributes = self._objects[id(item)][1]
                pending += [*(items or ()), *(attributes or {}).values()]
        return not altered & seen

    def put_back(self) -> None:
        for value, contents in self._altered():
            try:
                _put_back(value, contents)
            except Exception as error:  # A frozen container stays as it is, and the reset proves nothing.
                sys.stderr.write("dtplan: cannot restore a {}: {}\n".format(type(value).__name__, error))


def _pair(old: Contents, new: Optional[Contents]) -> Optional[List[Tuple[Any, Any]]]:
    if new is None:
        return None
    old_items, new_items, old_attributes, new_attributes = old[0] or [], new[0] or [], old[1] or {}, new[1] or {}
    if len(old_items) != len(new_items) or old_attributes.keys() != new_attributes.keys():
        return None
    return list(zip(old_items, new_items)) + [(value, new_attributes[name]) for name, value in old_attributes.items()]
