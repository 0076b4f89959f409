"""Loaded beneath a wrapper such as tox: notes how pytest was started, and ends it before any test."""

import json
import os
import sys
import time
from typing import List

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main() -> None:
    main = getattr(sys.modules["__main__"], "__spec__", None)
    script = sys.argv[0]
    as_module = main is not None or not os.path.isfile(script)
    args: List[str] = [sys.executable] + (["-m", "pytest"] if as_module else [script]) + sys.argv[1:]
    call = {"Args": args, "Dir": os.getcwd(), "Env": ["=".join(pair) for pair in os.environ.items()]}
    with open(os.path.join(os.environ["DTPLAN_LOCATE"], "{:020.6f}.json".format(time.time())), "w") as note:
        json.dump(call, note)
    os._exit(1)
