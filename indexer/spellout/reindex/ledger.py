"""Which write of each document a copy holds, and how to find the writes that it lacks.

Every write to a shard takes a new sequence number and frees the document's old one. So two histograms of
those numbers, the shard's and the ledger's, differ exactly where something was added, edited or deleted.
Following only the buckets that differ finds each change without reading the unchanged documents again,
which is what keeps the write pause short.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from spellout.engine.connection import Engine, Json
from spellout.engine.scan import search, up_to_date
from spellout.reindex.reading import Key

FAN_OUT = 64
RANGES_PER_REQUEST = 200

# The first sequence number of a bucket -> how many numbers in it are in use, and their sum.
Histogram = dict[int, tuple[int, int]]


@dataclass(slots=True)
class Changes:
    """Sequence numbers that only the shard has, and that only the ledger has. An edit is one of each."""

    shard: int
    appeared: list[int] = field(default_factory=list)
    vanished: list[int] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.appeared) + len(self.vanished)


class Ledger:
    """Lives in a scratch database: each run rebuilds it from the two indices."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._rows = database
        self._rows.execute(
            "CREATE TABLE copied (shard, seq_no, id, routing, PRIMARY KEY (shard, seq_no)) WITHOUT ROWID"
        )
        self._rows.execute("CREATE INDEX by_id ON copied (id)")

    def add(self, shard: int, hits: Iterable[Json]) -> None:
        rows = ((shard, hit["_seq_no"], *Key.of(hit)) for hit in hits)
        self._rows.executemany("INSERT OR REPLACE INTO copied VALUES (?, ?, ?, ?)", rows)

    def remove(self, shard: int, seq_no: int) -> Key:
        where = "FROM copied WHERE shard = ? AND seq_no = ?"
        key = Key(*self._rows.execute(f"SELECT id, routing {where}", (shard, seq_no)).fetchone())
        self._rows.execute(f"DELETE {where}", (shard, seq_no))
        return key

    def __contains__(self, key: Key) -> bool:
        rows = self._rows.execute("SELECT 1 FROM copied WHERE id = ? AND routing IS ?", key)
        return rows.fetchone() is not None

    def seq_nos_of(self, shard: int, id: str) -> list[int]:
        rows = self._rows.execute(
            "SELECT seq_no FROM copied INDEXED BY by_id WHERE id = ? AND shard = ?", (id, shard)
        )
        return [seq_no for (seq_no,) in rows]

    def highest(self, shard: int) -> int:
        return (
            self._rows.execute("SELECT max(seq_no) FROM copied WHERE shard = ?", (shard,)).fetchone()[0] or 0
        )

    def histogram(self, shard: int, ranges: Sequence[range], width: int) -> Histogram:
        query = """
            SELECT seq_no / :width * :width, count(*), sum(seq_no) FROM copied
            WHERE shard = :shard AND seq_no >= :start AND seq_no < :stop GROUP BY 1
        """
        return {
            first: (count, total)
            for span in ranges
            for first, count, total in self._rows.execute(
                query, {"width": width, "shard": shard, "start": span.start, "stop": span.stop}
            )
        }


def find_changes(engine: Engine, index: str, shard: int, ledger: Ledger) -> Changes:
    """How one shard, as of its last refresh, differs from the ledger."""
    changes = Changes(shard)

    def compare(ranges: Sequence[range], width: int) -> None:
        theirs = _shard_histogram(engine, index, shard, ranges, width)
        ours = ledger.histogram(shard, ranges, width)
        differing = sorted(first for first in theirs | ours if theirs.get(first) != ours.get(first))
        if width == 1:
            for seq_no in differing:
                (changes.appeared if seq_no in theirs else changes.vanished).append(seq_no)
        else:
            for firsts in pieces(differing, RANGES_PER_REQUEST):
                compare([range(first, first + width) for first in firsts], width // FAN_OUT)

    newest = _aggregate(engine, index, shard, {"match_all": {}}, {"max": {"field": "_seq_no"}})["value"]
    stop = max(int(newest or 0), ledger.highest(shard)) + 1
    width = 1
    while stop > width * FAN_OUT**2:
        width *= FAN_OUT
    compare([range(stop)], width)
    return changes


def pieces(numbers: Sequence[int], size: int) -> Iterator[Sequence[int]]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def _shard_histogram(
    engine: Engine, index: str, shard: int, ranges: Sequence[range], width: int
) -> Histogram:
    query = {"bool": {"should": [{"range": {"_seq_no": {"gte": r.start, "lt": r.stop}}} for r in ranges]}}
    histogram = {
        "histogram": {"field": "_seq_no", "interval": width, "min_doc_count": 1},
        # Not doc_count, which a document's own _doc_count field would distort.
        "aggs": {"numbers": {"stats": {"field": "_seq_no"}}},
    }
    return {
        int(bucket["key"]): (bucket["numbers"]["count"], int(bucket["numbers"]["sum"]))
        for bucket in _aggregate(engine, index, shard, query, histogram)["buckets"]
    }


def _aggregate(engine: Engine, index: str, shard: int, query: Json, aggregation: Json) -> Json:
    body = {"size": 0, "track_total_hits": False, "query": query, "aggs": {"found": aggregation}}
    answer = search(engine, index, body, {"preference": up_to_date(engine, shard), "request_cache": False})
    found: Json = answer["aggregations"]["found"]
    return found
