"""The terms of a corpus, and its ordinary words."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from spellout.learning.mining.stream import WordStream
from spellout.model.vocabulary import UNKNOWN, Vocabulary
from spellout.text.language import Language
from spellout.text.words import BREAK

MAX_CORPUS_TERMS = 50_000
# Makes a small corpus distrust its own document frequencies.
_IMAGINED_PAGES = 20
_WORDS_IN_CAPITALS = ("ok", "null", "true", "false", "todo", "readme", "note", "warning", "select")


def build_vocabulary(stream: WordStream, language: Language, required: Iterable[str]) -> Vocabulary:
    """The corpus's commonest terms, and those of the `required` words."""
    lemmas: dict[str, int] = {}
    lemma_of = np.array([lemmas.setdefault(language.lemma(word), len(lemmas)) for word in stream.lower])
    pages_with = np.zeros(len(lemmas), np.int64)
    for page in stream.pages:
        pages_with[lemma_of[stream.numbers[page.start : page.end]]] += 1
    frequency = Counter(dict(zip(lemmas, pages_with.tolist(), strict=True)))
    wanted = sorted(set(required))
    common = (term for term, _ in frequency.most_common(MAX_CORPUS_TERMS))
    terms = list(dict.fromkeys(["", *common, *map(language.lemma, wanted)]))
    number_of = {term: number for number, term in enumerate(terms)}
    forms = sorted({*stream.lower, *wanted, *language.lemmas, *terms[1:], *(word + "s" for word in wanted)})
    term_of = {form: number for form in forms if (number := number_of.get(language.lemma(form)))}
    pages = len(stream.pages) + _IMAGINED_PAGES
    weights = np.log(pages / (1 + np.array([frequency[term] for term in terms]))).astype(np.float32)
    weights[[UNKNOWN, *(term_of.get(word, UNKNOWN) for word in (BREAK, *language.stop_words))]] = 0
    return Vocabulary(terms, term_of, weights)


def ordinary_words(stream: WordStream, language: Language) -> frozenset[str]:
    """Words that are no acronyms when typed in capitals. Of the short ones, the corpus has to show it."""
    times = stream.times_written
    listed = (
        w for w in language.dictionary() if len(w) > 3 or times[w] + times[w.capitalize()] > times[w.upper()]
    )
    return frozenset([*listed, *language.stop_words, *_WORDS_IN_CAPITALS])
