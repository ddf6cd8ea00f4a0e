"""The two questions that an evaluation is run for: should we switch this on, and at what confidence?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from spellout.arrays import interval
from spellout.inference.pipeline import DEFAULT_MIN_CONFIDENCE

THRESHOLDS = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
WANTED_PRECISION = 0.9
RULE = (
    f"The rule: take the lowest threshold, from {DEFAULT_MIN_CONFIDENCE:g} up, at which the whole 95% "
    f"interval of precision is {WANTED_PRECISION:.0%} or more."
)


@dataclass(frozen=True, slots=True)
class Threshold:
    """What `--min-confidence` would give. `cases` are those that have a meaning to find.

    `non_acronyms` counts the answers given to other tokens, which are wrong and cover nothing.
    """

    min_confidence: float
    cases: int
    answered: int
    right: int
    non_acronyms: int = 0

    @property
    def coverage(self) -> float:
        return (self.answered - self.non_acronyms) / self.cases if self.cases else 0

    @property
    def precision(self) -> float | None:
        return self.right / self.answered if self.answered else None

    @property
    def bounds(self) -> tuple[float, float]:
        return interval(self.right, self.answered)


@dataclass(frozen=True, slots=True)
class Recommendation:
    verdict: Literal["adopt", "undecided", "not yet"]
    min_confidence: float | None
    sentence: str


def recommend(thresholds: Sequence[Threshold]) -> Recommendation:
    """The lowest threshold whose whole interval reaches the wanted precision, so that luck cannot choose it.

    Never one below the default, as the mistakes that an evaluation cannot see are commonest there.
    """
    usable = [each for each in thresholds if each.min_confidence >= DEFAULT_MIN_CONFIDENCE and each.answered]
    if not usable:
        return Recommendation(
            "not yet",
            None,
            "Do not switch it on yet: it answered no case, so give it more documents or a glossary.",
        )
    if sure := [each for each in usable if each.bounds[0] >= WANTED_PRECISION]:
        best = min(sure, key=lambda each: each.min_confidence)
        return Recommendation("adopt", best.min_confidence, f"Switch it on {_at(best)}.")
    if possible := [each for each in usable if each.bounds[1] >= WANTED_PRECISION]:
        best = max(possible, key=lambda each: each.bounds[0])
        return Recommendation(
            "undecided",
            best.min_confidence,
            f"Try it on a copy of the index first, {_at(best)}, but these cases cannot show that precision "
            f"reaches {WANTED_PRECISION:.0%}, so ask more with --hold-out or --labelled.",
        )
    best = max(usable, key=lambda each: each.bounds[0])
    return Recommendation(
        "not yet",
        None,
        f"Do not switch it on yet: precision stays below {WANTED_PRECISION:.0%} even {_at(best)}, "
        "so review the glossary and evaluate again with --glossary.",
    )


def _at(threshold: Threshold) -> str:
    low, high = threshold.bounds
    return (
        f"with --min-confidence {threshold.min_confidence:g}, where it answered {threshold.coverage:.0%} of "
        f"{threshold.cases:,} acronyms, and {threshold.precision:.0%} of its answers were right "
        f"({low:.0%} to {high:.0%})"
    )
