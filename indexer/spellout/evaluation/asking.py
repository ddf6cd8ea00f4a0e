"""Putting the cases to the resolver, by the same path that documents take at ingest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spellout.evaluation.cases import SLACK_CHARACTERS, Case, Probe
from spellout.evaluation.scores import Guess
from spellout.inference.resolver import Resolver
from spellout.inference.survey import Survey
from spellout.progress import SILENT, Progress


@dataclass(frozen=True, slots=True)
class Asked:
    """`acronym` is what spellout saw at the case's place, if anything; all methods start from it."""

    case: Case
    text: str
    survey: Survey
    acronym: str | None
    guess: Guess


def ask(resolver: Resolver, probes: Sequence[Probe], progress: Progress = SILENT) -> list[Asked]:
    surveys = progress.track(resolver.resolve(probe.document for probe in probes), "Resolving", len(probes))
    return [asked for survey, probe in zip(surveys, probes, strict=True) for asked in _answers(survey, probe)]


def guessed(asked: Iterable[Asked]) -> list[tuple[Case, Guess]]:
    return [(each.case, each.guess) for each in asked]


def _answers(survey: Survey, probe: Probe) -> Iterator[Asked]:
    fields = {field.name: field for field in survey.fields}
    for case in probe.cases:
        field = fields[case.field]
        span = min(field.spans, key=lambda span: case.distance(span.start, span.end), default=None)
        if span is None or case.distance(span.start, span.end) > SLACK_CHARACTERS:
            yield Asked(case, field.text, survey, None, Guess())
            continue
        answer = dict(survey.answered(field)).get(span)
        guess = Guess((answer.meaning,), answer.confidence) if answer and answer.meaning else Guess()
        yield Asked(case, field.text, survey, span.acronym, guess)
