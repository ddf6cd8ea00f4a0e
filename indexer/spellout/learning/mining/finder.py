"""The one finder of phrases that could spell an acronym: by initials, compounds, or an inner letter."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import count, product
from typing import NamedTuple

import numpy as np

from spellout.arrays import Floats, Ints, Mask, cells, paired, ranges, rank_in_run, run_starts
from spellout.learning.mining.tokens import Tokens
from spellout.text.acronyms import MAX_LETTERS
from spellout.text.spellings import is_link_word
from spellout.text.words import fold

MIN_THREADS = 2
# Any two letters are the initials of some name.
MIN_LETTERS_OF_GUESS = 3
GUESSES_PER_ACRONYM = 4
# Guesses at letters that the corpus has yet to use.
MOST_UNUSED = 3500
# How many of the phrases that are at least as common may be expected to have a guess's letters by chance.
MAX_CHANCE = 0.1
# People shorten a name this many times as often as a term in small letters.
NAME_WEIGHT = 3
_MOST_PARTS = 5
# A word of this length that splits is a compound to its readers. A shorter one may be so by accident.
_LONG_WORD = 11
# An unusual choice of initials costs 1.
_INNER_LETTER = 10
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Match(NamedTuple):
    """A phrase in all its `wordings`. A guess is common enough to be tried wherever the acronym stands."""

    acronym: str
    wordings: Counter[str]
    is_guess: bool


class Finder:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self.parts = tokens.language.compound_splitter(tokens.lower[tokens.times > 1])
        self._is_link = np.array([is_link_word(word) for word in tokens.written]) & tokens.is_stop
        # Letters are packed into a number, a byte each.
        self._bytes: dict[str, int] = defaultdict(count(1).__next__)

    def matches(self) -> Iterator[Match]:
        """Those for the sample's acronyms, and the likeliest guesses at others."""
        tokens = self._tokens
        phrase, wording, start, end = self._free_phrases()
        first, page = run_starts(phrase), tokens.pages_at(start)
        size, capitalised = len(first), tokens.is_capitalised
        in_prose = tokens.numbers[start - 1] != 0
        is_name = capitalised[tokens.numbers[start]] & capitalised[tokens.numbers[end - 1]] & in_prose
        is_name, in_prose = (np.bincount(phrase, mask, size) > 0 for mask in (is_name, in_prose))
        pages = tokens.by_page(phrase, page, size)
        # Who defines a phrase gives a training example, and so must not be what made it a guess.
        held = paired(phrase, tokens.threads[page])
        is_bare = ~np.isin(held, held[tokens.in_definition[end - 1]])
        threads = tokens.count_threads(phrase[is_bare], page[is_bare], size)
        kept = np.flatnonzero((np.diff(pages.indptr) >= MIN_THREADS) | is_name)

        by_use = sorted(filter(str.isalpha, tokens.usage), key=lambda a: (tokens.usage[a], a))
        acronyms = {self._packed(fold(a)): a for a in by_use if len(a) <= MAX_LETTERS}
        row, letters, cost = self._spell(start[first[kept]], end[first[kept]], list(acronyms))
        row = kept[row]
        distinct, which = np.unique(letters, return_inverse=True)
        used = np.array([tokens.acronyms.get(acronyms.get(n, ""), -1) for n in distinct.tolist()], int)[which]

        page_counts = np.diff(pages.indptr)[row]
        is_recurring = (used >= 0) & (page_counts >= MIN_THREADS)
        pair, on_page = pages[row[is_recurring]].nonzero()
        pair = np.flatnonzero(is_recurring)[pair]
        together = np.bincount(pair, cells(tokens.uses, used[pair], on_page), len(row))
        # A phrase that never meets its acronym can only be admitted by context, which takes several pages of
        # each. Inner letters spell so much that such a phrase must have met it.
        is_comparable = np.minimum(page_counts, np.diff(tokens.uses.indptr)[used]) > MIN_THREADS
        is_recurring &= together >= np.where(cost < _INNER_LETTER, ~is_comparable, MIN_THREADS)
        weight = threads * np.where(is_name, NAME_WEIGHT, 1) * in_prose
        is_guess = self._guesses(row, letters, cost, used >= 0, weight, is_name & (threads >= MIN_THREADS))

        forms = run_starts(wording)
        places, bounds = np.diff(forms, append=len(wording)), phrase[forms].searchsorted(np.arange(size + 1))

        @cache
        def wordings(number: int) -> Counter[str]:
            own = range(bounds[number], bounds[number + 1])
            return Counter({self._written(start[forms[n]], end[forms[n]]): int(places[n]) for n in own})

        alphabet = ["", *self._bytes]
        for n in np.flatnonzero(is_recurring | is_guess).tolist():
            unused = "".join(alphabet[byte] for byte in int(letters[n]).to_bytes(MAX_LETTERS)).upper()
            yield Match(acronyms.get(int(letters[n]), unused), wordings(row[n]), bool(is_guess[n]))

    def _written(self, start: int, end: int) -> str:
        return self._tokens.language.joined(self._tokens.written[self._tokens.numbers[start:end]].tolist())

    def _free_phrases(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each place where a phrase stands free: between stop words, or as a whole run of capitalised words.

        Gives the number of its terms, a hash of its very words, its start and its end, in that order.
        """
        tokens, numbers = self._tokens, self._tokens.numbers
        is_plain = np.array([word.isalpha() and word[1:] != word[1:].upper() for word in tokens.written])
        is_compound = is_plain.copy()
        is_compound[is_plain] = [len(self.parts(word)) > 1 for word in tokens.written[is_plain]]
        is_capital, is_link = tokens.is_capitalised[numbers], self._is_link[numbers]
        # Within a sentence, a capital makes a stop word part of a name.
        may_carry = is_plain & ~np.array([is_link_word(word) for word in tokens.lower])
        carries = (is_plain & ~tokens.is_stop)[numbers]
        carries |= may_carry[numbers] & is_capital & np.roll(numbers != 0, 1)
        opens, closes = (
            carries & (~np.roll(carries, side) | is_capital & ~np.roll(is_capital, side)) for side in (1, -1)
        )
        first, found = np.flatnonzero(opens).astype(np.int32), []
        terms = words = np.zeros(len(first), np.uint64)
        for length in range(1, MAX_LETTERS + 1):
            goes_on = carries[first + length - 1] | is_link[first + length - 1]
            first = first[goes_on]
            last = numbers[first + length - 1]
            terms = (terms[goes_on] + tokens.terms[last].astype(np.uint64)) * _HASH_BASE
            words = (words[goes_on] + last.astype(np.uint64)) * _HASH_BASE
            ends = closes[first + length - 1] & (is_compound[last] | (length > 1))
            found.append((terms[ends], words[ends], first[ends], first[ends] + length))
        terms, words, start, end = map(np.concatenate, zip(*found, strict=True))
        del found
        order = np.argsort(terms >> np.uint64(16) << np.uint64(16) | words >> np.uint64(48), kind="stable")
        phrase = np.cumsum(np.diff(terms[order], prepend=np.uint64(0)) != 0, dtype=np.int32) - 1
        return phrase, words[order], start[order], end[order]

    def _spell(self, start: Ints, end: Ints, acronyms: list[int]) -> tuple[Ints, Ints, Ints]:
        """Each phrase's number with the letters that it spells, and at what cost, the cheapest first.

        Letters grow word by word. With an inner letter they go on only if they open one of the `acronyms`.
        """
        numbers = self._tokens.numbers
        words = np.unique(numbers[ranges(start, end)])
        choices = [self._choices(word) for word in words.tolist()]
        bounds = np.cumsum([0, *map(len, choices)])
        packed = cache(self._packed)
        flat = [(packed(letters), 8 * len(letters), cost) for own in choices for letters, cost in own.items()]
        given, bits, price = np.array(flat, np.uint64).reshape(-1, 3).T
        openings = np.array(sorted({n >> 8 * cut for n in acronyms for cut in range(MAX_LETTERS)}), np.uint64)
        found = [(start[:0], given[:0], given[:0])]
        for batch in np.array_split(np.arange(len(start)), len(start) // 20_000 + 1):
            row: Ints = batch
            letters: Ints = np.zeros(len(batch), np.uint64)
            cost: Ints = np.zeros(len(batch), np.uint64)
            for nth in range(MAX_LETTERS):
                word = words.searchsorted(numbers[start[row] + nth])
                choice = ranges(bounds[word], bounds[word + 1])
                row, letters, cost = (np.repeat(each, np.diff(bounds)[word]) for each in (row, letters, cost))
                fits = letters << bits[choice] >> bits[choice] == letters
                letters, cost = letters << bits[choice] | given[choice], cost + price[choice]
                inner = np.flatnonzero(cost >= _INNER_LETTER)
                low, high = (openings.searchsorted(letters[inner], side) for side in ("left", "right"))
                fits[inner] &= (cost[inner] < 2 * _INNER_LETTER) & (low < high)
                is_last = start[row] + nth + 1 == end[row]
                # Two letters at least, and three if one is an inner one.
                whole = fits & is_last & (letters >= np.where(cost < _INNER_LETTER, 1 << 8, 1 << 16))
                found.append((row[whole], letters[whole], cost[whole]))
                row, letters, cost = (each[fits & ~is_last] for each in (row, letters, cost))
        row, letters, cost = map(np.concatenate, zip(*found, strict=True))
        order = np.lexsort((cost, row))
        return row[order], letters[order], cost[order]

    def _choices(self, number: int) -> dict[str, int]:
        """The letters that a word can give, each with its cost."""
        word = self._tokens.written[number]
        if self._is_link[number]:
            return {"": 0, fold(word[0]): 1}
        parts = [fold(part) for part in self.parts(word)[:_MOST_PARTS]]
        initials = "".join(part[0] for part in parts)
        choices = {
            initials[: n + 1] + inner + initials[n + 1 :]: _INNER_LETTER
            for n, part in enumerate(parts)
            for inner in part[1:]
        }
        choices |= {"".join(some): 1 for some in product(initials[0], *((each, "") for each in initials[1:]))}
        return choices | {initials if len(word) >= _LONG_WORD else initials[0]: 0}

    def _packed(self, letters: str) -> int:
        return int.from_bytes(bytes(min(self._bytes[letter], 255) for letter in letters))

    def _guesses(
        self, row: Ints, letters: Ints, cost: Ints, is_used: Mask, weight: Ints, is_sure: Mask
    ) -> Mask:
        """Which matches are names that recur, or so common that their letters are unlikely to be chance."""
        each = letters[:, None] >> np.arange(0, 8 * MAX_LETTERS, 8, dtype=np.uint64) & np.uint64(255)
        rows = np.flatnonzero((each[:, MIN_LETTERS_OF_GUESS - 1] > 0) & (cost < _INNER_LETTER))
        rows = rows[weight[row[rows]] >= MIN_THREADS]
        rows = rows[(rank_in_run(row[rows]) == 0) | is_used[rows]]
        rows = rows[np.argsort(-weight[row[rows]], kind="stable")]
        each = each[rows].astype(np.uint8)
        share: Floats = np.bincount(each.ravel(), minlength=1) / max(int(np.count_nonzero(each)), 1)
        share[0] = 1
        chance = np.arange(1, len(rows) + 1) * share[each].prod(axis=1)
        rows = rows[is_sure[row[rows]] | (chance <= MAX_CHANCE)]
        by_letters = np.argsort(letters[rows], kind="stable")
        rows = rows[np.sort(by_letters[rank_in_run(letters[rows][by_letters]) < GUESSES_PER_ACRONYM])]
        is_guess = np.zeros(len(row), np.bool_)
        is_guess[rows[is_used[rows] | (np.cumsum(~is_used[rows]) <= MOST_UNUSED)]] = True
        return is_guess
