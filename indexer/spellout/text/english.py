"""English words from spaCy's tables, read without spaCy and only when a text calls for them."""

import gzip
from collections import Counter
from functools import cache
from itertools import chain
from typing import Any

import orjson

# The tables have only words that inflect.
_PRONOUNS = ("it", "us", "who", "am")
_MIN_WORDS_PER_OPENING = 20


def is_word(word: str) -> bool:
    """Whether it is an everyday word. The tables have some acronyms, but "cpu" opens as no word does."""
    if len(word) < 3 or word in _PRONOUNS:
        return word in _PRONOUNS
    return word in _inflecting() and _openings()[word[:2]] >= _MIN_WORDS_PER_OPENING


@cache
def dictionary() -> frozenset[str]:
    return _inflecting().union(*_table("lemma_index").values())


@cache
def _inflecting() -> frozenset[str]:
    lemmas = _table("lemma_lookup")
    return frozenset(chain(lemmas, lemmas.values()))


@cache
def _openings() -> Counter[str]:
    return Counter(word[:2] for word in _inflecting())


def _table(name: str) -> Any:
    from spacy_lookups_data import en

    with gzip.open(f"{en[name]}.gz") as file:
        return orjson.loads(file.read())
