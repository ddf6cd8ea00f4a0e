"""The languages of a corpus and their word lists, from spaCy. The model keeps what annotation needs."""

import gzip
import re
import runpy
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from importlib.util import find_spec
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import Any

import orjson

from spellout.errors import InputError
from spellout.text import spellings
from spellout.text.spellings import LINK_WORDS, name_words, singular
from spellout.text.words import split_words

MOST_LANGUAGES = 2
MIN_LANGUAGE_SHARE = 0.1
# A misspelling is in no dictionary, and is written this many times less often than the word that was meant.
MISSPELLING_RATIO = 20
_WORD = re.compile(r"[^\W_]+")
# What may stand between the parts of a compound, as in Arbeitszeit; and a compound such as SharePoint.
_JOINT = re.compile(r"(?:e?[sn]|e)?")
_HUMPS = re.compile(r"(?:[A-Z][a-z]{2,}){2,}")
_ROMAN_NUMERAL = re.compile("[ivxlcdm]+")
_ENDINGS = 12
_LONGEST_ENDING = 3
_SHORTEST_STEM = 4
_TEXTS_TO_TELL = 500
_CHARACTERS_TO_TELL = 1000
# Prose has a third or more of its words among its language's stop words, and a few among any other's.
_MIN_STOP_WORD_SHARE = 0.2
_WIDELY_WRITTEN = "en de fr es pt it nl sv da nb fi pl cs ro hu tr ru uk el ar he id ja zh ko".split()  # noqa: SIM905
# The English tables have only words that inflect.
_PRONOUNS = ("it", "us", "who", "am")
_MIN_WORDS_PER_OPENING = 20


@dataclass(frozen=True, eq=False)
class Language:
    """One language, or the mix of a corpus. The default needs no spaCy, and knows only English plurals."""

    stop_words: frozenset[str] = LINK_WORDS
    lemmas: Mapping[str, str] = field(default_factory=dict)
    # The commonest first.
    codes: tuple[str, ...] = ("en",)
    # Adjectives, adverbs and verbs, whether they inflect or not. A dictionary lists acronyms as nouns.
    plain_words: frozenset[str] = frozenset()
    # Words that take an apostrophe in place of a space, as "l" does in French.
    elided: frozenset[str] = frozenset()
    # The lemma table lacks names and most compounds, so these are cut off as well. English has none.
    endings: tuple[str, ...] = ()

    def lemma(self, word: str) -> str:
        return self.lemmas.get(word) or (singular(word) if "en" in self.codes else word)

    @cached_property
    def dictionary(self) -> frozenset[str]:
        return self.stop_words.union(self.lemmas, self.lemmas.values())

    @lru_cache(maxsize=1 << 16)  # noqa: B019 (there are few languages)
    def stem(self, word: str) -> str:
        """Equal for the inflected forms of a word in a name, where "testing" is not "test"."""
        stem = self.lemmas.get(word, word) if self.endings else singular(word)
        while ending := next((e for e in self.endings if stem[_SHORTEST_STEM:].endswith(e)), ""):
            stem = stem.removesuffix(ending)
        return stem

    def key(self, phrase: str) -> str:
        """Equal for phrases that differ only in case, spacing, link words and inflection."""
        return "".join(map(self.stem, name_words(phrase)))

    def distance(self, first: str, second: str) -> float:
        """`spellings.distance`, with this language's inflection."""
        return 0 if self.key(first) == self.key(second) else spellings.distance(first, second, self.stem)

    def compound_splitter(self, more_words: Iterable[str]) -> Callable[[str], tuple[str, ...]]:
        """Gives the words that a compound is made of, in small letters. Any other word has one part."""
        known = self.dictionary.union(more_words) - self.stop_words

        @cache
        def parts(word: str) -> tuple[str, ...]:
            if _HUMPS.fullmatch(word):
                return tuple(map(str.lower, re.findall("[A-Z][a-z]+", word)))
            word = word.lower()
            for cut in range(len(word) - _SHORTEST_STEM, _SHORTEST_STEM - 1, -1) if len(word) < 64 else ():
                if word[cut:] in known:
                    for end in range(cut, max(_SHORTEST_STEM, cut - 2) - 1, -1):
                        head = parts(word[:end]) if _JOINT.fullmatch(word, end, cut) else ()
                        if len(head) > 1 or (head and head[0] in known):
                            return *head, word[cut:]
            return (word,)

        return parts

    def speller(self, times: Counter[str]) -> Callable[[str], str]:
        """Mends the typing mistakes in a phrase, given how many `times` a corpus has each word."""
        dictionary, common = self.dictionary | self.plain_words, defaultdict(list)
        for word, count in times.most_common():
            if count >= MISSPELLING_RATIO and word in dictionary:
                common[word[0]].append(word)

        @cache
        def respelled(written: str) -> str:
            if (word := written.lower()) in dictionary or not written[1:].islower():
                return written
            # An ending may be inflection, and a short name is often a word with a letter more, as Planck is.
            alike = (
                w for w in common[word[0]] if w[-1] == word[-1] and (len(w) >= len(word) or len(word) > 8)
            )
            meant = next((other for other in alike if spellings.is_misspelling(word, other)), "")
            return (
                written[0] + meant[1:] if times[meant] >= MISSPELLING_RATIO * max(times[word], 1) else written
            )

        return lambda phrase: _WORD.sub(lambda word: respelled(word[0]), phrase)

    def joined(self, words: Sequence[str]) -> str:
        """A phrase, from words that have lost the apostrophes between them."""
        phrase = "".join(word + ("'" if word in self.elided else " ") for word in words)[:-1]
        return phrase.replace(" s ", "'s ")


