"""Forks the collected process once for each request, which saves starting Python and importing the tests."""

import json
import os
import select
import signal
import time
import traceback
from typing import Any, Callable, Dict

_exit, _write = os._exit, os.write
# dtplan waits a little longer than this for the server to end.
_TEAR_DOWN = 4.0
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
        if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        run(request)
        status = 0
        _write(ending, b".")
    except BaseException:
        traceback.print_exc()
    finally:
        _exit(status)


def _interrupt(child: int) -> int:
    """Does as Ctrl-C would, upon which fixtures are torn down."""
    os.kill(child, signal.SIGINT)
    for _ in range(int(_TEAR_DOWN / 0.05)):
        time.sleep(0.05)
        found, status = os.waitpid(child, os.WNOHANG)
        if found:
            return status
    os.kill(child, signal.SIGKILL)
    return os.waitpid(child, 0)[1]


def _wait(child: int, ended: int, requests: int) -> int:
    """Ends whatever the run started. Input during a run can only be its end: dtplan has given up, or died."""
    status = None
    while status is None:
        ready = select.select([ended, requests], [], [], 0.1)[0]
        if requests in ready:
            status = _interrupt(child)
            break
        # The pipe stays open after a crash if the test has forked in turn.
        found, code = os.waitpid(child, 0 if ready else os.WNOHANG)
        status = code if found else None
    try:
        os.killpg(child, signal.SIGKILL)
    except OSError:
        pass
    return os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
