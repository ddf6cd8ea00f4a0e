"""Names in Title Case, as guesses at acronyms that no document connects with them."""

from collections import Counter

import numpy as np

from spellout.learning.mining.stream import WordStream
from spellout.text.language import Language
from spellout.text.spellings import LINK_WORDS
from spellout.text.words import BREAK

MIN_PAGES = 2
# Any two letters are the initials of some name.
MIN_LETTERS = 3
MOST_PER_ACRONYM = 4
# Names whose acronym the corpus has yet to use.
MOST_UNUSED = 3000
_WORDS = range(MIN_LETTERS, 7)


def names_by_initials(stream: WordStream, language: Language) -> list[tuple[str, str]]:
    """The commonest (acronym, name as written)."""
    used = {acronym for page in stream.pages for acronym in page.mentions}
    dictionary = language.dictionary()
    taken: Counter[str] = Counter()
    found, unused = [], 0
    for name, _ in _count_names(stream, language).most_common():
        for initials in _initials(name.split()):
            is_wanted = initials in used or unused < MOST_UNUSED
            if is_wanted and initials.lower() not in dictionary and taken[initials] < MOST_PER_ACRONYM:
                taken[initials] += 1
                unused += initials not in used
                found.append((initials, name))
                break
    return found


def _initials(words: list[str]) -> list[str]:
    """Without the link words, then with them."""
    letters = "".join(word[0] for word in words)
    forms = ("".join(filter(str.isupper, letters)), letters.upper())
    return [form for form in dict.fromkeys(forms) if len(form) >= MIN_LETTERS]


def _count_names(stream: WordStream, language: Language) -> Counter[str]:
    """On how many pages each stands whole: a run of capitalised words, with single link words inside.

    Headings and the starts of sentences have capitals anyway, so a name must also occur after a word.
    """
    is_title = stream.is_capitalised & ~np.array([word.isupper() for word in stream.written])
    is_link = np.array([word in LINK_WORDS and len(word) > 1 for word in stream.written])
    inside = (is_title & ~stream.is_among(language.stop_words))[stream.numbers]
    inside[1:-1] |= is_link[stream.numbers[1:-1]] & inside[:-2] & inside[2:]
    starts, ends = np.flatnonzero(inside[1:] != inside[:-1]).reshape(-1, 2).T + 1
    fits = (ends - starts >= _WORDS.start) & (ends - starts < _WORDS.stop)
    starts, ends = starts[fits], ends[fits]
    runs = [stream.numbers[s:e].tobytes() for s, e in zip(starts.tolist(), ends.tolist(), strict=True)]
    in_prose = {runs[n] for n in np.flatnonzero(stream.written[stream.numbers[starts - 1]] != BREAK)}
    pages = Counter(run for run, _ in dict.fromkeys(zip(runs, stream.pages_at(starts).tolist(), strict=True)))
    return Counter(
        {
            " ".join(stream.written[np.frombuffer(run, stream.numbers.dtype)]): count
            for run, count in pages.items()
            if count >= MIN_PAGES and run in in_prose
        }
    )
