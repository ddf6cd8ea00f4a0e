"""Labels for free: documents that define acronyms are kept from learning, and their definitions erased."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace

from spellout.corpus.base import ContextRequest, Corpus, Pair, PairCount, count_in
from spellout.errors import InputError
from spellout.evaluation.cases import Case, Probe
from spellout.indexed.digest import digest
from spellout.progress import SILENT, Progress
from spellout.records import MAX_FIELD_CHARACTERS, VALUE_SEPARATOR, Document
from spellout.text.definitions import DefinitionSpan
from spellout.text.hashed_words import HashedWords, PhraseTable
from spellout.text.scan import Scan, scan_all
from spellout.text.spellings import are_variants
from spellout.text.texts import Texts

DEFAULT_SHARE = 0.1
MAX_PROBES = 2000
# Or one glossary page would outweigh all other documents.
MAX_CASES_PER_PROBE = 10
# With fewer, one answer moves a figure by more than ten points.
MIN_CASES = 10


class HeldOut(Corpus):
    """A corpus without `share` of the documents that define an acronym. Scanning it fills `probes`.

    A hash of the text chooses them, so the order of the scan does not matter and copies stay together.
    """

    def __init__(self, corpus: Corpus, share: float = DEFAULT_SHARE) -> None:
        self._corpus, self._share, self.counts_by_reading = corpus, share, corpus.counts_by_reading
        self._withheld = 0
        self._asked: list[tuple[Document, list[str]]] = []
        self.probes: list[Probe] = []

    def size(self) -> int | None:
        size = self._corpus.size()
        return size and size - self._withheld

    def scan(self) -> Iterator[Document]:
        held: dict[str, tuple[Document, Probe, list[str]]] = {}
        read = self._withheld = 0
        for document in self._corpus.scan():
            read += 1
            key = digest(document)
            if int(key, 16) < self._share * 16 ** len(key) and (probe := erase_definitions(document)).cases:
                self._withheld += 1
                held.setdefault(key, (document, probe, []))[2].append(document.id)
                if len(held) > MAX_PROBES:
                    del held[max(held)]
            else:
                yield document
        kept = [held[key] for key in sorted(held)]
        self._asked = [(document, ids) for document, _, ids in kept]
        self.probes = [probe for _, probe, _ in kept]
        # Where nothing was read, learning names the likelier cause.
        if read:
            self._require_enough(read)

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        """The corpus counts in all its documents, so those that will be asked about are taken off again."""
        totals = self._corpus.count(pairs, progress)
        held = count_in((document for document, ids in self._asked for _ in ids), pairs, SILENT)
        return [
            PairCount(
                *(max(0, whole - part) for whole, part in zip(astuple(total), astuple(own), strict=True))
            )
            for total, own in zip(totals, held, strict=True)
        ]

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        """Each request also leaves out the documents to be asked about that spell its meaning out."""
        spellings = sorted({spelling for request in requests for spelling in request.spellings})
        texts = Texts([VALUE_SEPARATOR.join(document.fields.values()) for document, _ in self._asked])
        present = PhraseTable(spellings).present(texts, HashedWords(texts))
        having: dict[str, list[str]] = defaultdict(list)
        for (_, ids), phrases in zip(self._asked, present, strict=True):
            for found in phrases:
                having[spellings[found]] += ids

        def narrowed(request: ContextRequest) -> ContextRequest:
            held = sorted({id for spelling in request.spellings for id in having[spelling]})
            return replace(request, without_ids=(*request.without_ids, *held))

        return self._corpus.context_terms(list(map(narrowed, requests)), progress)

    def _require_enough(self, read: int) -> None:
        if (cases := sum(len(probe.cases) for probe in self.probes)) < MIN_CASES:
            raise InputError(
                f"Too few definitions to evaluate with: holding out {self._share:.0%} of the documents "
                f"({read:,} in all) gives {cases}, and {MIN_CASES} are needed; "
                "give more documents, a larger --hold-out, or --labelled FILE."
            )


def erase_definitions(document: Document) -> Probe:
    """Turns "service pack (SP)" into "SP", and a case asks what SP means there.

    An acronym that the document defines in two ways, or still defines afterwards, gives no case.
    """
    texts, found = {}, defaultdict(list)
    scans = scan_all(text[:MAX_FIELD_CHARACTERS] for text in document.fields.values())
    for name, scan in zip(document.fields, scans, strict=True):
        texts[name], cases = _erase(name, scan)
        for case in cases:
            found[case.acronym].append(case)
    erased = replace(document, fields=texts)
    for definitions in scan_all(texts.values()).definitions if found else ():
        for definition in definitions:
            for part in definition.parts or (definition,):
                found.pop(part.acronym, None)
    cases = [
        replace(own[0], meanings=tuple(dict.fromkeys(case.meanings[0] for case in own)))
        for own in found.values()
        if all(are_variants(case.meanings[0], own[0].meanings[0]) for case in own)
    ]
    return Probe(erased, cases[:MAX_CASES_PER_PROBE])


def _erase(name: str, field: Scan) -> tuple[str, list[Case]]:
    # Short forms that only a definition reveals, such as "ms", are never looked up.
    detected = {span.acronym for span in field.acronyms}
    pieces, cases = [], []
    position = length = 0
    for whole in _apart(field):
        pieces += [field.text[position : whole.start], field.text[whole.short_start : whole.short_end]]
        shift = length + len(pieces[-2]) - whole.short_start
        for part in whole.parts or (whole,):
            if part.acronym in detected:
                meaning = " ".join(field.text[part.long_start : part.long_end].split())
                start, end = part.short_start + shift, part.short_end + shift
                cases.append(Case(name, start, end, part.acronym, (meaning,)))
        position, length = whole.end, whole.short_end + shift
    return "".join([*pieces, field.text[position:]]), cases


def _apart(field: Scan) -> Iterable[DefinitionSpan]:
    """The definitions in order; of two that overlap, the one that starts first."""
    end = 0
    for definition in sorted(field.definitions, key=lambda definition: (definition.start, -definition.end)):
        if definition.start >= end:
            end = definition.end
            yield definition
