"""The model-written glossary that ships with the package: one file of rows for each field.

A row is ACRONYM, meaning[|variant...], popularity and context words, separated by tabs.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from spellout.learning.public.meanings import PublicMeaning

STARTER_FOLDER = Path(__file__).with_name("starter_glossary")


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
