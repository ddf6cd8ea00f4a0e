"""What an evaluation found, and its forms as text and as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from spellout.arrays import Floats
from spellout.evaluation.advice import RULE, Recommendation, Threshold, recommend
from spellout.evaluation.cases import Bin, Cutoff, Scores

FORMAT = 1
SPELLOUT = "spellout"

_HELD_OUT_BLIND_SPOTS = (
    "Every case is an acronym that an author defined. Readers mostly meet others, such as HTTP and your "
    "own that nobody defines, so coverage in use may be higher or lower.",
    "No case is a word in capitals or a code, so wrong meanings given to those are not counted.",
    "The labels come from spellout's own reading of definitions, and a right answer in other words counts "
    "as wrong.",
)
_LABELLED_BLIND_SPOTS = ("The figures hold only as far as your cases are a fair sample of all mentions.",)
_BLIND_SPOTS = (
    "Cases of one acronym rise and fall together, so the intervals are somewhat too narrow.",
    "It does not see glossary decisions in a model folder, later documents, or whether search improves: "
    "for that, run `spellout evaluate --index NAME --queries FILE`.",
)


class Method(NamedTuple):
    family: str
    description: str


_LI = "Li et al., 2018"
METHODS = {
    SPELLOUT: Method("This program", "as it annotates documents"),
    "IP": Method(_LI, "popularity in your documents"),
    "P": Method(_LI, "and public popularity"),
    "P+C": Method(_LI, "and context similarity"),
    "P+C+N": Method(_LI, "and neighbouring words"),
    "CR": Method(_LI, "and words of the full name"),
    "CR+CE": Method(_LI, "and the confidence estimator"),
    "AD": Method(_LI, "and the final selector"),
    "Doc2Vec": Method("Thakker et al., 2017", "the nearest context alone"),
    "synonyms": Method("Without a model", "every defined meaning"),
    "most defined": Method("Without a model", "the most often defined meaning"),
}


class Row(NamedTuple):
    overall: Scores
    ambiguous: Scores


@dataclass(frozen=True)
class Mistake:
    """A wrong answer, between the text before and after it. No `expected`: the token is no acronym."""

    document: str
    before: str
    written: str
    after: str
    answer: str
    confidence: float
    expected: str | None


@dataclass(frozen=True)
class ContextMap:
    """One acronym's contexts, with a meaning and a vector for each."""

    acronym: str
    meanings: list[str]
    vectors: Floats


@dataclass
class Results:
    """`unknown` counts the cases whose meaning is not in the model, which no ranking could get right."""

    is_held_out: bool
    documents_learned: int
    documents_asked: int
    cases: int
    ambiguous_cases: int
    unknown: int
    min_confidence: float
    rows: dict[str, Row] = field(default_factory=dict)
    curves: dict[str, list[Cutoff]] = field(default_factory=dict)
    calibration: list[Bin] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    context_map: ContextMap | None = None
    notes: list[str] = field(default_factory=list)
    thresholds: list[Threshold] = field(default_factory=list)

    @property
    def recommendation(self) -> Recommendation:
        return recommend(self.thresholds)

    @property
    def blind_spots(self) -> list[str]:
        return [*(_HELD_OUT_BLIND_SPOTS if self.is_held_out else _LABELLED_BLIND_SPOTS), *_BLIND_SPOTS]


def rate(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def as_text(results: Results) -> str:
    def line(name: str, *cells: str) -> str:
        return f"{name:<14}" + "".join(f"{cell:>11}" for cell in cells)

    lines = [
        f"At --min-confidence {results.min_confidence:g}:",
        f"{'':<14}{f'All cases ({results.cases:,})':>33}{f'Ambiguous ({results.ambiguous_cases:,})':>33}",
        line("Method", *("precision", "recall", "F1") * 2),
    ]
    for name, row in results.rows.items():
        lines.append(line(name, *(rate(value) for s in row for value in (s.precision, s.recall, s.f1))))
    lines += ["", line("Min confidence", "answers", "right", "coverage", "precision", "   95% interval")]
    for each in results.thresholds:
        figures = (f"{each.answered:,}", f"{each.right:,}", rate(each.coverage), rate(each.precision))
        lines.append(line(f"{each.min_confidence:g}", *figures, "   {:.2f} to {:.2f}".format(*each.bounds)))
    lines += ["", "What this cannot see:", *(f"- {spot}" for spot in results.blind_spots)]
    return "\n".join([*lines, "", RULE, results.recommendation.sentence])


def as_json(results: Results) -> dict[str, Any]:
    def scores(own: Scores) -> dict[str, float | None]:
        rates = {"precision": own.precision, "recall": own.recall, "f1": own.f1}
        return {name: value and round(value, 4) for name, value in rates.items()} | asdict(own)

    def threshold(own: Threshold) -> dict[str, Any]:
        rates = {"coverage": own.coverage, "precision": own.precision}
        rounded = {name: value and round(value, 4) for name, value in rates.items()}
        return asdict(own) | rounded | {"interval": [round(bound, 4) for bound in own.bounds]}

    return {
        "format": FORMAT,
        "labels": "held-out" if results.is_held_out else "file",
        "documents_learned": results.documents_learned,
        "documents_asked": results.documents_asked,
        "cases": results.cases,
        "ambiguous_cases": results.ambiguous_cases,
        "unknown_meanings": results.unknown,
        "min_confidence": results.min_confidence,
        "methods": {
            name: {"all": scores(row.overall), "ambiguous": scores(row.ambiguous)}
            for name, row in results.rows.items()
        },
        "calibration": [
            own._replace(confidence=round(own.confidence, 4))._asdict() for own in results.calibration
        ],
        "thresholds": list(map(threshold, results.thresholds)),
        "blind_spots": results.blind_spots,
        "recommendation": asdict(results.recommendation),
        "notes": results.notes,
    }
