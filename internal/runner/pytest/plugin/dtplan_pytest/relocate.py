"""Makes imports of the project find the copy under test, though it is installed from the user's own checkout."""

import importlib.machinery
import os
import sys
from typing import Any, Optional

from . import project

_CHANGED = os.environ.get("DTPLAN_CHANGED") == "true"


class _Finder:
    def __init__(self, origin: str) -> None:
        self._origin = origin + os.sep

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        # Submodules follow their package, unless that is a namespace; its path is moved below.
        if path is not None:
            return None
        for finder in sys.meta_path:
            if finder is self or type(finder).__module__.startswith("_pytest") or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                folder = self._moved(spec.origin) if spec.has_location and spec.origin else None
                return importlib.machinery.PathFinder.find_spec(name, [folder]) if folder else None
        return None

    def _moved(self, filename: str) -> Optional[str]:
        real = os.path.realpath(filename)
        # An installed copy of the project may have built parts, so it gives way only to code that differs from it.
        inside = project.relative(filename) if _CHANGED else None
        if inside is None and real.startswith(self._origin) and "site-packages" not in real:
            inside = real[len(self._origin) :]
        copy = os.path.join(project.ROOT, inside or "")
        if inside is None or not os.path.isfile(copy) or os.path.realpath(copy) == real:
            return None
        folder = os.path.dirname(copy)
        return os.path.dirname(folder) if os.path.basename(copy) == "__init__.py" else folder


def install() -> None:
    origin = os.path.realpath(os.environ["DTPLAN_ORIGIN"])
    if any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return
    for index, entry in enumerate(sys.path):
        real = os.path.realpath(entry)
        if (
            "site-packages" not in real
            and (real + os.sep).startswith(origin + os.sep)
            and os.path.isdir(project.ROOT + real[len(origin) :])
        ):
            sys.path[index] = project.ROOT + real[len(origin) :]
    sys.meta_path.insert(0, _Finder(origin))
