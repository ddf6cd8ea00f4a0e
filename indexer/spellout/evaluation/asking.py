"""Putting the cases to the pipeline that documents take at ingest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spellout.evaluation.cases import SLACK_CHARACTERS, Case, Probe
from spellout.evaluation.scores import Guess
from spellout.inference.pipeline import Batch, Pipeline
from spellout.progress import SILENT, Progress
from spellout.records import Document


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
    answered = pipeline.stream(documents)
    return [asked for place, probe in zip(answered, probes, strict=True) for asked in _answers(*place, probe)]


def guessed(asked: Iterable[Asked]) -> list[tuple[Case, Guess]]:
    return [(each.case, each.guess) for each in asked]


def _answers(batch: Batch, document: int, probe: Probe) -> Iterator[Asked]:
    for case in probe.cases:
        mentions = batch.mentions.located(batch.mentions.fields[document][case.field])
        distance, n = min(((case.distance(s, e), n) for s, e, n in mentions), default=(0, None))
        if n is None or distance > SLACK_CHARACTERS:
            yield Asked(case, probe.document, None, Guess())
            continue
        meaning = batch.answers.meaning[n]
        guess = Guess((meaning,), batch.answers.confidence[n]) if meaning else Guess()
        yield Asked(case, probe.document, batch.mentions.questions.acronym[n], guess)
