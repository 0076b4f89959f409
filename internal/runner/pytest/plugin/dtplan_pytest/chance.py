"""Pins the generators that a test leaves unseeded."""

import os
import random
import sys
from typing import Any, Callable

from . import sites

_DRAWS = "random randint randrange choice choices sample shuffle uniform gauss getrandbits normalvariate expovariate"
_stream = random.Random()
_pinned = False


def pin(value: int) -> None:
    global _pinned
    _pinned = True
    _stream.seed(value)
    random.seed(value)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(value % 2**32)


def _noting(draw: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **keywords: Any) -> Any:
        sites.reach("random", fixed=True)
        return draw(*args, **keywords)

    return call


def install() -> None:
    for name in _DRAWS.split():
        setattr(random, name, sites.Function(name, _noting(getattr(random, name))))
    seed, urandom = random.Random.seed, os.urandom

    def seed_repeatably(self: random.Random, a: Any = None, *args: Any, **keywords: Any) -> None:
        # Temporary names must stay unique.
        if a is None and _pinned and sys._getframe(2).f_globals.get("__name__") != "tempfile":
            sites.reach("random", fixed=True)
            a = _stream.getrandbits(64)
        seed(self, a, *args, **keywords)

    def urandom_repeatably(size: int) -> bytes:
        if not _pinned or sys._getframe(1).f_globals.get("__name__") != "uuid":
            return urandom(size)
        sites.reach("random", fixed=True)
        return _stream.getrandbits(8 * size).to_bytes(size, "big")

    random.Random.seed = seed_repeatably  # type: ignore[method-assign]
    os.urandom = urandom_repeatably
