"""Moves the wall clock, and notes the lines that read it or the local time zone."""

import ctypes
import datetime
import gc
import os
import time
from typing import Any, Callable, Dict, Optional

from . import sites

_real = time.time
_offset = 0.0
_held: Optional[float] = None


def hold(at: float) -> None:
    """All but stops the clock, so that what modules compute on import agrees with the moment that the test starts."""
    global _held, _offset
    _held, _offset = _real(), at - 0.01 - _real()


def release(at: float) -> None:
    global _held, _offset
    _held, _offset = None, at - _real()


def _now() -> float:
    if sites.request.get("probe"):
        place = sites.caller()
        if place:
            sites.reach("clock", place, fixed=True)
    real = _real()
    exempt = _exemption("clock")
    shift = float(exempt - sites.request.get("clock", real)) if exempt else 0.0
    return _offset + shift + (real if _held is None else _held + (real - _held) / 10000)


def _exemption(condition: str) -> Any:
    """Returns the clock or zone of the calling line, if that is to see another than the rest."""
    exempt = sites.request.get("exempt")
    if exempt and sites.caller() in [(site["file"], site["line"]) for site in exempt["sites"]]:
        return exempt.get(condition)
    return None


def _set_zone(zone: Optional[str]) -> None:
    if zone is None:
        del os.environ["TZ"]
    else:
        os.environ["TZ"] = zone
    time.tzset()


def _local(convert: Callable[..., Any], *args: Any) -> Any:
    """Makes a conversion that uses the local zone."""
    place = sites.caller() if sites.request.get("probe") else None
    if place:
        sites.reach("zone", place, fixed=True)
    zone, usual = _exemption("zone"), os.environ.get("TZ")
    if not zone:
        return convert(*args)
    _set_zone(zone)
    try:
        return convert(*args)
    finally:
        _set_zone(usual)


def install() -> None:
    localtime, gmtime, strftime, mktime = time.localtime, time.gmtime, time.strftime, time.mktime
    hooks: Dict[str, Callable[..., Any]] = {
        "time": _now,
        "time_ns": lambda: int(_now() * 1e9),
        "gmtime": lambda at=None: gmtime(_now() if at is None else at),
        "localtime": lambda at=None: _local(localtime, _now() if at is None else at),
        "strftime": lambda form, at=None: strftime(form, time.localtime() if at is None else at),
        "mktime": lambda fields: _local(mktime, fields),
    }
    for name, hook in hooks.items():
        if hasattr(time, name):
            setattr(time, name, sites.Function(name, hook))
    if hasattr(ctypes, "pythonapi"):
        _patch_datetime()


def _patch_datetime() -> None:
    """Changes the built-in class itself: a subclass in its place would fail isinstance checks and C extensions."""
    members = gc.get_referents(datetime.datetime.__dict__)[0]
    convert, timestamp, astimezone = members["fromtimestamp"], members["timestamp"], members["astimezone"]

    def fromtimestamp(cls: Any, timestamp: float, tz: Any = None) -> Any:
        return convert(cls, timestamp, tz) if tz else _local(convert, cls, timestamp)

    members.update(
        fromtimestamp=classmethod(fromtimestamp),
        now=classmethod(lambda cls, tz=None: fromtimestamp(cls, _now(), tz)),
        utcnow=classmethod(lambda cls: convert(cls, _now(), datetime.timezone.utc).replace(tzinfo=None)),
        timestamp=lambda self: timestamp(self) if self.tzinfo else _local(timestamp, self),
        astimezone=lambda self, tz=None: astimezone(self, tz) if tz and self.tzinfo else _local(astimezone, self, tz),
    )
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime.datetime))
