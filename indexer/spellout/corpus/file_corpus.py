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
from spellout.text.phrase_finder import PhraseFinder
from spellout.text.scan import scan
from spellout.text.words import split_words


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
    pairs_of = defaultdict(list)
    for number, pair in enumerate(pairs):
        for spelling in pair.spellings:
            pairs_of[spelling].append(number)
    finder, owners = PhraseFinder(list(pairs_of)), list(pairs_of.values())
    with_acronym: Counter[str] = Counter()
    with_meaning: Counter[int] = Counter()
    with_both: Counter[int] = Counter()
    for document in progress.track(documents, "Counting in all documents"):
        _, text, spans, _ = scan(whole_text(document))
        acronyms = {span.acronym for span in spans}
        spelled = {pair for found in finder.present(split_words(text.lower())) for pair in owners[found]}
        with_acronym.update(acronyms)
        with_meaning.update(spelled)
        with_both.update(pair for pair in spelled if pairs[pair].acronym in acronyms)
    return [PairCount(with_acronym[p.acronym], with_meaning[n], with_both[n]) for n, p in enumerate(pairs)]
