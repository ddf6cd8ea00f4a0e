"""A build's tallies. They live in SQLite, so that memory does not grow with the dump."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import orjson

from spellout.learning.wikipedia.claims import NO_SUBJECT, Claim, Evidence
from spellout.learning.wikipedia.senses import Sense, context_weights
from spellout.model.public import PublicMeaning

_LONGEST_REDIRECT_CHAIN = 5
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA cache_size = -64000;
CREATE TABLE redirects (title PRIMARY KEY, target) WITHOUT ROWID;
CREATE TABLE anchors (acronym, title, pages, PRIMARY KEY (acronym, title)) WITHOUT ROWID;
CREATE TABLE claims (acronym, meaning, title, weight, passage, PRIMARY KEY (acronym, meaning, title));
CREATE TABLE senses (acronym, meaning, variants, popularity, title, passage);
CREATE INDEX senses_by_title ON senses (title);
CREATE TABLE contexts (title PRIMARY KEY, weights);
"""


class Ledger:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    def add_evidence(self, evidence: Evidence) -> None:
        """The outcome does not depend on the order in which evidence comes."""
        add = self._database.executemany
        add("INSERT OR REPLACE INTO redirects VALUES (?, ?)", evidence.redirects)
        add(
            "INSERT INTO anchors VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET pages = pages + 1",
            evidence.anchors,
        )
        add(
            "INSERT INTO claims VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET weight = weight + excluded.weight, passage = max(passage, excluded.passage)",
            evidence.claims,
        )

    def acronyms(self) -> Iterator[tuple[str, list[Claim], Counter[str]]]:
        """Each acronym, its claims and how many pages link it to each title, with redirects followed."""
        rows = self._database.execute("SELECT * FROM claims ORDER BY acronym, meaning, title")
        for acronym, claims in groupby(map(Claim._make, rows), attrgetter("acronym")):
            anchors: Counter[str] = Counter()
            for title, pages in self._database.execute(
                "SELECT title, pages FROM anchors WHERE acronym = ?", (acronym,)
            ):
                anchors[self._destination(title)] += pages
            yield acronym, [claim._replace(title=self._destination(claim.title)) for claim in claims], anchors

    def add_senses(self, senses: Iterable[Sense]) -> None:
        self._database.executemany(
            "INSERT INTO senses VALUES (?, ?, ?, ?, ?, ?)",
            ((*sense[:2], orjson.dumps(sense.variants), *sense[3:]) for sense in senses),
        )

    def has_sense_for(self, title: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM senses WHERE title = ?", (title,)).fetchone())

    def add_contexts(self, contexts: Mapping[str, Mapping[str, float]]) -> None:
        self._database.executemany(
            "INSERT OR REPLACE INTO contexts VALUES (?, ?)",
            ((title, orjson.dumps(weights)) for title, weights in contexts.items() if weights),
        )

    def meanings(self, stop_words: frozenset[str]) -> Iterator[PublicMeaning]:
        for acronym, meaning, variants, popularity, passage, weights in self._database.execute(
            "SELECT acronym, meaning, variants, popularity, passage, weights "
            "FROM senses LEFT JOIN contexts USING (title) ORDER BY senses.rowid"
        ):
            context = orjson.loads(weights) if weights else context_weights(passage, stop_words)
            yield PublicMeaning(acronym, meaning, popularity, context, tuple(orjson.loads(variants)))

    def _destination(self, title: str) -> str:
        for _ in range(_LONGEST_REDIRECT_CHAIN):
            row = self._database.execute("SELECT target FROM redirects WHERE title = ?", (title,)).fetchone()
            if row is None:
                return title
            title = row[0]
        return NO_SUBJECT
