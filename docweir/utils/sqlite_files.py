"""SQLite files whose content can be computed again."""

import sqlite3
from contextlib import closing
from pathlib import Path

LOCK_TIMEOUT_SECONDS = 600  # A reader waits for the longest transaction, which indexes a whole corpus.


def open_rebuildable_database(file: Path, schema: str) -> sqlite3.Connection:
    """Open `file` and execute the idempotent script `schema`. A corrupt file is replaced with an empty one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, LOCK_TIMEOUT_SECONDS)) as connection:
            connection.executescript(schema)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        file.unlink()
    connection = sqlite3.connect(file, LOCK_TIMEOUT_SECONDS)
    connection.executescript(schema)
    return connection
