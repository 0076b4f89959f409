"""Turns pytest's reports into one result for each run of a test."""

import re
from typing import Any, Dict, Generator

import pytest

from . import project
from .events import emit

_MESSAGE_LIMIT = 4000


class Outcomes:
    """A pytest plugin. A failure in set-up or teardown is a failure of the test."""

    def __init__(self) -> None:
        self._result: Dict[str, Any] = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Generator[None, Any, None]:
        emit("start", test=item.dtplan_name)
        self._result = {"status": "pass", "seconds": 0.0}
        yield
        emit("result", test=item.dtplan_name, **self._result)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not self._result or self._result["status"] == "fail":
            return
        self._result["seconds"] += report.duration
        if report.failed:
            self._result.update(_failure(item, call, report), status="fail")
        elif report.skipped and not hasattr(report, "wasxfail"):
            self._result["status"] = "skip"

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            text = str(report.longrepr)
            errors = re.findall(r"^E +(\w.*)$", text, re.MULTILINE) or text.strip().splitlines() or [""]
            emit("unloadable", name=report.nodeid, message=errors[-1][:_MESSAGE_LIMIT])


def _failure(item: Any, call: Any, report: Any) -> Dict[str, Any]:
    """Gives the message, and the innermost line of the test's file, or else of the project: logs show both."""
    if call.excinfo is None:
        return {"message": str(report.longrepr)[:_MESSAGE_LIMIT]}
    for location, lines in getattr(report.longrepr, "reprlocation_lines", ()):
        # A doctest's report begins with its numbered source.
        said = " ".join(line.strip() for line in lines if not re.match(r"\d{3,} |\?\?\? |EXAMPLE LOCATION", line))
        return {
            "message": said.partition(" Traceback (")[0][:_MESSAGE_LIMIT],
            "file": file_of(item),
            "line": location.lineno or 0,
        }
    places = []
    traceback = call.excinfo.tb
    while traceback is not None:
        path = project.relative(traceback.tb_frame.f_code.co_filename)
        if path:
            places.append((path, traceback.tb_lineno))
        traceback = traceback.tb_next
    own = [p for p in places if p[0] == file_of(item)]
    file, line = (own or places or [("", 0)])[-1]
    return {"message": call.excinfo.exconly(tryshort=True)[:_MESSAGE_LIMIT], "file": file, "line": line}


def file_of(item: Any) -> str:
    """Returns the repository path of the file that a test was collected from."""
    return project.relative(str(getattr(item, "path", None) or item.fspath)) or ""
