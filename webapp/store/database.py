"""The SQLite connection, its tables and their version."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from model.errors import InputError
from webapp.errors import DiskFull

# One script per format version. A released script never changes: add another.
# What is about a person has a column `owner`, by which it is erased with them.
MIGRATIONS = [
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE texts (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, digest TEXT NOT NULL, size INTEGER NOT NULL,
        record TEXT NOT NULL);
    CREATE TABLE datasets (
        key TEXT PRIMARY KEY, digest TEXT NOT NULL, size INTEGER NOT NULL, record TEXT NOT NULL);
    CREATE TABLE runs (
        id TEXT PRIMARY KEY, owner TEXT NOT NULL, dataset TEXT NOT NULL, size INTEGER NOT NULL,
        active INTEGER NOT NULL, record TEXT NOT NULL, curve TEXT NOT NULL);
    CREATE INDEX runs_by_owner ON runs (owner);
    CREATE INDEX runs_by_dataset ON runs (dataset);
    CREATE TABLE run_numbers (owner TEXT PRIMARY KEY, latest INTEGER NOT NULL);
    CREATE TABLE attempts (
        owner TEXT NOT NULL, lesson TEXT NOT NULL, step INTEGER NOT NULL, done INTEGER NOT NULL,
        time REAL NOT NULL, record TEXT NOT NULL, PRIMARY KEY (owner, lesson, step));
    CREATE TABLE first_attempts (
        owner TEXT NOT NULL, lesson TEXT NOT NULL, step INTEGER NOT NULL, record TEXT NOT NULL,
        PRIMARY KEY (owner, lesson, step));
    CREATE TABLE students (owner TEXT PRIMARY KEY, name TEXT NOT NULL);
    CREATE TABLE sessions (digest TEXT PRIMARY KEY, owner TEXT NOT NULL);
    CREATE TABLE return_codes (owner TEXT PRIMARY KEY, digest TEXT NOT NULL, expires REAL NOT NULL);
    """
]
DISK_FULL = (
    "The server's disk is full, so nothing was saved. Delete runs or texts, or free some space."
)


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING, and ON CONFLICT without a column
        raise InputError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 is needed. Use a Python "
            "from python.org, uv or conda, or the container."
        )


class Database:
    """One connection that threads take in turn. Each statement is committed before it returns."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON"
        )
        [(version,)] = self.run("PRAGMA user_version")
        if version > len(MIGRATIONS):
            self.close()
            raise InputError(
                f"{path.parent} was written by a newer LM Playground. Upgrade to open it."
            )
        for number, script in enumerate(MIGRATIONS[version:], version + 1):
            self._connection.executescript(
                f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT"
            )

    def run(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise DiskFull(DISK_FULL) from error
            raise

    def put(self, table: str, **row: object) -> None:
        """Insert a row, or update it in place so that rows stay in the order they were made."""
        updates = ", ".join(f"{column} = excluded.{column}" for column in row)
        self.run(
            f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) "
            f"ON CONFLICT DO UPDATE SET {updates}",
            *row.values(),
        )

    def erase(self, owner: str) -> None:
        """Delete a person's rows from every table, and the copies in the write-ahead log."""
        for (table,) in self.run(
            "SELECT tables.name FROM sqlite_schema AS tables, pragma_table_info(tables.name) AS c "
            "WHERE tables.type = 'table' AND c.name = 'owner'"
        ):
            self.run(f"DELETE FROM {table} WHERE owner = ?", owner)
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()
