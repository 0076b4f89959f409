"""Forks the collected process once for each request, which saves starting Python and importing the tests."""

import json
import os
import select
import signal
import traceback
from typing import Any, Callable, Dict

_exit, _write = os._exit, os.write
Request = Dict[str, Any]


def serve(requests: int, replies: int, prepare: Callable[[Request], None], run: Callable[[Request], None]) -> None:
    """Reads a request a line until dtplan closes the pipe, and answers each with the child's wait status."""
    with os.fdopen(requests, "rb", closefd=False) as lines:
        for line in lines:
            request = json.loads(line.decode())
            prepare(request)
            ended, ending = os.pipe()
            child = os.fork()
            if child == 0:
                _work(run, request, ending)
            os.close(ending)
            status = _wait(child, ended, requests)
            os.close(ended)
            os.write(replies, "dtplan: ended {}\n".format(status).encode())


def _work(run: Callable[[Request], None], request: Request, ending: int) -> None:
    status = 1
    try:
        os.setpgid(0, 0)
        run(request)
        status = 0
        _write(ending, b".")
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(status)


def _wait(child: int, ended: int, requests: int) -> int:
    """Ends whatever the run started. Input during a run can only be its end: dtplan has given up, or died."""
    status = None
    while status is None:
        ready = select.select([ended, requests], [], [], 0.1)[0]
        if requests in ready:
            os.kill(child, signal.SIGKILL)
        # The pipe stays open after a crash if the test has forked in turn.
        found, code = os.waitpid(child, 0 if ready else os.WNOHANG)
        status = code if found else None
    try:
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass
    return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
