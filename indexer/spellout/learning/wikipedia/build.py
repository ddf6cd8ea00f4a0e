"""Builds a file of public meanings from dumps, in two passes: evidence, then the chosen meanings' pages."""

import multiprocessing
import signal
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from spellout.errors import InputError, SpelloutError
from spellout.learning.wikipedia.claims import gather
from spellout.learning.wikipedia.dumps import dump_language, read_batches
from spellout.learning.wikipedia.ledger import Ledger
from spellout.learning.wikipedia.senses import choose_senses, context_weights
from spellout.learning.wikipedia.wikitext import CREDIT, WikiPage, prose
from spellout.model.public import check_replaceable, write_public
from spellout.overlap import in_order
from spellout.progress import SILENT, Progress
from spellout.text.language import Language, load_language

_MEGABYTE = 1_000_000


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
