"""Documents in files as a corpus."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spellout.corpus.base import ContextRequest, Pair, PairCount, whole_text
from spellout.corpus.files import read_documents
from spellout.errors import InputError
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS, Document
from spellout.text.phrase_table import PhraseTable
from spellout.text.scan import scan_all
from spellout.text.texts import in_batches


@dataclass(frozen=True)
class FileCorpus:
    paths: Sequence[Path]
    fields: Sequence[str] = DEFAULT_FIELDS
    on_unreadable: Callable[[InputError], None] | None = None
    section_field: str | None = None
    thread_field: str | None = None
    counts_by_reading = True

    def size(self) -> None:
        return None

    def scan(self) -> Iterator[Document]:
        return read_documents(
            self.paths, self.fields, self.section_field, self.thread_field, on_unreadable=self.on_unreadable
        )

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        """Reads the files again. A pipe has nothing left by then, so its counts are those of the sample."""
        on_disk = [path for path in self.paths if path.is_file() or path.is_dir()]
        documents = read_documents(on_disk, self.fields, on_unreadable=self.on_unreadable) if on_disk else ()
        return count_in(documents, pairs, progress)

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        """None: from files, contexts come from the sample and the text around rare definitions."""
        return [{} for _ in requests]


def count_in(documents: Iterable[Document], pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
    spellings = [(spelling, number) for number, pair in enumerate(pairs) for spelling in pair.spellings]
    table, pairs_of = PhraseTable([spelling for spelling, _ in spellings]), defaultdict(list)
    for phrase, (_, number) in zip(table.numbers.tolist(), spellings, strict=True):
        pairs_of[phrase].append(number)
    with_acronym: Counter[str] = Counter()
    with_meaning: Counter[int] = Counter()
    with_both: Counter[int] = Counter()
    for batch in in_batches(map(whole_text, progress.track(documents, "Counting in all documents")), len):
        scans = scan_all(batch)
        rows = scans.texts.ranges(scans.acronyms.start)
        for own, phrases in zip(rows, table.present(scans.texts, scans.words), strict=True):
            acronyms = set(scans.acronyms.acronym[own])
            spelled = {pair for phrase in phrases for pair in pairs_of[phrase]}
            with_acronym.update(acronyms)
            with_meaning.update(spelled)
            with_both.update(pair for pair in spelled if pairs[pair].acronym in acronyms)
    return [PairCount(with_acronym[p.acronym], with_meaning[n], with_both[n]) for n, p in enumerate(pairs)]
