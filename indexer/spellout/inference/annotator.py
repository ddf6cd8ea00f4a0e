"""The one disambiguator, which every command, the service and the spaCy component use."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from spellout.errors import InputError
from spellout.inference.explaining import explain
from spellout.inference.identity import model_id
from spellout.inference.resolver import DEFAULT_MIN_CONFIDENCE, Resolver
from spellout.inference.survey import Survey
from spellout.model import folder as model_folder
from spellout.model.decisions import read_decisions
from spellout.records import Annotation, Definition, Document, Explanation, Mention, checked


class Annotator:
    """Resolves acronyms with one model and glossary. It never changes, and threads may share it.

    Make one with `load`. Members whose names begin with an underscore are for spellout's own use.
    """

    def __init__(self, _model_id: str, _resolver: Resolver) -> None:
        self._model_id, self._resolver = _model_id, _resolver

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
        learned_id, model = model_folder.load(path)
        decisions = read_decisions(path) if path else []
        return cls(model_id(learned_id, decisions, threshold), Resolver(model, decisions, threshold))

    @property
    def model_id(self) -> str:
        """Changes with the learned model, the glossary, `min_confidence` and spellout's own rules."""
        return self._model_id

    @property
    def section_field(self) -> str | None:
        """The field of a source that names its section, if the model was learned with one."""
        return self._resolver.model.section_field

    @property
    def thread_field(self) -> str | None:
        """The field of a source that names its thread, if the model was learned with one."""
        return self._resolver.model.thread_field

    def annotate(self, text: str) -> Annotation:
        """One text, as the field "body" of a document with an empty id."""
        return next(self.annotate_documents([Document("", {"body": text})]))

    def annotate_documents(self, documents: Iterable[Document]) -> Iterator[Annotation]:
        """One annotation for each document, in order. Faster than one by one; holds only a batch."""
        return map(_annotation, self._resolver.resolve(map(checked, documents)))

    def explain(self, text: str) -> list[Explanation]:
        """The answers of `annotate`, each with its reason and all its candidates."""
        return explain(self._resolver, text)


def _annotation(survey: Survey) -> Annotation:
    annotation = Annotation(survey.id, truncated=survey.truncated)
    for field in survey.fields:
        annotation.mentions += [
            Mention(
                field.name,
                span.start,
                span.end,
                span.acronym,
                answer.meaning,
                answer.confidence,
                answer.source,
            )
            for span, answer in survey.answered(field)
        ]
        annotation.definitions += [
            Definition(field.text[d.short_start : d.short_end], field.text[d.long_start : d.long_end])
            for d in field.definitions
        ]
    return annotation
