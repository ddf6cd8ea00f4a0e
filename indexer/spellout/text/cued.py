"""Picks out the few tokens that stand beside a cue, so that the patterns need not be tried on the rest.

Unless the short form is in quotes, only punctuation and the words of cues.toml stand between the two forms.
"""

from functools import cache, lru_cache

import numpy as np

from spellout.arrays import Ints, Mask, rows_where
from spellout.text import cues
from spellout.text.alignment import first_letters
from spellout.text.hashed_words import WIDE_LETTER, HashedWords, PhraseTable
from spellout.text.patterns import LONG_FIRST
from spellout.text.phrases import MARKUP
from spellout.text.texts import Spans, Texts, is_among
from spellout.text.words import BREAK, shape_of, split_words

_BETWEEN = ("naming", "adverbs", "stands_for", "means", "auxiliaries", "or", "articles")
_LONGEST_CUE = 24
_ENDINGS = [ending for pattern in LONG_FIRST for ending in pattern.endings]
_WORDED_ENDINGS = [ending for ending in _ENDINGS if any(map(str.isalpha, ending))]
_LONGEST_ENDING = max(len(split_words(ending)) for ending in _WORDED_ENDINGS)
# As they are in a text's shape, where whatever is beyond ASCII and has no case is "?".
_ENDING_MARKS = "".join({chr(shape_of(ending[-1])) for ending in _ENDINGS} - {"a", "."}) + "?"
_QUOTE_SHAPES = '"?'
_PADDING, _MOST_PADDING = " " + "".join(filter(str.isascii, MARKUP)), 4


def cued(texts: Texts, words: HashedWords, spans: Spans) -> tuple[Mask, Mask]:
    """For each span, whether its long form may come after it, and whether before."""
    if not len(spans):
        return np.zeros(0, np.bool_), np.zeros(0, np.bool_)
    return _may_lead(texts, words, spans), _may_follow(texts, words, spans)


def _may_lead(texts: Texts, words: HashedWords, spans: Spans) -> Mask:
    """A cue follows, or the span opens a line; and the first word past the cue begins with its letter."""
    word = words.after(spans.end)
    is_bare = (words.start[word] == spans.end + 1) & (texts.shape[spans.end] == ord(" "))
    is_bare &= (texts.shape[spans.start - 1] != ord("\n")) & ~_is_one_of(_cue_words(), words, word)
    rows = rows_where(~is_bare)
    word, letter = word[rows], np.fromiter(map(_letter, spans.acronym[rows].tolist()), np.uint8, len(rows))
    may_lead = is_among(texts.shape[spans.end], _QUOTE_SHAPES) & is_among(
        texts.shape[spans.start - 1], _QUOTE_SHAPES
    )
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
    last = spans.start - 1
    for _ in range(_MOST_PADDING):
        last -= is_among(texts.shape.take(last), _PADDING)
    word = words.at(last)
    is_article = _is_one_of(_articles(), words, word)
    last[is_article] = words.start[word[is_article]] - 2
    word -= is_article
    # The last few words before each, end to end.
    found = _endings().find(
        words.hashes.take(word[:, None] + np.arange(1 - _LONGEST_ENDING, 1), mode="clip").ravel()
    )
    may_follow = is_among(texts.shape.take(last), _PADDING + _ENDING_MARKS)
    may_follow[found.end[found.end % _LONGEST_ENDING == 0] // _LONGEST_ENDING - 1] = True
    return may_follow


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
    return PhraseTable(_WORDED_ENDINGS)
