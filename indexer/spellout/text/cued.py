"""Picks out the few tokens that stand beside a cue, so that the patterns need not be tried on the rest.

It holds for every pattern: only punctuation and the words of cues.toml stand between the two forms.
"""

from functools import cache, lru_cache

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.text import cues
from spellout.text.alignment import first_letters
from spellout.text.hashed_words import WIDE_LETTER, HashedWords
from spellout.text.patterns import LONG_FIRST
from spellout.text.phrase_table import PhraseTable
from spellout.text.spans import Spans
from spellout.text.texts import Texts
from spellout.text.words import BREAK, split_words

_BETWEEN = ("naming", "adverbs", "stands_for", "means", "or", "articles")
_LONGEST_CUE = 24


def cued(texts: Texts, words: HashedWords, spans: Spans) -> tuple[Mask, Mask]:
    """For each span, whether its long form may come after it, and whether before."""
    return _may_lead(texts, words, spans), _may_follow(texts, words, spans)


def _may_lead(texts: Texts, words: HashedWords, spans: Spans) -> Mask:
    """A cue follows, or the span opens a line; and the first word past the cue begins with its letter."""
    word = words.after(spans.end)
    is_bare = (words.start[word] == spans.end + 1) & (texts.shape[spans.end] == ord(" "))
    is_bare &= (texts.shape[spans.start - 1] != ord("\n")) & ~_is_one_of(_cue_words(), words, word)
    rows = np.flatnonzero(~is_bare)
    word, letter = word[rows], np.fromiter(map(_letter, spans.acronym[rows].tolist()), np.uint8, len(rows))
    may_lead = np.zeros(len(spans), np.bool_)
    for _ in range(_LONGEST_CUE):
        if not len(rows):
            break
        initial = words.initial[word]
        fits = (initial == letter) | (np.maximum(initial, letter) == WIDE_LETTER)
        may_lead[rows[fits]] = True
        goes_on = ~fits & _is_one_of(_cue_words(), words, word) & (word + 1 < len(words.start))
        rows, word, letter = rows[goes_on], word[goes_on] + 1, letter[goes_on]
    return may_lead


def _may_follow(texts: Texts, words: HashedWords, spans: Spans) -> Mask:
    """What comes before it, an article aside, is the end of a cue."""
    word = words.at(spans.start) - 1
    word -= _is_one_of(_articles(), words, word)
    gap, end = words.start[word + 1] - words.end[word], words.end[word]
    is_marked = (gap > 1) | ((gap == 1) & (texts.shape[end] != ord(" ")))
    is_punctuation = (words.initial[word] == ord(BREAK)) & (texts.shape[end - 1] != ord("\n"))
    return np.asarray(is_marked | is_punctuation | _is_one_of(_endings(), words, word))


def _is_one_of(table: PhraseTable, words: HashedWords, word: Ints) -> Mask:
    return table.look_up(words.hashes[word]) >= 0


@lru_cache(maxsize=1 << 14)
def _letter(acronym: str) -> int:
    """With which its long form must begin. A letter beyond ASCII is taken to fit any."""
    letters = first_letters(acronym)
    return min(ord(letters), WIDE_LETTER) if len(letters) == 1 else WIDE_LETTER


@cache
def _cue_words() -> PhraseTable:
    return PhraseTable([BREAK, *{word for cue in cues.words(*_BETWEEN) for word in split_words(cue)}])


@cache
def _articles() -> PhraseTable:
    return PhraseTable([*cues.words("articles")])


@cache
def _endings() -> PhraseTable:
    last_words = (split_words(ending)[-1:] for pattern in LONG_FIRST for ending in pattern.endings)
    return PhraseTable([word for last in last_words for word in last if word != BREAK])
