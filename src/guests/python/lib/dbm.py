"""Key-value files, for `shelve`. Pyodide leaves the real package out. The format is that of its default, `dbm.sqlite3`."""

import os
import sqlite3
from collections.abc import MutableMapping
from pathlib import Path


class error(OSError):
    pass


class _Database(MutableMapping):
    def __init__(self, path, mode):
        self._connection = sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", autocommit=True, uri=True)
        if mode == "rwc":
            self._run("CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)")

    def _run(self, statement, *values):
        try:
            return self._connection.execute(statement, values)
        except sqlite3.Error as problem:
            raise error(str(problem)) from None

    def __len__(self):
        return self._run("SELECT count(*) FROM Dict").fetchone()[0]

    def __iter__(self):
        return iter([key for (key,) in self._run("SELECT key FROM Dict")])

    def __getitem__(self, key):
        for (value,) in self._run("SELECT value FROM Dict WHERE key = CAST(? AS BLOB)", key).fetchall():
            return value
        raise KeyError(key)

    def __setitem__(self, key, value):
        self._run("REPLACE INTO Dict VALUES (CAST(? AS BLOB), CAST(? AS BLOB))", key, value)

    def __delitem__(self, key):
        if not self._run("DELETE FROM Dict WHERE key = CAST(? AS BLOB)", key).rowcount:
            raise KeyError(key)

    def keys(self):
        return list(self)

    def close(self):
        self._connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def open(file, flag="r", mode=0o666):
    path = Path(os.fsdecode(file))
    if flag not in ("r", "w", "c", "n"):
        raise ValueError(f"Flag must be one of 'r', 'w', 'c', or 'n', not {flag!r}")
    if flag == "n":
        path.unlink(missing_ok=True)
    if flag in "rw" and not path.exists():
        raise error("db file doesn't exist; use 'c' or 'n' flag to create a new db")
    return _Database(path, {"r": "ro", "w": "rw"}.get(flag, "rwc"))
