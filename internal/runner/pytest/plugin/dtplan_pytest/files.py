"""Follows the files that tests write in the scratch copy, to name them as state and to reset them within a run."""

import builtins
import contextlib
import io
import itertools
import os
import stat
import sys
import tempfile
from typing import Any, Callable, Dict, List, Optional, Set, Tuple

from . import project
from .cells import Cell
from .memory import Copy

_SIZE_LIMIT = 32 << 20
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# Reading a file takes about as long as comparing this many objects.
_READ_WORK = 100
_FOLDER, _LINK = b"\0folder", b"\0link "
_open, _lstat, _rename = io.open, os.lstat, os.rename
_discarded = itertools.count()


def _read(path: str) -> Optional[bytes]:
    """Returns a file's bytes, a mark for a folder or link, or None if there is nothing. Anything else raises OSError."""
    try:
        info = _lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISDIR(info.st_mode):
        return _FOLDER
    if stat.S_ISLNK(info.st_mode):
        return _LINK + os.fsencode(os.readlink(path))
    if not stat.S_ISREG(info.st_mode) or info.st_size > _SIZE_LIMIT:
        raise OSError("not a small regular file")
    with _open(path, "rb") as file:
        return file.read()


def _discard(path: str) -> None:
    """Leaves the deleting to dtplan, which spares what a test has moved here from elsewhere."""
    _rename(path, os.path.join(project.SCRATCH, "run", "{}-{}".format(next(_discarded), os.path.basename(path))))


def _write(path: str, contents: bytes) -> None:
    if os.path.realpath(path) != path:
        return  # A test has put a link in its way, which may lead out of the copy.
    os.makedirs(path if contents is _FOLDER else os.path.dirname(path), exist_ok=True)
    if contents.startswith(_LINK):
        os.symlink(contents[len(_LINK) :], path)
    elif contents is not _FOLDER:
        with _open(path, "wb") as file:
            file.write(contents)


def _tree(name: str, top: str, was: Optional[bytes]) -> Cell:
    def get() -> Dict[str, bytes]:
        below = [os.path.join(folder, n) for folder, dirs, files in os.walk(top) for n in dirs + files] if was is None else []
        found = {}
        for path in [top] + sorted(below):
            with contextlib.suppress(OSError):
                found[path] = _read(path)
        return {path: contents for path, contents in found.items() if contents is not None}

    def put(old: Dict[str, bytes]) -> None:
        for path in reversed(list(get())):
            if path not in old:
                _discard(path)
        for path, contents in old.items():
            _write(path, contents)

    cell = Cell(name, get, put, {"sort": "file"}, Copy({} if was is None else {top: was}, set()), "file")
    cell.overhead = _READ_WORK
    return cell


