"""Has asyncio see late that a socket is ready, as if its peer were slow. The loop's own order is never changed."""

import asyncio
import gc
import weakref
from types import FrameType, FunctionType, ModuleType
from typing import Any, Callable, Dict, List

# The loop's callback for a socket leads to the future that a task awaits in a few hops: transport, protocol, reader.
_HOPS, _MOST_OBJECTS = 8, 400
_SHARED = (type, ModuleType, asyncio.AbstractEventLoop, asyncio.Task, str, bytes, int, float, type(None))


def callbacks(future: Any) -> List[Any]:
    entries = future._callbacks if isinstance(future, asyncio.Future) else None
    return [entry[0] if isinstance(entry, tuple) else entry for entry in entries or ()]


def _waiter(handle: Any) -> Any:
    """Returns the task that a socket's callback is likeliest to wake. A wrong guess only puts the pause at another line."""
    level, seen = [handle._callback, handle._args], set()
    for _ in range(_HOPS):
        following: List[Any] = []
        for item in level[:_MOST_OBJECTS]:
            if id(item) in seen or issubclass(type(item), _SHARED):
                continue
            seen.add(id(item))
            if issubclass(type(item), asyncio.Future):
                for callback in callbacks(item):
                    if isinstance(getattr(callback, "__self__", None), asyncio.Task):
                        return callback.__self__
                    following.append(callback)
            elif type(item) is weakref.ref:
                following.append(item())
            else:
                following += item.__closure__ or () if type(item) is FunctionType else gc.get_referents(item)
        level = following
    return None


def _frames(task: Any) -> List[FrameType]:
    frames = []
    waiting: Any = getattr(task, "_coro", None)
    while getattr(waiting, "cr_frame", None):
        frames.append(waiting.cr_frame)
        waiting = waiting.cr_await
    return frames


def install(pause: Callable[[Any, List[FrameType]], float], now: Callable[[], float], sleep: Callable[[float], None]) -> None:
    """`pause` is given the waiting task and its frames, outermost first, and returns seconds."""
    add = vars(asyncio.BaseEventLoop)["_add_callback"]
    due: Dict[Any, float] = {}

    def add_late(loop: Any, handle: Any) -> None:
        if handle not in due:
            task = _waiter(handle)
            due[handle] = now() + pause(task, _frames(task))
        if now() >= due[handle]:
            del due[handle]
            add(loop, handle)
        elif not loop._ready:
            # The socket stays ready, so the loop will ask again at once.
            sleep(0.0002)

    # Signals come this way too, but only once.
    def add_callback(loop: Any, handle: Any) -> None:
        (add if handle in getattr(loop, "_signal_handlers", {}).values() else add_late)(loop, handle)

    asyncio.BaseEventLoop._add_callback = add_callback  # type: ignore[attr-defined]
