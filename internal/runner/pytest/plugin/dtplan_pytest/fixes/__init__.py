"""Proposes patches for a proven cause. This runs among the collected tests, so names resolve to live objects."""

import base64
from typing import Any, Callable, Dict, Iterator

from ..events import emit
from . import brittle, conditions, polluter
from .case import Blocked, Case
from .patch import Patch

_FIXERS: Dict[str, Callable[[Case], Iterator[Patch]]] = {
    "order-polluter": polluter.fixes,
    "non-idempotent": polluter.fixes,
    "order-brittle": brittle.fixes,
    "iteration-order": conditions.sort,
    "random-seed": conditions.seed,
    "clock": conditions.pin_clock,
    "timezone": conditions.name_zone,
    "async-wait": conditions.wait,
    "interleaving": conditions.wait_to_read,
    "port": conditions.any_port,
}


def propose(diagnosis: Dict[str, Any], tests: Dict[str, Any]) -> None:
    fixer = _FIXERS.get(diagnosis["cause"])
    seen = []
    try:
        for patch in fixer(Case(diagnosis, tests)) if fixer else ():
            files = {path: base64.b64encode(text).decode() for path, text in patch.render().items()}
            if files and files not in seen:
                seen.append(files)
                emit("patch", message=patch.summary, files=files)
    except Blocked as reason:
        emit("blocker", message=str(reason))
    except Exception as error:  # The proof stands without a patch, and the reader should know why there is none.
        emit("blocker", message="dtplan failed while writing one (`{}: {}`)".format(type(error).__name__, error))
