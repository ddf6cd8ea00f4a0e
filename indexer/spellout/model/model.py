"""A model in memory."""

from dataclasses import dataclass

from spellout.model.lexicon import Lexicon
from spellout.ranking.judge import Judge
from spellout.ranking.second_opinion import SecondOpinion


@dataclass
class Model:
    lexicon: Lexicon
    judge: Judge
    second_opinion: SecondOpinion | None = None
    section_field: str | None = None
    thread_field: str | None = None
