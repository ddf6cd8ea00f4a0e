"""The model-written glossary that ships with the package.

A row is ACRONYM, meaning[|variant...], popularity and context words, separated by tabs. English has a file
for each field. Every other language has one file in `languages`, named by its code.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

from spellout.model.extending import EMPTY_LEXICON, extended
from spellout.model.model import Model
from spellout.model.public import PublicMeaning
from spellout.model.scorer import Scorers

STARTER_FOLDER = Path(__file__).with_name("starter_glossary")


@cache
def starter_model() -> Model:
    """What spellout knows before it has read any document, and so before it knows their language."""
    meanings = sorted(starter_meanings(), key=lambda meaning: meaning.acronym)
    lexicon = extended(EMPTY_LEXICON, meanings, "public")
    # Its context words are the only dictionary at hand.
    acronyms = {acronym.lower() + ending for acronym in lexicon.senses_of for ending in ("", "s")}
    words = {word for word in lexicon.vocabulary.term_of if len(word) > 3} - acronyms
    lexicon.word_probability = {**lexicon.word_probability, **dict.fromkeys(words, 1.0)}
    return Model(lexicon, Scorers())


def starter_meanings(languages: Mapping[str, float] | None = None) -> list[PublicMeaning]:
    """Those for a corpus that has these shares of each language, by its code. The rest of it is English.

    An acronym's popularities sum to at most 1, in the files too; the rest is private meanings.
    """
    shares = {path: (languages or {}).get(path.stem, 0) for path in STARTER_FOLDER.glob("languages/*.tsv")}
    local = [(_read([path]), share) for path, share in sorted(shares.items()) if share]
    meanings: list[PublicMeaning] = []
    english = _read(sorted(STARTER_FOLDER.glob("*.tsv")))
    for acronym in dict.fromkeys(chain(english, *(glossary for glossary, _ in local))):
        own = [(glossary[acronym], share) for glossary, share in local if acronym in glossary]
        # Every language borrows English acronyms, for the uses that its own meanings leave.
        left = 1 - sum(share * meaning.popularity for rows, share in own for meaning in rows)
        # An acronym that English lacks is used only in the languages that have it.
        whole = 1 if acronym in english else sum(share for _, share in own)
        for rows, share in [*own, (english.get(acronym, []), left)]:
            meanings += (replace(row, popularity=row.popularity * share / whole) for row in rows)
    return meanings


@cache
def starter_measures() -> dict[str, list[PublicMeaning]]:
    """By acronym, the meanings that follow a number: units, currencies and time zones."""
    return dict(_read([STARTER_FOLDER / "measures.tsv"]))


def _read(paths: Iterable[Path]) -> dict[str, list[PublicMeaning]]:
    """By acronym."""
    glossary = defaultdict(list)
    for acronym, spellings, popularity, words in chain.from_iterable(map(read_rows, paths)):
        meaning, *variants = spellings.split("|")
        context = dict.fromkeys(words.split(), 1.0)
        glossary[acronym].append(PublicMeaning(acronym, meaning, float(popularity), context, tuple(variants)))
    return glossary


def read_rows(path: Path) -> Iterator[list[str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.split("\t")
