"""The plugin that dtplan names with -p. It collects as CI did, and then runs what dtplan asks for.

PYTEST_DONT_REWRITE
"""

import gc
import json
import os
import random
import sys
import threading
from typing import Any, Dict, Generator, List, Optional

import pytest
from _pytest.runner import runtestprotocol

from . import events, relocate, server, sites
from .outcome import Outcomes
from .state import State
from .trial import Trial, needs_state

_SHUFFLERS = ("randomly", "random_order", "reverse")
_RETRIERS = ("rerunfailures", "flaky", "pytest-retry")
_exit = os._exit

# A pytest that a test starts in turn must not take these orders too.
with open(os.environ.pop("DTPLAN_PYTEST"), encoding="utf-8") as _file:
    _launch: Dict[str, Any] = json.load(_file)


def _install_hooks() -> None:
    """Runs on import, which is before pytest captures the standard streams and before it imports the project."""
    sys.dont_write_bytecode = True
    events.send_to(_launch["events"])
    relocate.install()
    if _launch.get("hooks"):
        from . import chance, clock, holds, iteration, marks, network, timing

        for module in (chance, clock, iteration, network, timing):
            module.install()
        if _launch.get("marks"):
            holds.install()
        marks.install()
        request = _launch.get("request", {})
        sites.request["probe"] = request.get("probe", ()) if request else ("random", "clock")
        if "random" in request:
            chance.pin(request["random"])
        if "clock" in request:
            clock.hold(request["clock"])


class Driver:
    """A pytest plugin that takes over the run loop."""

    def __init__(self, config: Any) -> None:
        self._config = config
        self._tests: Dict[str, Any] = {}
        self._changing: List[str] = []
        self._state: Optional[State] = None
        self._trial: Optional[Trial] = None
        self.workers = bool(getattr(config.option, "numprocesses", None))
        self.seeded = isinstance(getattr(config.option, "randomly_seed", None), int)

    def _has(self, plugins: Any) -> List[str]:
        return [name for name in plugins if self._config.pluginmanager.hasplugin(name)]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self) -> Generator[None, Any, None]:
        self._config.args[:] = _launch.get("only") or self._config.args + _launch.get("also", [])
        if "request" in _launch:
            self._trial = Trial(self._config, _launch["request"], None)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: List[Any]) -> Generator[None, Any, None]:
        position = {id(item): index for index, item in enumerate(items)}
        self._keep_names(items)
        self._name(items)
        yield
        self._name(items)
        if self._has(_SHUFFLERS) and not _launch.get("seed"):
            items.sort(key=lambda item: position.get(id(item), 0))

    def _keep_names(self, items: List[Any]) -> None:
        """A case whose id changes at each collection goes by the name that dtplan has for its position."""
        cases: Dict[str, Dict[str, Any]] = {}
        for item in items:
            name = self._spell(item)
            cases.setdefault(name.partition("[")[0], {})[name] = item
        for function, kept in _launch.get("cases", {}).items():
            now = cases.get(function, {})
            gone, new = [name for name in kept if name not in now], [name for name in now if name not in kept]
            for old, name in zip(gone, new) if len(gone) == len(new) else ():
                now[name].dtplan_kept = old
                self._changing.append(old)

    def _spell(self, item: Any) -> str:
        """Tests go by the names in pytest's output, which are relative to the working directory."""
        return str(self._config.cwd_relative_nodeid(item.nodeid.strip())).replace("::()", "")

    def _name(self, items: List[Any]) -> None:
        for item in items:
            item.dtplan_name = getattr(item, "dtplan_kept", None) or self._spell(item)
            self._tests[item.dtplan_name] = item

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: Any) -> Optional[bool]:
        if not self._has(_RETRIERS):
            return None
        runtestprotocol(item, nextitem=nextitem)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        # A fork keeps no thread but its own, and forked children would share any open connection.
        forks = sys.platform == "linux" and threading.active_count() == 1 and not _holds_socket()
        selected = [item.dtplan_name for item in session.items]
        facts = {
            "known": list(self._tests),
            "changing": self._changing,
            "forks": forks,
            "shufflers": self._has(_SHUFFLERS),
            "workers": self.workers,
            "reruns": bool(self._has(["rerunfailures"]) and (self._config.option.reruns or self._config.getini("reruns"))),
            "retried": [name for name, item in self._tests.items() if self._has(_RETRIERS) and _asks_for_retries(item)],
            "paths": self._config.option.file_or_dir,
            "on_import": sites.reached_kinds(),
        }
        events.emit("collected", tests=selected, facts=facts)
        if "request" in _launch:
            self._run(_launch["request"])
        elif forks:
            # A collection in a child would touch, and so copy, every page that it shares with this process.
            getattr(gc, "freeze", gc.collect)()
            os.write(_replies, b"dtplan: ready\n")
            server.serve(_requests, _replies, self._prepare, self._run)
        # The end of a session would overwrite CI's reports.
        _exit(0)

    def _prepare(self, request: Dict[str, Any]) -> None:
        if self._state is None and needs_state(request):
            self._state = State()

    def _run(self, request: Dict[str, Any]) -> None:
        if self._trial is None:
            # Python 3.6 does not do this on a fork.
            random.seed()
        if hasattr(self._config.option, "randomly_seed") and ("random" in request or not self.seeded):
            self._config.option.randomly_seed = request.get("random", random.getrandbits(32))
        trial = self._trial or Trial(self._config, request, self._state)
        if "fix" in request.get("own", ()):
            from .fixes import propose

            propose(request["own"]["fix"], self._tests)
        else:
            trial.run(self._tests)
        events.emit("done")


def _asks_for_retries(item: Any) -> bool:
    return "flaky" in item.keywords or hasattr(getattr(item, "function", None), "_flaky_max_runs")


def _sockets() -> List[str]:
    folder = "/proc/self/fd"
    paths = [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []
    return [link for link in (os.readlink(p) for p in paths if os.path.islink(p)) if link.startswith("socket:")]


def _holds_socket() -> bool:
    return bool(set(_sockets()) - _inherited)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: Any, args: List[str]) -> Generator[None, Any, None]:
    if hasattr(early_config.known_args_namespace, "no_cov"):
        early_config.known_args_namespace.no_cov = True
        args.append("--no-cov")
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_cmdline_main(config: Any) -> Generator[None, Any, None]:
    """Overrides options wherever they were given: on the command line, in addopts or in the environment."""
    driver, seed = Driver(config), _launch.get("seed", "")
    overrides: Dict[str, Any] = {"numprocesses": 0, "dist": "no", "tx": [], "maxfail": 0, "usepdb": False}
    overrides.update(tbstyle="native", lf=False, failedfirst=False, stepwise=False, xmlpath=None, report_log=None)
    overrides.update(basetemp=_launch["basetemp"], update_snapshots=False)
    if seed.isdigit():
        overrides.update(randomly_seed=int(seed))
    if seed and not config.pluginmanager.hasplugin("randomly"):
        overrides.update(random_order_seed=seed, random_order_enabled=True)
    for name, value in overrides.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    config.pluginmanager.register(driver, "dtplan-driver")
    config.pluginmanager.register(Outcomes(), "dtplan-outcomes")
    yield


_requests, _replies, _inherited = os.dup(0), os.dup(1), set(_sockets())
# With -s a test would otherwise read dtplan's requests.
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
_install_hooks()
