"""The questions of an evaluation, the pipeline's guesses at them, and what many guesses add up to."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby
from statistics import fmean
from typing import NamedTuple

from spellout.inference.annotator import annotations
from spellout.inference.pipeline import Pipeline
from spellout.progress import SILENT, Progress
from spellout.records import Annotation, Document
from spellout.text.spellings import are_variants

# Labels differ on whether a plural's "s" or a closing dot belongs to the acronym.
SLACK_CHARACTERS = 2
CALIBRATION_BINS = 10


@dataclass(frozen=True, slots=True)
class Case:
    """`meanings` are spellings of the one right meaning; none means that the token is no acronym.

    `ambiguous` is None where the label does not say, and the corpus is to decide.
    """

    field: str
    start: int
    end: int
    acronym: str
    meanings: tuple[str, ...]
    ambiguous: bool | None = None

    def distance(self, start: int, end: int) -> int:
        return abs(start - self.start) + abs(end - self.end)


@dataclass(slots=True)
class Probe:
    """A document as the methods see it, and what is asked about it."""

    document: Document
    cases: list[Case]


class Guess(NamedTuple):
    """No meanings is an abstention. Only a synonym file gives several."""

    meanings: tuple[str, ...] = ()
    confidence: float = 1.0


@dataclass(frozen=True, slots=True)
class Scores:
    """`wanted` counts the cases that have a meaning. A rate is None where there is nothing to divide by."""

    right: int = 0
    answered: int = 0
    wanted: int = 0

    @property
    def precision(self) -> float | None:
        return self.right / self.answered if self.answered else None

    @property
    def recall(self) -> float | None:
        return self.right / self.wanted if self.wanted else None

    @property
    def f1(self) -> float | None:
        return 2 * self.right / (self.answered + self.wanted) if self.wanted else None


class Cutoff(NamedTuple):
    """The scores of the guesses that have at least this confidence."""

    confidence: float
    scores: Scores


class Bin(NamedTuple):
    """Guesses of like confidence: their mean confidence, how many they are, and how many are right."""

    confidence: float
    answered: int
    right: int


def is_right(case: Case, guess: Guess) -> bool:
    return any(are_variants(given, meaning) for given in guess.meanings for meaning in case.meanings)


def score(guessed: Iterable[tuple[Case, Guess]]) -> Scores:
    """Each meaning given is an answer, so one for a token that is no acronym lowers precision."""
    right = answered = wanted = 0
    for case, guess in guessed:
        right += is_right(case, guess)
        answered += len(guess.meanings)
        wanted += bool(case.meanings)
    return Scores(right, answered, wanted)


def cutoffs(guessed: Sequence[tuple[Case, Guess]]) -> list[Cutoff]:
    """The precision-recall curve, from the highest confidence down."""
    curve, total = [], Scores(wanted=score(guessed).wanted)
    for confidence, equals in groupby(_surest_first(guessed), key=lambda pair: pair[1].confidence):
        more = score(equals)
        total = Scores(total.right + more.right, total.answered + more.answered, total.wanted)
        curve.append(Cutoff(confidence, total))
    return curve


def calibration(guessed: Sequence[tuple[Case, Guess]]) -> list[Bin]:
    """Bins of equal width, from the highest confidence down, without the empty ones."""

    def bin_of(pair: tuple[Case, Guess]) -> int:
        return min(int(pair[1].confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)

    bins = (list(own) for _, own in groupby(_surest_first(guessed), key=bin_of))
    return [Bin(fmean(guess.confidence for _, guess in own), len(own), score(own).right) for own in bins]


def _surest_first(guessed: Iterable[tuple[Case, Guess]]) -> list[tuple[Case, Guess]]:
    return sorted((pair for pair in guessed if pair[1].meanings), key=lambda pair: -pair[1].confidence)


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
