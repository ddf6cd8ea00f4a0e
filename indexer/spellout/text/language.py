"""A language's word lists. Learning takes them from spaCy; the model keeps what annotation needs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse, islice

from spellout.errors import InputError
from spellout.text.spellings import LINK_WORDS, are_variants, meaning_key, singular
from spellout.text.words import BREAK, split_words

_ROMAN_NUMERAL = re.compile("[ivxlcdm]+")
_ENDINGS = 12
_LONGEST_ENDING = 3
_SHORTEST_STEM = 4
_WORDS_TO_TELL = 20_000
# Prose has a third or more of its words among its language's stop words, and a few among any other's.
_MIN_STOP_WORD_SHARE = 0.2
_WIDELY_WRITTEN = "en de fr es pt it nl sv da nb fi pl cs ro hu tr ru uk el ar he id ja zh ko".split()  # noqa: SIM905


@dataclass(frozen=True)
class Language:
    """The default needs no spaCy, and knows only link words and English plurals."""

    stop_words: frozenset[str] = LINK_WORDS
    lemmas: Mapping[str, str] = field(default_factory=dict)
    code: str = "en"
    # Adjectives, adverbs and verbs, whether they inflect or not. A dictionary lists acronyms as nouns.
    plain_words: frozenset[str] = frozenset()

    def lemma(self, word: str) -> str:
        return self.lemmas.get(word) or (singular(word) if self.code == "en" else word)

    def dictionary(self) -> set[str]:
        return {*self.stop_words, *self.lemmas, *self.lemmas.values()}

    def key(self, phrase: str) -> str:
        """Equal for phrases that differ only in case, spacing, stop words and inflection."""
        if self.code == "en":
            return meaning_key(phrase)
        words = [word for word in split_words(phrase.lower()) if word != BREAK]
        # One character of Chinese or Japanese may be a stop word alone, and still part of a name.
        carrying = [word for word in words if word not in self.stop_words or not self.lemmas] or words
        return "".join(map(self._stem, carrying))

    def are_variants(self, first: str, second: str) -> bool:
        """`spellings.are_variants`, with this language's inflection too."""
        return self.key(first) == self.key(second) or are_variants(first, second)

    def _stem(self, word: str) -> str:
        """The table lacks names and most compounds, so its commonest endings are cut off as well."""
        stem = self.lemmas.get(word, word)
        while ending := next((e for e in self._endings if stem[_SHORTEST_STEM:].endswith(e)), ""):
            stem = stem.removesuffix(ending)
        return stem

    @cached_property
    def _endings(self) -> list[str]:
        """Longest first."""
        added = (_ending(form, lemma) for form, lemma in self.lemmas.items())
        counts = Counter(ending for ending in added if 0 < len(ending) <= _LONGEST_ENDING)
        return sorted((ending for ending, _ in counts.most_common(_ENDINGS)), key=len, reverse=True)


def load_language(code: str) -> Language:
    """Stop words and, where spaCy has a table of them, lemmas. Nothing is downloaded."""
    from spacy.util import load_language_data, registry

    stop_words = _stop_words(code)
    tables = registry.lookups.get(code) if code in registry.lookups else {}
    lookup = dict(load_language_data(tables["lemma_lookup"])) if "lemma_lookup" in tables else {}
    lemmas = {
        word.lower(): (lemma if isinstance(lemma, str) else lemma[0]).lower()
        for word, lemma in lookup.items()
    }
    index = dict(load_language_data(tables["lemma_index"])) if "lemma_index" in tables else {}
    plain = (word for part in ("adj", "adv", "verb") for word in index.get(part, ()))
    return Language(stop_words, lemmas, code, frozenset(filterfalse(_ROMAN_NUMERAL.fullmatch, plain)))


def likeliest_language(texts: Iterable[str], expected: Language) -> str:
    """The code of the language that the texts are in, by stop words: `expected`'s, unless plainly not."""
    written = (word for text in texts for word in split_words(text[:1000].lower()) if word.isalpha())
    words = Counter(islice(written, _WORDS_TO_TELL))

    def share(stop_words: frozenset[str]) -> float:
        return sum(words[word] for word in stop_words) / max(1, words.total())

    own = share(expected.stop_words)
    if own >= _MIN_STOP_WORD_SHARE:
        return expected.code
    best, code = max((share(_stop_words(code)), code) for code in _WIDELY_WRITTEN)
    return code if best >= max(_MIN_STOP_WORD_SHARE, 2 * own) else expected.code


def _ending(form: str, lemma: str) -> str:
    shared = next((n for n, (a, b) in enumerate(zip(form, lemma, strict=False)) if a != b), len(lemma))
    return form[shared:]


def _stop_words(code: str) -> frozenset[str]:
    from spacy.util import get_lang_class

    try:
        return frozenset(get_lang_class(code).Defaults.stop_words)
    except ImportError:
        raise InputError(
            f"spaCy has no language {code!r}; give --language a code such as en or de."
        ) from None
