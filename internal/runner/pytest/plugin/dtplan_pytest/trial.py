"""One run: the tests of a request, in its order and under its conditions."""

import os
from typing import Any, Dict, List, Optional

from . import events, project, sites
from .files import Files
from .state import State
from .watch import Watch

_STOP, _access = os.path.join(project.SCRATCH, "run", "stop"), os.access


def needs_state(request: Dict[str, Any]) -> bool:
    return any(request.get(key) for key in ("watch", "reset", "follow", "survey"))


class Trial:
    """Starts watching when it is made, which is before collection in a process that serves one run."""

    def __init__(self, config: Any, request: Dict[str, Any], state: Optional[State]) -> None:
        self._config, self._request = config, request
        sites.begin(request)
        events.send_to(request["events"])
        files = Files(str(config.option.basetemp))
        names = None if request.get("watch") else request.get("reset") or request.get("follow") or request.get("survey")
        self._watch = Watch(state or State(), files, names) if needs_state(request) else None
        if self._watch:
            config.pluginmanager.register(self._watch, "dtplan-watch")
            if request.get("follow"):
                self._watch.follow(request["follow"])
            files.start()

    def run(self, tests: Dict[str, Any]) -> None:
        request, watch = self._request, self._watch
        items = [tests[name] for name in request["tests"] if name in tests]
        if watch and items:
            watch.last = items[-1]
        for index, item in enumerate(items):
            if _access(_STOP, os.F_OK):
                _tear_down(item)
                return
            last = index == len(items) - 1
            if watch and last:
                watch.report_writes(request.get("keep", 0))
                if request.get("watch"):
                    watch.report()
                if request.get("follow") and not request.get("keep"):
                    # The wide fixtures may hold outside resources.
                    _tear_down(item)
                    return
                watch.reset(request.get("reset", []))
            self._set_conditions(item, first=index == 0, last=last)
            self._run_one(item, items[index + 1 : index + 2])
            if last and request.get("marks"):
                from . import holds

                holds.end()
            if watch and request.get("survey"):
                watch.survey(request["survey"], item.dtplan_name)

    def _set_conditions(self, item: Any, first: bool, last: bool) -> None:
        request = self._request
        if request.get("hooks") and first:
            from . import timing

            timing.begin()
        if "random" in request:
            from . import chance

            chance.pin(request["random"])
        if "clock" in request and (first or last):
            from . import clock

            clock.release(request["clock"])
        if last and request.get("marks"):
            from . import holds

            holds.begin(request, getattr(item, "function", None))

    def _run_one(self, item: Any, following: List[Any]) -> None:
        # pytest tears down only what the next test does not share, and a test shares everything with itself.
        after = None if not following else item.parent if following[0] is item else following[0]
        if getattr(item, "dtplan_ran", False) and getattr(item, "cls", None) is not None:
            # Each run of a method gets a new instance, as each method does.
            vars(item).pop("_instance", None)
            item._obj = None
        item.dtplan_ran = True
        if getattr(item, "dtest", None) is not None:
            project.note_doctest(item.dtest)
            # doctest empties a test's globals once it has run.
            item.dtest.globs.update(vars(item).setdefault("dtplan_globals", dict(item.dtest.globs)))
        try:
            self._config.hook.pytest_runtest_protocol(item=item, nextitem=after)
        except KeyboardInterrupt:
            _tear_down(item)
            raise


def _tear_down(item: Any) -> None:
    setup = item.session._setupstate
    if hasattr(setup, "teardown_all"):
        setup.teardown_all()
    else:
        setup.teardown_exact(None)
