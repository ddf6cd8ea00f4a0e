"""The pipeline as users call it: from a model folder, with plain records in and out."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from spellout.errors import InputError
from spellout.inference.identity import model_id
from spellout.inference.pipeline import DEFAULT_MIN_CONFIDENCE, Batch, Pipeline
from spellout.inference.search_table import build_table
from spellout.inference.spelling_out import spelled_out, spelled_out_chunks
from spellout.model import folder as model_folder
from spellout.model.decisions import Decision, read_decisions
from spellout.records import (
    DEFAULT_FIELDS,
    Annotation,
    Candidate,
    Definition,
    Document,
    Explanation,
    Mention,
    Resolution,
    checked,
)
from spellout.rewriting.query import rewrite
from spellout.rewriting.table import Table

if TYPE_CHECKING:
    from spellout.inference.resolving import Resolver

_SHARED_WORDS = 8


class Annotator:
    """Resolves acronyms with one model and glossary. It never changes, and threads may share it.

    Make one with `load`. The constructor, `pipeline`, `search_table`, `resolver` and `with_decisions`
    are for spellout's own use.
    """

    def __init__(self, version: str, pipeline: Pipeline, folder: Path | None = None) -> None:
        self._version, self.pipeline, self._folder = version, pipeline, folder
        self._model_id = model_id(version, pipeline.decisions, pipeline.min_confidence)

    @classmethod
    def load(
        cls, folder: str | PathLike[str] | None = None, *, min_confidence: float | None = None
    ) -> "Annotator":
        """Opens a model folder, with its glossary. Without one, the starter glossary is all it knows.

        It abstains below `min_confidence`. Raises ModelError if the model is absent or damaged.
        """
        threshold = DEFAULT_MIN_CONFIDENCE if min_confidence is None else min_confidence
        if not 0 <= threshold <= 1:
            raise InputError(f"The least confidence cannot be {threshold}; give a number from 0 to 1.")
        path = None if folder is None else Path(folder)
        version, model = model_folder.load(path)
        return cls(version, Pipeline(model, read_decisions(path) if path else [], threshold), path)

    def with_decisions(self, decisions: Sequence[Decision]) -> "Annotator":
        """The same model under another glossary, without reading its folder again."""
        return Annotator(
            self._version,
            Pipeline(self.pipeline.model, decisions, self.pipeline.min_confidence),
            self._folder,
        )

    @property
    def model_id(self) -> str:
        """Changes with the learned model, the glossary, `min_confidence` and spellout's own rules."""
        return self._model_id

    @property
    def fields(self) -> tuple[str, ...] | None:
        """The text fields that the model was learned from, if it knows them."""
        return self.pipeline.model.fields

    @property
    def section_field(self) -> str | None:
        """The field of a source that names its section, if the model was learned with one."""
        return self.pipeline.model.section_field

    @property
    def thread_field(self) -> str | None:
        """The field of a source that names its thread, if the model was learned with one."""
        return self.pipeline.model.thread_field

    def annotate(self, text: str) -> Annotation:
        """One text, as the field "body" of a document with an empty id."""
        return next(self.annotate_documents([Document("", {"body": text})]))

    def annotate_documents(self, documents: Iterable[Document]) -> Iterator[Annotation]:
        """One annotation for each document, in order. Faster than one by one; holds only a batch."""
        return chain.from_iterable(map(annotations, self.pipeline.stream(map(checked, documents))))

    def spell_out(self, text: str) -> str:
        """The text with each resolved acronym's first mention spelled out: "the SP (service pack)"."""
        return next(self.spell_out_documents([Document("", {"body": text})])).fields["body"]

    def spell_out_documents(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Each document with its fields spelled out, each by itself. The whole document is their context."""
        for batch in self.pipeline.stream(map(checked, documents)):
            for document, annotation in zip(batch.mentions.documents, annotations(batch), strict=True):
                yield replace(document, fields=spelled_out(document, annotation), value_lengths={})

    def spell_out_chunks(
        self, text: str, split: Callable[[str], Iterable[str]], *, title: str = "", section: str | None = None
    ) -> list[str]:
        """The chunks that `split` makes of a text, each spelled out as the whole document means it."""
        annotation = next(self.annotate_documents([Document("", {"title": title, "body": text}, section)]))
        return list(spelled_out_chunks(text, split(text), annotation))

    def resolve(self, text: str, *, section: str | None = None, cite: bool = False) -> Resolution:
        """A question spelled out, with each acronym's candidates. `cite` quotes where each was defined."""
        question = checked(Document("", {"body": text}, section))
        return self.resolver.resolve(question.fields["body"], question.section, cite=cite)

    @cached_property
    def resolver(self) -> "Resolver":
        from spellout.inference.resolving import Resolver

        return Resolver(self.pipeline, self.search_table, self._folder)

    def rewrite(self, query: Mapping[str, Any], *, fields: Sequence[str] | None = None) -> dict[str, Any]:
        """The query as the search filter would send it on, so that it finds by meaning without the plugin.

        Only clauses on `fields` change. These are text fields, by default the ones that the model was learned
        from; name sub-fields and `copy_to` targets too. Never rewrite a query that deletes or updates.
        """
        if not isinstance(query, Mapping):
            raise InputError('The query must be a dictionary, such as {"match": {"body": "service pack"}}.')
        if isinstance(fields, str):
            raise InputError('The fields must be a list of names, such as ["title", "body"].')
        fields = (self.fields or DEFAULT_FIELDS) if fields is None else fields
        return rewrite(self.search_table, dict(query), [field.partition("^")[0] for field in fields])

    @cached_property
    def search_table(self) -> Table:
        return build_table(self.pipeline.inventory, self._model_id)

    def explain(self, text: str, *, section: str | None = None) -> list[Explanation]:
        """The answers of `annotate`, each with its reason and all its candidates."""
        return explain(self.pipeline, checked(Document("", {"body": text}, section)))


def annotations(batch: Batch) -> list[Annotation]:
    mentions, answers = batch.mentions, batch.answers
    (field, start, end), question = mentions.located, mentions.question.tolist()
    by_question = mentions.questions.acronym, answers.meaning, answers.confidence, answers.source
    columns = (map(column.__getitem__, question) for column in by_question)
    names = map(mentions.fields.name.__getitem__, field.tolist())
    records = [*map(Mention, names, start.tolist(), end.tolist(), *columns)]
    fields, texts = mentions.fields, mentions.scans.texts
    values: dict[tuple[int, str], list[int]] = {}
    for value, key in enumerate(zip(fields.document.tolist(), fields.name, strict=True)):
        values.setdefault(key, []).append(value)
    rows, found = texts.ranges(mentions.start), []
    for number, document in enumerate(mentions.documents):
        found.append(annotation := Annotation(document.id, [], [], number in mentions.truncated))
        for value in (value for name in document.fields for value in values[number, name]):
            annotation.mentions += records[rows[value]]
            for d in mentions.scans.definitions[value]:
                text = texts.each[value]
                short, long = text[d.short_start : d.short_end], text[d.long_start : d.long_end]
                annotation.definitions.append(Definition(short, long))
    return found


def explain(pipeline: Pipeline, document: Document) -> list[Explanation]:
    batch = pipeline.run([document])
    # Even an acronym that needed no ranking is ranked here, to show its rivals.
    ranked, answers = pipeline.run([document], score_all=True), batch.answers
    explanations = [
        Explanation(
            acronym,
            answers.meaning[n],
            answers.confidence[n],
            answers.source[n],
            answers.reason[n],
            spans=[],
            candidates=_candidates(ranked, n, answers.sense[n], pipeline),
        )
        for n, acronym in enumerate(batch.mentions.questions.acronym)
    ]
    _, starts, ends = batch.mentions.located
    for question, start, end in zip(batch.mentions.question, starts.tolist(), ends.tolist(), strict=True):
        explanations[question].spans.append((start, end))
    return explanations


def _candidates(batch: Batch, question: int, chosen: int | None, pipeline: Pipeline) -> list[Candidate]:
    """The chosen sense first, then the others by score."""
    candidates, scores, inventory = batch.candidates, batch.scores.score, pipeline.inventory
    rows = np.flatnonzero(candidates.asked[candidates.question] == question)
    rows = rows[np.lexsort((-scores[rows], candidates.sense[rows] != chosen))]
    lexicon, terms = inventory.lexicon, set(inventory.word_tables.terms(batch.words.hashes).tolist())
    return [
        Candidate(
            meaning=lexicon.senses[sense].meaning,
            source=lexicon.senses[sense].source,
            score=round(float(scores[row]), 3),
            features={name: round(float(values[row]), 3) for name, values in candidates.features.items()},
            shared_words=lexicon.context_words(sense, terms)[:_SHARED_WORDS],
            proposed_by=pipeline.model.proposer_of(lexicon.senses[sense].source),
        )
        for row, sense in zip(rows.tolist(), candidates.sense[rows].tolist(), strict=True)
    ]
