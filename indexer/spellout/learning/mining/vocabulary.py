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
_LONG_WORD = 4
# Code and chat write acronyms in lower case too, but seldom this many times as often as in capitals.
_NEW_WORD_RATIO = 5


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
    """Words that are no acronyms when typed in capitals. The corpus has to show it of short and new ones."""
    times, dictionary = stream.times_written, language.dictionary()

    def is_mostly_a_word(word: str, ratio: int) -> bool:
        return times[word] + times[word.capitalize()] > ratio * times[word.upper()]

    listed = (word for word in dictionary if len(word) >= _LONG_WORD or is_mostly_a_word(word, 1))
    seen = {acronym.lower() for page in stream.pages for acronym in page.mentions if acronym.isupper()}
    new = (w for w in seen if w.isalpha() and len(w) >= _LONG_WORD and is_mostly_a_word(w, _NEW_WORD_RATIO))
    return language.stop_words.union(listed, new, seen & language.plain_words)
