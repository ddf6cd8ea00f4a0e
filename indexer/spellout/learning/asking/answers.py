"""answers.json in the model folder: what each language model has said, so that it is asked only once."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson

from spellout.arrays import interval
from spellout.errors import ModelError
from spellout.model.folder import create_closed, read_stored, write_closed

FILE = "answers.json"
FORMAT = 1
# A model passes when its precision is at least this, with 95% confidence.
PASS_MARK = 0.7


@dataclass(frozen=True)
class Proposal:
    """`is_copied`: the question held the meaning, which is therefore some document's words."""

    meaning: str
    context: list[str]
    is_copied: bool


@dataclass(frozen=True)
class Answer:
    """One with neither is "unsure", or was unusable."""

    proposals: list[Proposal]
    is_no_acronym: bool = False


@dataclass
class Transcript:
    """One language model's marks in the test and its answers, by acronym. The mark None is for no answer."""

    marks: dict[str, bool | None] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    @property
    def score(self) -> tuple[int, int]:
        """How many it got right, of how many that it answered."""
        given = [mark for mark in self.marks.values() if mark is not None]
        return sum(given), len(given)

    @property
    def interval(self) -> tuple[float, float]:
        """For its precision."""
        return interval(*self.score)

    @property
    def precision(self) -> float:
        """The middle of the interval, so that no short test makes it certain."""
        return round(sum(self.interval) / 2, 3)

    @property
    def has_passed(self) -> bool:
        return self.interval[0] >= PASS_MARK


def read_transcripts(folder: Path) -> dict[str, Transcript]:
    """By the language model's name. The one that was asked last comes last."""
    if not (path := folder / FILE).exists():
        return {}

    def answer(proposals: list[dict[str, Any]], is_no_acronym: bool) -> Answer:
        return Answer([Proposal(**each) for each in proposals], is_no_acronym)

    try:
        return {
            name: Transcript(dict(own["marks"]), {a: answer(**each) for a, each in own["answers"].items()})
            for name, own in read_stored(path, FORMAT)["models"].items()
        }
    except (ValueError, TypeError, KeyError, AttributeError):
        raise ModelError(f"{path} is damaged; restore it, or remove it and learn with --ask again.") from None


def write_transcripts(folder: Path, transcripts: dict[str, Transcript]) -> None:
    create_closed(folder)
    stored = {"format": FORMAT, "models": transcripts}
    write_closed(folder / FILE, orjson.dumps(stored, option=orjson.OPT_INDENT_2))
