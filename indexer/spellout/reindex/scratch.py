"""Room on disk for what a run must remember about every document."""

import errno
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from spellout.corpus.source import Source
from spellout.engine.connection import Json
from spellout.engine.verbatim import Verbatim
from spellout.errors import InputError
from spellout.progress import Progress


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


class Spool:
    """The documents of one `index` run, each once, until it is known that none would replace another."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._rows = database
        self._rows.execute("CREATE TABLE documents (id UNIQUE, source)")

    def fill(self, sources: Iterable[Source], progress: Progress, *, keep_last: bool) -> None:
        collisions, example = 0, ""
        for id, row in sources:
            stored = _bytes(id), zlib.compress(_bytes(Verbatim.of(row).text), 1)
            changed = self._rows.execute("INSERT OR IGNORE INTO documents VALUES (?, ?)", stored).rowcount
            replacing = "UPDATE documents SET source = ?2 WHERE id = ?1 AND source != ?2"
            if not changed and self._rows.execute(replacing, stored).rowcount:
                collisions, example = collisions + 1, example or id
        problem = f"{collisions:,} of the documents had the id of a different one, such as {example!r}"
        if collisions and not keep_last:
            raise InputError(
                f"{problem}, so nothing was indexed; "
                "make the ids differ or leave them out, or give --keep-last if later ones are newer."
            )
        if collisions:
            progress.note(f"{problem}; the last with each id is kept.")

    def __len__(self) -> int:
        return int(self._rows.execute("SELECT count(*) FROM documents").fetchone()[0])

    def hits(self) -> Iterator[Json]:
        for id, source in self._rows.execute("SELECT id, source FROM documents ORDER BY rowid"):
            yield {"_id": _text(id), "_source": Verbatim.at(_text(zlib.decompress(source)))}


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _text(stored: bytes) -> str:
    return stored.decode(errors="surrogatepass")
