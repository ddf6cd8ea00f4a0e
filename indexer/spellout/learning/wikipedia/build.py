"""Builds a file of public meanings from dumps, in two passes: evidence, then the chosen meanings' pages."""

import multiprocessing
import signal
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from spellout.errors import InputError, SpelloutError
from spellout.learning.wikipedia.claims import NO_SUBJECT, Claim, Evidence, gather
from spellout.learning.wikipedia.dumps import dump_language, read_batches
from spellout.learning.wikipedia.senses import Sense, choose_senses, context_weights
from spellout.learning.wikipedia.wikitext import CREDIT, WikiPage, prose
from spellout.model.public import PublicMeaning, check_replaceable, write_public
from spellout.overlap import in_order
from spellout.progress import SILENT, Progress
from spellout.text.language import Language, load_language

_MEGABYTE = 1_000_000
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
    """A build's tallies. They live in SQLite, so that memory does not grow with the dump."""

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


def build(dumps: Sequence[Path], output: Path, *, workers: int, progress: Progress = SILENT) -> int:
    """Returns how many meanings it wrote. Its scratch space is beside `output`, as /tmp may be memory."""
    dumps = list({path.resolve(): path for path in dumps}.values())
    languages = [dump_language(path) for path in dumps]
    check_replaceable(output)
    stop_words = frozenset().union(*(_stop_words(code, progress) for code in sorted(set(languages))))
    try:
        with (
            TemporaryDirectory(prefix=".spellout-build-", dir=output.parent) as scratch,
            closing(Ledger(Path(scratch, "ledger.sqlite"))) as ledger,
        ):
            _fill(ledger, dumps, stop_words, workers, progress)
            meanings = progress.track(ledger.meanings(stop_words), "Writing meanings")
            return write_public(output, meanings, credit=CREDIT)
    except sqlite3.OperationalError as error:
        raise SpelloutError(
            f"Cannot keep the build's tallies beside {output} ({error}); give an --output with more room."
        ) from error
    except BrokenExecutor as error:
        raise SpelloutError("A worker died, perhaps for want of memory; try fewer --workers.") from error


def _stop_words(code: str, progress: Progress) -> frozenset[str]:
    try:
        return load_language(code.partition("-")[0]).stop_words
    except InputError:
        progress.note(f"Note: spaCy has no stop words for {code!r}, so common words stay in the contexts.")
        return Language().stop_words


def _fill(
    ledger: Ledger, dumps: Sequence[Path], stop_words: frozenset[str], workers: int, progress: Progress
) -> None:
    # Spawned, because forking while the readers' threads run can deadlock. Ctrl-C is the parent's to handle.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(workers, spawn, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        batches = _read(dumps, workers, "Finding meanings (MB)", progress)
        for evidence in in_order(pool, gather, batches, 2 * workers + 1):
            ledger.add_evidence(evidence)

        senses = 0
        for acronym, claims, anchors in progress.track(ledger.acronyms(), "Choosing meanings"):
            chosen = choose_senses(acronym, claims, anchors)
            ledger.add_senses(chosen)
            senses += len(chosen)
        if not senses:
            raise InputError(
                "These dumps explain no acronym; give pages-articles dumps, which hold the text."
            )

        wanted = (
            [page for page in pages if ledger.has_sense_for(page.title)]
            for pages in _read(dumps, workers, "Reading their pages (MB)", progress)
        )
        for contexts in in_order(pool, partial(_contexts, stop_words), filter(None, wanted), 2 * workers + 1):
            ledger.add_contexts(contexts)


def _read(
    dumps: Sequence[Path], threads: int, description: str, progress: Progress
) -> Iterator[list[WikiPage]]:
    total = sum(path.stat().st_size for path in dumps)
    with progress.step(description, total // _MEGABYTE) as advance:
        unreported = 0
        for batch in read_batches(dumps, threads):
            yield batch.pages
            megabytes, unreported = divmod(unreported + batch.bytes_read, _MEGABYTE)
            advance(megabytes)


def _contexts(stop_words: frozenset[str], pages: list[WikiPage]) -> dict[str, dict[str, float]]:
    return {page.title: context_weights(prose(page), stop_words) for page in pages}
