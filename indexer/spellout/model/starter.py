"""The model-written glossary that ships with the package: one file of rows for each field.

A row is ACRONYM, meaning[|variant...], popularity and context words, separated by tabs.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from spellout.model.extending import EMPTY_LEXICON, extended
from spellout.model.model import Model
from spellout.model.public import PublicMeaning
from spellout.model.scorer import Scorers

STARTER_FOLDER = Path(__file__).with_name("starter_glossary")


@cache
def starter_model() -> Model:
    """What spellout knows before it has read any document."""
    meanings = sorted(starter_meanings(), key=lambda meaning: meaning.acronym)
    lexicon = extended(EMPTY_LEXICON, meanings, "public")
    # Its context words are the only dictionary at hand.
    acronyms = {acronym.lower() + ending for acronym in lexicon.senses_of for ending in ("", "s")}
    lexicon.ordinary_words |= {word for word in lexicon.vocabulary.term_of if len(word) > 3} - acronyms
    return Model(lexicon, Scorers())


def starter_meanings() -> list[PublicMeaning]:
    """Every starter meaning. An acronym's popularities sum to at most 1; the rest is private meanings."""
    rows = [row for path in sorted(STARTER_FOLDER.glob("*.tsv")) for row in read_rows(path)]
    totals: defaultdict[str, float] = defaultdict(float)
    for acronym, _, popularity, _ in rows:
        totals[acronym] += float(popularity)
    meanings = []
    for acronym, spellings, popularity, words in rows:
        meaning, *variants = spellings.split("|")
        share = float(popularity) / max(1.0, totals[acronym])
        context = dict.fromkeys(words.split(), 1.0)
        meanings.append(PublicMeaning(acronym, meaning, share, context, tuple(variants)))
    return meanings


def read_rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split("\t")
