"""What learning asks of a corpus, and how any corpus can answer by reading its documents."""

from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spellout.corpus.files import OnUnreadable, read_documents
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS, MAX_FIELD_CHARACTERS, VALUE_SEPARATOR, Document
from spellout.text.hashed_words import PhraseTable
from spellout.text.scan import scan_all
from spellout.text.texts import in_batches


@dataclass(frozen=True, slots=True)
class Pair:
    """An acronym and the spellings of one of its meanings, in lower case with single spaces."""

    acronym: str
    spellings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PairCount:
    """Numbers of documents: with the acronym, with any spelling of the meaning, and with both."""

    with_acronym: int
    with_meaning: int
    with_both: int


@dataclass(frozen=True, slots=True)
class ContextRequest:
    """Asks for the words that go with a meaning in documents other than `without_ids`."""

    spellings: tuple[str, ...]
    without_ids: tuple[str, ...]


class Corpus(ABC):
    """Only `scan` has to be written. An engine can do better on the rest."""

    # Whether `count` covers just the documents of `scan`.
    counts_by_reading = True

    @abstractmethod
    def scan(self) -> Iterator[Document]:
        """The documents, or an even sample of them where they are too many. Holds little in memory."""

    def size(self) -> int | None:
        """The number of documents, where it is known without reading them."""
        return None

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        """One for each pair. An engine counts in all its documents, and may ignore case and word endings."""
        return count_in(self.scan(), pairs, progress)

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        """For each request, words that go with it (perhaps stemmed) and how many sampled documents hold each.

        Only an engine gives any. Without, contexts come from the sample and around rare definitions.
        """
        return [{} for _ in requests]


def whole_text(document: Document) -> str:
    """What learning reads of a document."""
    return VALUE_SEPARATOR.join(text[:MAX_FIELD_CHARACTERS] for text in document.fields.values())


@dataclass(frozen=True)
class FileCorpus(Corpus):
    paths: Sequence[Path]
    fields: Sequence[str] = DEFAULT_FIELDS
    on_unreadable: OnUnreadable | None = None
    section_field: str | None = None
    thread_field: str | None = None

    def scan(self) -> Iterator[Document]:
        return read_documents(
            self.paths, self.fields, self.section_field, self.thread_field, on_unreadable=self.on_unreadable
        )

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        """Reads the files again. A pipe has nothing left by then, so its counts are those of the sample."""
        on_disk = [path for path in self.paths if path.is_file() or path.is_dir()]
        documents = read_documents(on_disk, self.fields, on_unreadable=self.on_unreadable) if on_disk else ()
        return count_in(documents, pairs, progress)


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
