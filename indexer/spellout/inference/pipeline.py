"""The one disambiguator: its stages, in order.

A question is one acronym in one document, and all its mentions there get one answer.
To add a feature, see `features.py`; to add a way of defining an acronym, `text/patterns.py`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spellout.inference.answers import Answers, decide
from spellout.inference.candidates import Candidates, find_candidates
from spellout.inference.features import build_features
from spellout.inference.inventory import Inventory
from spellout.inference.mentions import Mentions, find_mentions
from spellout.inference.scores import Scores, score
from spellout.inference.words import Words, place_mentions
from spellout.model.decisions import Decision
from spellout.model.model import Model
from spellout.records import Document
from spellout.text.texts import in_batches

# Above a half, because a wrong meaning is worse than none.
DEFAULT_MIN_CONFIDENCE = 0.6


@dataclass
class Batch:
    """What each stage made of some documents."""

    mentions: Mentions
    words: Words
    candidates: Candidates
    scores: Scores
    answers: Answers


class Pipeline:
    def __init__(
        self, model: Model, decisions: Sequence[Decision] = (), min_confidence: float = DEFAULT_MIN_CONFIDENCE
    ) -> None:
        self.model, self.decisions, self.min_confidence = model, decisions, min_confidence
        self.inventory = Inventory(model.lexicon, decisions)

    def run(self, documents: Sequence[Document], *, score_all: bool = False) -> Batch:
        """A document's answers do not depend on the others. `score_all` skips no question as answered."""
        mentions = find_mentions(documents, self.inventory)
        is_open = ~mentions.is_soundly_defined | score_all
        candidates = find_candidates(mentions.questions, is_open, self.inventory)
        words = place_mentions(mentions, candidates.asked)
        candidates = build_features(candidates, words, self.inventory)
        scores = score(candidates, words, self.model)
        answers = decide(mentions, candidates, scores, self.inventory, self.min_confidence)
        return Batch(mentions, words, candidates, scores, answers)

    def stream(self, documents: Iterable[Document]) -> Iterator[Batch]:
        return map(self.run, batches(documents))


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return in_batches(documents, lambda document: sum(map(len, document.fields.values())))
