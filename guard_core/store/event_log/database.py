"""The log's file: its tables, its version, and what becomes of a damaged one."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from guard_core.errors import InputError
from guard_core.store.private_files import write_private

FILE = "events.sqlite"
SCHEMA_VERSION = 1
HOUR, DAY = 3600, 86400
_BUSY_SECONDS = 120  # another reader may be importing

# `outcome` is a position in `records.OUTCOMES`. Each index ends in it and, unseen, in `seq`: so the
# newest rows of one outcome are read in order, however many others there are.
_SCHEMA = """
CREATE TABLE events (
    seq INTEGER PRIMARY KEY, time REAL, outcome INTEGER,
    id TEXT, session TEXT, kind TEXT, tool TEXT, component TEXT, detail TEXT);
CREATE INDEX by_outcome ON events (outcome);
CREATE INDEX by_session ON events (session, outcome);
CREATE INDEX by_tool ON events (tool, outcome) WHERE tool != '';
CREATE INDEX by_component ON events (component, outcome) WHERE component != '';
CREATE TABLE labels (label TEXT, outcome INTEGER, seq INTEGER, PRIMARY KEY (label, outcome, seq))
    WITHOUT ROWID;
CREATE TABLE periods (
    span INTEGER, start INTEGER, first_seq INTEGER, last_seq INTEGER, audit INTEGER,
    clean INTEGER, doubt INTEGER, gap INTEGER, warn INTEGER, ask INTEGER, block INTEGER,
    PRIMARY KEY (span, start)) WITHOUT ROWID;
CREATE TABLE rules (span INTEGER, start INTEGER, rule TEXT, count INTEGER, PRIMARY KEY (span, start, rule))
    WITHOUT ROWID;
CREATE TABLE sessions (name TEXT PRIMARY KEY, last REAL, checks INTEGER, alerts INTEGER, trust INTEGER)
    WITHOUT ROWID;
CREATE INDEX by_recency ON sessions (last);
CREATE TABLE components (
    name TEXT PRIMARY KEY, last REAL, checks INTEGER, warnings INTEGER, blocks INTEGER, trust INTEGER)
    WITHOUT ROWID;
CREATE TABLE imported (name TEXT PRIMARY KEY, head BLOB, size INTEGER, position INTEGER) WITHOUT ROWID;
CREATE TABLE state (last_seq INTEGER, pruned TEXT);
INSERT INTO state VALUES (0, '')
"""
_SIGNS_OF_DAMAGE = ("no such", "already exists", "unsupported file format", "Could not decode", "malformed")


def ensure_file(path: str) -> int:
    """Make the file private before SQLite makes it public. Gives its inode."""
    while True:
        try:
            return os.stat(path).st_ino
        except FileNotFoundError:
            if os.path.islink(path):
                raise
            write_private(path, b"", replace=False)


def connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
    try:
        if (version := _version(connection)) > SCHEMA_VERSION:
            raise InputError(f"{path} was written by a newer Airlock (schema {version}): upgrade this one")
        if version != SCHEMA_VERSION:
            _create(connection)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection, mode: str = "IMMEDIATE") -> Iterator[None]:
    connection.execute(f"BEGIN {mode}")
    with connection:
        yield


def is_damage(error: sqlite3.DatabaseError) -> bool:
    """As against a full disk, a lock or a missing permission, which leave the file sound."""
    if isinstance(error, sqlite3.OperationalError):
        return any(sign in str(error) for sign in _SIGNS_OF_DAMAGE)
    return not isinstance(error, sqlite3.ProgrammingError)


def set_aside(path: str, inode: int) -> str:
    """The damaged file's new name, or "" if another reader has moved it already."""
    kept = f"{path}.damaged-{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{os.urandom(3).hex()}"
    ensure_file(path + ".lock")
    with closing(sqlite3.connect(path + ".lock", timeout=_BUSY_SECONDS)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        if ensure_file(path) != inode:
            return ""
        with suppress(FileNotFoundError):
            os.rename(path + "-journal", kept + "-journal")
        os.rename(path, kept)
    return os.path.basename(kept)


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _create(connection: sqlite3.Connection) -> None:
    with transaction(connection):
        if _version(connection) == SCHEMA_VERSION:  # another reader was first
            return
        if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("it holds tables, but no version")
        for statement in _SCHEMA.split(";"):
            connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
