"""Putting the cases to the pipeline that documents take at ingest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from spellout.evaluation.cases import SLACK_CHARACTERS, Case, Probe
from spellout.evaluation.scores import Guess
from spellout.inference.annotator import annotations
from spellout.inference.pipeline import Pipeline
from spellout.progress import SILENT, Progress
from spellout.records import Annotation, Document


@dataclass(frozen=True, slots=True)
class Asked:
    """`acronym` is what spellout saw at the case's place, if anything; all methods start from it."""

    case: Case
    document: Document
    acronym: str | None
    guess: Guess

    @property
    def text(self) -> str:
        return self.document.fields[self.case.field]


def ask(pipeline: Pipeline, probes: Sequence[Probe], progress: Progress = SILENT) -> list[Asked]:
    documents = progress.track((probe.document for probe in probes), "Resolving", len(probes))
    answered = chain.from_iterable(map(annotations, pipeline.stream(documents)))
    return [asked for pair in zip(answered, probes, strict=True) for asked in _answers(*pair)]


def guessed(asked: Iterable[Asked]) -> list[tuple[Case, Guess]]:
    return [(each.case, each.guess) for each in asked]


def _answers(annotation: Annotation, probe: Probe) -> Iterator[Asked]:
    for case in probe.cases:
        in_field = (mention for mention in annotation.mentions if mention.field == case.field)
        nearest = min(in_field, key=lambda mention: case.distance(mention.start, mention.end), default=None)
        if nearest is None or case.distance(nearest.start, nearest.end) > SLACK_CHARACTERS:
            yield Asked(case, probe.document, None, Guess())
            continue
        guess = Guess((nearest.meaning,), nearest.confidence) if nearest.meaning else Guess()
        yield Asked(case, probe.document, nearest.acronym, guess)