class Files:
    """Sees writes made through Python beneath the repository, the temporary folder and the home folder."""

    def __init__(self, basetemp: str) -> None:
        areas = [
            (project.ROOT, ""),
            (os.path.realpath(tempfile.gettempdir()), "<tmp>/"),
            (os.path.realpath(os.path.expanduser("~")), "~/"),
        ]
        self._areas = [(os.path.realpath(basetemp), "<basetemp>/")]
        self._areas += [area for area in areas if area[0].startswith(project.SCRATCH + os.sep)]
        self._was: Dict[str, Tuple[Optional[bytes], List[project.Place]]] = {}
        self._lines: Dict[str, Set[project.Place]] = {}
        self._temporary = itertools.count(1)
        self._busy = False

    def start(self) -> None:
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(self._audit)
            return
        for owner, name in ((builtins, "open"), (io, "open"), (os, "mkdir"), (os, "remove"), (os, "rename"), (os, "rmdir")):
            setattr(owner, name, self._audited(getattr(owner, name), "open" if name == "open" else "os." + name))

    def _audited(self, function: Callable[..., Any], event: str) -> Callable[..., Any]:
        def call(*args: Any, **keywords: Any) -> Any:
            mode = str(args[1] if len(args) > 1 else keywords.get("mode", "r"))
            if args and "dir_fd" not in keywords:
                flags = _WRITING if set(mode) & set("wax+") else 0
                self._audit(event, (args[0], mode, flags) if event == "open" else args[: 1 + (event == "os.rename")])
            return function(*args, **keywords)

        return call

    def _audit(self, event: str, args: Tuple[Any, ...]) -> None:
        if event == "open":
            paths = args[:1] if args[2] & _WRITING else ()
        elif event in ("os.mkdir", "os.remove", "os.rmdir"):
            # shutil.rmtree passes names relative to a descriptor, and is handled as a whole.
            paths = args[:1] if len(args) == 1 or args[-1] in (None, -1) else ()
        elif event in ("shutil.rmtree", "sqlite3.connect", "os.truncate"):
            paths = args[:1]
        elif event == "os.rename":
            paths = args[:2]
        elif event in ("os.symlink", "os.link"):
            paths = args[1:2] if args[-1] in (None, -1) else ()
        elif event == "tempfile.mkdtemp":
            paths = args[:1]
        else:
            return
        if self._busy:
            return
        self._busy = True
        try:
            for path in paths:
                real = os.path.realpath(os.fsdecode(path))
                if event == "tempfile.mkdtemp" and self._name(real):
                    # Its own name is random, and a reset must find the same file in the next run.
                    self._areas.insert(0, (real, "<temporary folder {}>/".format(next(self._temporary))))
                self._touch(real, event in ("shutil.rmtree", "os.rename"))
        except Exception:  # A descriptor, a deleted working directory, a mocked os: the test must not notice.
            pass
        finally:
            self._busy = False

    def _touch(self, path: str, whole: bool) -> None:
        if "__pycache__" in path or self._name(path) is None:
            return
        if path not in self._was:
            self._was[path] = (_read(path), project.here())
        self._lines.setdefault(path, set()).update(project.here()[:1])
        if whole and os.path.isdir(path):
            for name in os.listdir(path):
                if not os.path.islink(os.path.join(path, name)):
                    self._touch(os.path.join(path, name), whole)

    def _name(self, path: str) -> Optional[str]:
        for area, prefix in self._areas:
            if path.startswith(area + os.sep):
                return prefix + path[len(area) + 1 :].replace(os.sep, "/")
        return None

    def changed(self) -> Dict[str, Dict[str, Any]]:
        """Describes each file that differs, by name. A new folder stands for all in it; `stack` is of its only writer."""
        found: Dict[str, Dict[str, Any]] = {}
        added: Tuple[str, ...] = ()
        for path, (was, stack) in sorted(self._was.items()):
            try:
                now = _read(path)
            except OSError:
                continue
            if now != was and not path.startswith(added):
                facts = {"sort": "file", "path": path, "added": was is None, "folder": now is _FOLDER}
                lines = {line for p, seen in self._lines.items() if (p + os.sep).startswith(path + os.sep) for line in seen}
                found[self._name(path) or path] = {"facts": facts, "stack": stack if len(lines) == 1 else []}
                added += (path + os.sep,) if was is None else ()
        return found

    def cell(self, name: str) -> Optional[Cell]:
        """Returns a file or new folder as state whose writes can be followed, once it has been written to."""
        for path, (was, _) in self._was.items():
            if self._name(path) == name:
                return _tree(name, path, was)
        return None

    def touched(self) -> Set[str]:
        return set(self._was)

    def accept(self, paths: Set[str]) -> None:
        """Takes the present contents of these files and folders as those to go back to."""
        for path in paths:
            del self._was[path]

    def reset(self, name: str) -> None:
        for path, (was, _) in sorted(self._was.items()):
            if self._name(path) != name:
                continue
            if was is not None:
                _write(path, was)
            elif os.path.lexists(path) and os.path.realpath(os.path.dirname(path)) == os.path.dirname(path):
                _discard(path)
