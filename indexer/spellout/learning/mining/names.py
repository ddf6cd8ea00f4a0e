"""Names and terms, as guesses at acronyms that no document connects with them."""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.learning.mining.recurring import extended_hashes
from spellout.learning.mining.stream import WordStream
from spellout.text.language import Language
from spellout.text.spellings import LINK_WORDS
from spellout.text.words import BREAK

MIN_PAGES = 2
# Any two letters are the initials of some name.
MIN_LETTERS = 3
# From this many letters on, a name need stand on only one page.
MIN_LETTERS_OF_RARE_NAME = 4
MOST_PER_ACRONYM = 4
# Guesses whose acronym the corpus has yet to use.
MOST_UNUSED = 3500
# How many of the phrases that are at least as common may be expected to have a term's initials by chance.
MAX_CHANCE = 0.1
# A page with a name counts as this many with a term in small letters: people shorten names more often.
NAME_WORTH = 3
_WORDS = range(MIN_LETTERS, 9)
_MOST_LINKS_IN_A_ROW = 2
_MOST_PIECES = 3
_MOST_PHRASES = 30_000


class _Phrase(NamedTuple):
    holders: int
    is_name: bool
    written: str


def guesses_by_initials(stream: WordStream, language: Language) -> list[tuple[str, str]]:
    """The commonest (acronym, phrase as written).

    A name that recurs is a guess. A term in small letters, or a name that stands once, is one only if its
    initials are rare.
    """
    used = {acronym for page in stream.pages for acronym in page.mentions}
    # The dictionary has many a rare word of three letters that this corpus never writes.
    times = stream.times_written
    words = {w for w in language.dictionary() | language.plain_words if len(w) > MIN_LETTERS or times[w]}
    phrases = list(_commonest(stream, language))
    letters = Counter(word[0].upper() for phrase in phrases for word in phrase.written.split())
    total = letters.total()
    taken: Counter[str] = Counter()
    found, unused = [], 0
    for rank, (holders, is_name, written) in enumerate(phrases, 1):
        for initials in sorted(_initials(written.split()), key=lambda initials: initials not in used):
            is_rare = rank * prod(letters[letter] / total for letter in initials) <= MAX_CHANCE
            if holders >= MIN_PAGES:
                is_telling = is_name or is_rare
            else:
                is_telling = is_rare and len(initials) >= MIN_LETTERS_OF_RARE_NAME
            is_wanted = (initials in used or unused < MOST_UNUSED) and initials.lower() not in words
            if is_telling and is_wanted and taken[initials] < MOST_PER_ACRONYM:
                taken[initials] += 1
                unused += initials not in used
                found.append((initials, written))
                break
    return found


def _initials(words: list[str]) -> list[str]:
    """Without the link words, then with them."""
    forms = ("".join(word[0] for word in words if word not in LINK_WORDS), "".join(word[0] for word in words))
    return [form.upper() for form in dict.fromkeys(forms) if len(form) >= MIN_LETTERS]


def _commonest(stream: WordStream, language: Language) -> Iterator[_Phrase]:
    """Headings and the starts of sentences have capitals anyway, so a phrase must also occur after a word."""
    in_prose = np.roll((stream.lower != BREAK)[stream.numbers], 1)
    start, end, is_name = _places(stream, language, in_prose)
    terms = stream.terms(language)
    hashes: Ints = np.zeros(len(start), np.uint64)
    for offset in range(_WORDS.stop - 1):
        hashes = extended_hashes(hashes, terms[stream.numbers[np.minimum(start + offset, end - 1)]])
    holder = stream.holders[stream.pages_at(start)]
    # Who defines a phrase gives a training example, and so must not be what made it a guess.
    held = extended_hashes(hashes, holder)
    rows = np.flatnonzero(~np.isin(held, held[_in_definition(stream)[end - 1]]))
    # A phrase's first row gives its written form.
    rows = rows[np.lexsort((~is_name[rows], ~in_prose[start[rows]]))]
    _, first, phrase = np.unique(hashes[rows], return_index=True, return_inverse=True)
    first, pages = rows[first], len(stream.pages)
    holders = np.bincount(np.unique(phrase * pages + holder[rows]) // pages)
    worth = holders * np.where(is_name[first], NAME_WORTH, 1) * in_prose[start[first]]
    for n in np.argsort(-worth, kind="stable")[: min(_MOST_PHRASES, (worth >= MIN_PAGES).sum())].tolist():
        yield _Phrase(
            int(holders[n]), bool(is_name[first[n]]), stream.as_written(start[first[n]], end[first[n]])
        )


def _places(stream: WordStream, language: Language, in_prose: Mask) -> tuple[Ints, Ints, Mask]:
    """Starts, ends, and which are names: whole runs of capitalised words. Terms end at stop words instead."""
    numbers = stream.numbers
    is_stop = stream.is_among(language.stop_words)[numbers]
    is_word = np.array([word.isalpha() and not word.isupper() for word in stream.written])
    is_link = np.array([word in LINK_WORDS and len(word) > 1 for word in stream.written])[numbers]
    is_title = (is_word & stream.is_capitalised & ~stream.is_among(LINK_WORDS))[numbers] & (
        in_prose | ~is_stop
    )
    places = np.union1d(_runs(is_title, is_link), _runs(~is_stop, is_link))
    start, length = np.divmod(places, _WORDS.stop)
    end = start + length

    def count(is_counted: Mask) -> Ints:
        so_far = np.cumsum(is_counted, dtype=np.int32)
        return np.asarray(so_far[end - 1] - so_far[start - 1])

    is_name, links = (count(is_title | is_link) == length) & in_prose[start], count(is_link)
    # Two words with a link between them are seldom a term: "necessary to ensure".
    is_term = (links == 0) | ((links == 1) & (length > MIN_LETTERS))
    kept = (count(is_word[numbers]) == length) & (is_name | is_term)
    return start[kept], end[kept], is_name[kept]


def _runs(is_inside: Mask, is_link: Mask) -> Ints:
    """Whole runs, alone and with those that link words join on, each as `start * _WORDS.stop + length`."""
    start, end = np.flatnonzero(is_inside[1:] != is_inside[:-1]).reshape(-1, 2).T + 1
    is_joined = (start[1:] - end[:-1] <= _MOST_LINKS_IN_A_ROW) & is_link[end[:-1]] & is_link[start[1:] - 1]
    first, runs = np.arange(len(start)), []
    for more in range(_MOST_PIECES):
        length = end[first + more] - start[first]
        runs.append((start[first] * _WORDS.stop + length)[(length >= _WORDS.start) & (length < _WORDS.stop)])
        first = first[np.append(is_joined, False)[first + more]]
    return np.concatenate(runs)


def _in_definition(stream: WordStream) -> Mask:
    is_inside = np.zeros(len(stream.numbers), np.bool_)
    for page in stream.pages:
        for definition in page.definitions:
            is_inside[slice(*definition.construct)] = True
    return is_inside
