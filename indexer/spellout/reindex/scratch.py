"""Room on disk for what a run must remember about every document."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """In a temporary file that goes with the process, however that ends."""
    with closing(sqlite3.connect("", isolation_level=None)) as database:
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN;")
            yield database
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                raise
            raise OSError(errno.ENOSPC, str(error), "temporary files, in TMPDIR or else /var/tmp") from error
