"""The state that common libraries keep out of sight, in context variables, C code or private modules."""

from typing import Any, Callable, Dict, List, Tuple

from .cells import Cell, setting

# Dumping a small database takes about as long as comparing this many objects.
_DUMP_WORK = 2000


def _numpy(numpy: Any) -> List[Cell]:
    return [
        setting("the NumPy print options", numpy.get_printoptions, lambda old: numpy.set_printoptions(**old), "numpy-print"),
        setting("the NumPy error handling", numpy.geterr, lambda old: numpy.seterr(**old), "numpy-errors"),
    ]


def _django_cache(locmem: Any) -> List[Cell]:
    def get() -> Dict[Tuple[str, str], Any]:
        entries = [(name, key, value) for name, cache in list(locmem._caches.items()) for key, value in list(cache.items())]
        return {(name, key): (value, locmem._expire_info[name].get(key)) for name, key, value in sorted(entries)}

    def put(old: Dict[Tuple[str, str], Any]) -> None:
        for table in [*locmem._caches.values(), *locmem._expire_info.values()]:
            table.clear()
        for (name, key), (value, expiry) in old.items():
            locmem._caches[name][key], locmem._expire_info[name][key] = value, expiry

    return [setting("the Django cache", get, put, "django-cache")]


_BY_MODULE: Dict[str, Callable[[Any], List[Cell]]] = {"numpy": _numpy, "django.core.cache.backends.locmem": _django_cache}


def cells_of(name: str, module: Any) -> List[Cell]:
    """Returns the cells of a library's module that has just been imported."""
    return _BY_MODULE[name](module) if name in _BY_MODULE else []


def django_database(db: Any) -> List[Cell]:
    """Returns the cell of the rows in Django's test database. Only one that lives in this process is ever written to."""
    wrapper = db.connections[db.DEFAULT_DB_ALIAS]
    raw, quote = wrapper.connection, wrapper.ops.quote_name
    if wrapper.vendor != "sqlite" or raw is None or not wrapper.is_in_memory_db():
        return []

    def rows(table: str) -> List[Any]:
        # The plus keeps Django's converters from turning stored text into dates.
        columns = ["+" + quote(column[1]) for column in raw.execute("PRAGMA table_info({})".format(quote(table)))]
        return list(raw.execute("SELECT {} FROM {}".format(", ".join(columns), quote(table))))

    def get() -> Dict[str, List[Any]]:
        tables = raw.execute("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name").fetchall()
        return {table: rows(table) for (table,) in tables}

    def put(old: Dict[str, List[Any]]) -> None:
        raw.execute("PRAGMA foreign_keys = OFF")
        # Inserting a row moves the counters in sqlite_sequence, so that comes last.
        for table in sorted(old, key=lambda name: name == "sqlite_sequence"):
            raw.execute("DELETE FROM " + quote(table))
            for row in old[table]:
                raw.execute("INSERT INTO {} VALUES ({})".format(quote(table), ", ".join("?" * len(row))), row)
        raw.execute("PRAGMA foreign_keys = ON")

    cell = setting("the Django test database", get, put, "django-database")
    cell.overhead = _DUMP_WORK
    return [cell]
