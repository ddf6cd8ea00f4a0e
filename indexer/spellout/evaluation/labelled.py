"""The user's own labels, from JSON Lines. See docs/glossary.md for the three shapes of row."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spellout.corpus.base import ContextRequest, Corpus, Pair, PairCount
from spellout.corpus.json_rows import json_lines
from spellout.corpus.opening import opened
from spellout.corpus.source import document_from_source
from spellout.errors import InputError
from spellout.evaluation.cases import Case, Probe
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS, Document

# A case, after its file and line for messages.
Placed = tuple[str, Case]


@dataclass
class Labels:
    """`pointers` are the cases that name a document of the corpus, by its id."""

    probes: list[Probe] = field(default_factory=list)
    pointers: dict[str, list[Placed]] = field(default_factory=lambda: defaultdict(list))


class Labelled(Corpus):
    """A corpus, unchanged. Scanning it completes `probes` with the documents that labels point into."""

    def __init__(self, corpus: Corpus, labels: Labels) -> None:
        self._corpus, self._labels, self.counts_by_reading = corpus, labels, corpus.counts_by_reading
        self.probes = list(labels.probes)

    def size(self) -> int | None:
        return self._corpus.size()

    def scan(self) -> Iterator[Document]:
        waiting, found = dict(self._labels.pointers), []
        for document in self._corpus.scan():
            if document.id in waiting:
                found.append(_probe(document, waiting.pop(document.id)))
            yield document
        if waiting:
            id, [(place, _), *_] = next(iter(waiting.items()))
            raise InputError(
                f'{place}: no document that was read has the id {id!r}; mend "doc", or add that document.'
            )
        self.probes = self._labels.probes + found

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        return self._corpus.count(pairs, progress)

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        return self._corpus.context_terms(requests, progress)


def read_labels(path: Path, fields: Sequence[str] = DEFAULT_FIELDS) -> Labels:
    labels = Labels()
    usual = "body" if "body" in fields else fields[-1]
    with opened(path) as stream:
        for line, row in json_lines(stream, str(path)):
            place, id = f"{path}, {line}", str(row.get("id", line))
            if "cases" in row:
                if not isinstance(row["cases"], list) or not all(isinstance(c, dict) for c in row["cases"]):
                    raise InputError(f'{place}: "cases" is not a list of objects; make it one.')
                cases = [(place, _case(case, usual, place)) for case in row["cases"]]
                if cases:
                    labels.probes.append(_probe(document_from_source(id, row, fields), cases))
            elif isinstance(row.get("doc"), str | int):
                labels.pointers[str(row["doc"])].append((place, _case(row, usual, place)))
            elif isinstance(row.get("text"), str):
                case = _case(row | {"field": usual}, usual, place)
                labels.probes.append(_probe(Document(id, {usual: row["text"]}), [(place, case)]))
            else:
                raise InputError(
                    f'{place}: the row has no text to ask about; give it "text" (a sentence), '
                    '"doc" (the id of a document), or text fields and "cases".'
                )
    if not labels.probes and not labels.pointers:
        raise InputError(f"{path} holds no labelled case; add some, or leave --labelled out.")
    return labels


def _case(row: Mapping[str, Any], usual_field: str, place: str) -> Case:
    start, end, acronym, meanings = (row.get(key) for key in ("start", "end", "acronym", "meanings"))
    name, ambiguous = row.get("field", usual_field), row.get("ambiguous")
    if type(start) is not int or type(end) is not int or not 0 <= start < end:
        raise InputError(f'{place}: "start" and "end" are no range; write them like "start": 4, "end": 6.')
    if not isinstance(acronym, str) or not _letters(acronym):
        raise InputError(f'{place}: "acronym" is missing or empty; write it like "acronym": "SP".')
    if not isinstance(meanings, list) or not all(isinstance(m, str) and _letters(m) for m in meanings):
        raise InputError(
            f'{place}: "meanings" is not a list of phrases; write it like ["service pack"], '
            "or [] for a token that is no acronym."
        )
    if not isinstance(name, str):
        raise InputError(f'{place}: "field" is not a name; write it like "field": "title".')
    if ambiguous is not None and not isinstance(ambiguous, bool):
        raise InputError(f'{place}: "ambiguous" is neither true nor false; mend it, or leave it out.')
    return Case(name, start, end, acronym, tuple(meanings), ambiguous)


def _probe(document: Document, cases: Sequence[Placed]) -> Probe:
    for place, case in cases:
        if case.field not in document.fields:
            raise InputError(
                f'{place}: the document has no text in {case.field!r}; check "field" and --fields.'
            )
        written = document.fields[case.field][case.start : case.end]
        if not _letters(written).startswith(_letters(case.acronym)):
            raise InputError(
                f"{place}: the text from {case.start} to {case.end} is {written[:40]!r}, not "
                f"{case.acronym!r}; count Unicode code points from 0, not bytes."
            )
    return Probe(document, [case for _, case in cases])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
