"""Has every Python that the tests start import the project from the scratch copy, and then gives way to its namesake."""

import importlib
import os
import sys

if "DTPLAN_ORIGIN" in os.environ and sys.version_info[0] > 2:
    from dtplan_pytest import relocate

    relocate.install()
    _path, _self = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in _path if os.path.abspath(entry) != os.path.dirname(os.path.abspath(__file__))]
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = _self
    finally:
        sys.path[:] = _path + [entry for entry in sys.path if entry not in _path]