@lru_cache(maxsize=4)
def load_language(*codes: str) -> Language:
    """Stop words and, where spaCy has a table of them, lemmas. Nothing is downloaded."""
    stop_words = frozenset[str]().union(*map(_stop_words, codes))
    elided = frozenset(word[:-1] for word in stop_words if word.endswith("'"))
    lemmas: dict[str, str] = {}
    plain: list[str] = []
    endings: list[str] = []
    for code in reversed(codes):
        lookup, index = _table(code, "lemma_lookup"), _table(code, "lemma_index")
        own = {
            w.lower(): (lemma if isinstance(lemma, str) else lemma[0]).lower() for w, lemma in lookup.items()
        }
        lemmas |= own
        plain += (word for part in ("adj", "adv", "verb") for word in index.get(part, ()))
        added = Counter(_ending(*pair) for pair in islice(own.items(), 0, None, 7) if code != "en")
        endings += islice((e for e, _ in added.most_common() if 0 < len(e) <= _LONGEST_ENDING), _ENDINGS)
    plain_words = frozenset(filterfalse(_ROMAN_NUMERAL.fullmatch, plain))
    longest_first = tuple(sorted(set(endings), key=lambda ending: (-len(ending), ending)))
    possessive = ["s"] * ("en" in codes)
    return Language(stop_words.union(elided, possessive), lemmas, codes, plain_words, elided, longest_first)


def detect_languages(texts: Iterable[str]) -> dict[str, float]:
    """The codes of the one or two languages that the texts are in, with their shares. By default, English."""
    openings = (split_words(text[:_CHARACTERS_TO_TELL].lower()) for text in islice(texts, _TEXTS_TO_TELL))
    words_in: Counter[str] = Counter()
    for words in ([*filter(str.isalpha, opening)] for opening in openings):
        enough = _MIN_STOP_WORD_SHARE * len(words)
        stops = {code: sum(map(_stop_words(code).__contains__, words)) for code in _WIDELY_WRITTEN}
        # Lists and logs show no language. Unless they count for the default, a few odd texts would decide.
        best = max(stops, key=stops.__getitem__) if max(stops.values()) > enough else "en"
        words_in[best] += stops[best]
    least = max(1, MIN_LANGUAGE_SHARE * words_in.total())
    common = {code: n for code, n in words_in.most_common(MOST_LANGUAGES) if n >= least}
    return {code: round(n / sum(common.values()), 2) for code, n in common.items()} or {"en": 1.0}


def _table(code: str, name: str) -> Any:
    import spacy_lookups_data

    if (path := getattr(spacy_lookups_data, code, {}).get(name)) is None:
        return {}
    with gzip.open(f"{path}.gz") as file:
        return orjson.loads(file.read())


def _ending(form: str, lemma: str) -> str:
    shared = next((n for n, (a, b) in enumerate(zip(form, lemma, strict=False)) if a != b), len(lemma))
    return form[shared:]


@cache
def _stop_words(code: str) -> frozenset[str]:
    """Reads the one file that lists them: to import spaCy and its tokenizers takes seconds."""
    spacy = find_spec("spacy")
    path = Path((spacy and spacy.origin) or "").parent / "lang" / code / "stop_words.py"
    if not (code.isalpha() and path.is_file()):
        raise InputError(f"spaCy has no language {code!r}; give --language a code such as en or de.")
    return frozenset(runpy.run_path(str(path))["STOP_WORDS"])


def is_english_word(word: str) -> bool:
    """Whether it is an everyday word. The tables have some acronyms, but "cpu" opens as no word does."""
    if len(word) < 3 or word in _PRONOUNS:
        return word in _PRONOUNS
    return word in _english_forms() and _english_openings()[word[:2]] >= _MIN_WORDS_PER_OPENING


@cache
def english_dictionary() -> frozenset[str]:
    return _english_forms().union(*_table("en", "lemma_index").values())


@cache
def _english_forms() -> frozenset[str]:
    lemmas = _table("en", "lemma_lookup")
    return frozenset(chain(lemmas, lemmas.values()))


@cache
def _english_openings() -> Counter[str]:
    return Counter(word[:2] for word in _english_forms())
