"""`nlp.add_pipe("spellout")`. See docs/python.md.

spaCy imports this module whenever it makes a pipeline, so the annotator is imported only on use.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from spellout.records import Annotation, Definition, Document, Mention

SPANS_KEY = "spellout"


class AcronymResolver:
    """Puts each acronym in `doc.spans["spellout"]`, labelled with its meaning."""

    def __init__(self, model: str | None = None, min_confidence: float | None = None) -> None:
        from spellout.inference.annotator import Annotator

        self._options = (model, min_confidence)
        self._annotator = Annotator.load(model, min_confidence=min_confidence)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        remaining = iter(docs)
        while batch := list(islice(remaining, batch_size)):
            annotations = self._annotator.annotate_documents(
                Document("", {"body": doc.text}) for doc in batch
            )
            for doc, annotation in zip(batch, annotations, strict=True):
                # A group's attrs travel with the Doc everywhere; DocBin drops user_data unless asked.
                spans = [_span(doc, mention) for mention in annotation.mentions]
                doc.spans[SPANS_KEY] = SpanGroup(doc, name=SPANS_KEY, attrs=asdict(annotation), spans=spans)
                yield doc

    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned worker opens the model folder for itself."""
        return type(self), self._options


@Language.factory(
    "spellout",
    default_config={"model": None, "min_confidence": None},
    assigns=["doc.spans", "doc._.spellout"],
)
def make_component(
    nlp: Language, name: str, model: str | None, min_confidence: float | None
) -> AcronymResolver:
    return AcronymResolver(model, min_confidence)


def _span(doc: Doc, mention: Mention) -> Span:
    span = doc.char_span(mention.start, mention.end, label=mention.meaning or "", alignment_mode="expand")
    assert span is not None
    span.id_ = mention.acronym
    return span


def _annotation(doc: Doc) -> Annotation | None:
    if SPANS_KEY not in doc.spans:
        return None
    stored = doc.spans[SPANS_KEY].attrs
    mentions = [Mention(**mention) for mention in stored["mentions"]]
    definitions = [Definition(**definition) for definition in stored["definitions"]]
    return Annotation(stored["id"], mentions, definitions, stored["truncated"])


Doc.set_extension("spellout", getter=_annotation, force=True)
