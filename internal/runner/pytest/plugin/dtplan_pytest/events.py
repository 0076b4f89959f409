"""Reports to dtplan, one JSON object a line. Nothing is buffered, since a test may end the process."""

import json
import os
from typing import Any

# Bound now: a test may leave any of these mocked.
_write, _encode = os.write, json.JSONEncoder(default=str).encode
_descriptor = -1


def send_to(path: str) -> None:
    global _descriptor
    _descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0), 0o600)


def emit(event: str, **fields: Any) -> None:
    fields["event"] = event
    _write(_descriptor, (_encode(fields) + "\n").encode())
