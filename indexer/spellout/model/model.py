"""A model in memory."""

from dataclasses import dataclass
from functools import cache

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


@cache
def starter_model() -> Model:
    """What spellout knows before it has read any document."""
    from spellout.learning.mining.miner import mine
    from spellout.learning.mining.sample import Sample
    from spellout.learning.public.starter import starter_meanings
    from spellout.text.language import Language

    return Model(mine(None, Sample(), Language(), starter_meanings()).lexicon(), Judge())
