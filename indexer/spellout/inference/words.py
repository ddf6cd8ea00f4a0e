"""Stage 3: place each open question's mentions among the words of its document."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np

from spellout.arrays import Ints, ranges, rank_in_run, rows_where, runs
from spellout.inference.mentions import Mentions
from spellout.text.hashed_words import Hashes, word_hashes
from spellout.text.words import BREAK, split_words

# Further mentions of an acronym add cost and little evidence.
MAX_MENTIONS = 8


@dataclass
class Words:
    """`hashes` has the words of some documents end to end, each from its own entry in `bounds` to the next.

    `document` has a value for each question. The other columns place its first mentions, by question.
    """

    hashes: Hashes
    bounds: Ints
    # A range of them in small letters, for the few who need more than a hash.
    spelled: Callable[[int, int], list[str]]
    document: Ints
    question: Ints
    start: Ints
    end: Ints

    @classmethod
    def of(
        cls, texts: Sequence[list[str]], document: Ints, places: Sequence[tuple[int, int, int]]
    ) -> "Words":
        """From lists of words. Each place is a question, and a range in its own text."""
        words = [*chain.from_iterable([*text, ""] for text in texts)]
        distinct: dict[str, int] = defaultdict(count().__next__)
        numbers = np.fromiter(map(distinct.__getitem__, words), np.int64, len(words))
        bounds = np.cumsum([0, *(len(text) + 1 for text in texts)])
        columns = np.array(sorted(places), np.int64).reshape(-1, 3)
        question, start, end = columns[rank_in_run(columns[:, 0]) < MAX_MENTIONS].T
        hashes, first = word_hashes([*distinct])[numbers], bounds[document[question]]
        return cls(
            hashes,
            bounds,
            lambda a, b: [word or BREAK for word in words[a:b]],
            document,
            question,
            first + start,
            first + end,
        )


_NO_WORDS = Words.of([], np.zeros(0, np.int64), [])


def place_mentions(mentions: Mentions, asked: Ints) -> Words:
    """The result numbers the questions that are `asked` from 0, and has only their documents."""
    if not len(asked):
        return _NO_WORDS
    number = np.full(len(mentions.questions.acronym), -1)
    number[asked] = np.arange(len(asked))
    rows = rows_where(number[mentions.question] >= 0)
    rows = rows[mentions.question[rows].argsort(kind="stable")]
    rows = rows[rank_in_run(mentions.question[rows]) < MAX_MENTIONS]
    question = number[mentions.question[rows]]

    texts, words = mentions.scans.texts, mentions.scans.words
    documents, document = runs(mentions.questions.document[asked])
    first, limit = (
        words.after(texts.starts[mentions.fields.document.searchsorted(documents + n)]) for n in (0, 1)
    )
    kept, bounds = ranges(first, limit), np.concatenate([[0], (limit - first).cumsum()])
    shift = (bounds[:-1] - first)[document[question]]

    def spelled(start: int, end: int) -> list[str]:
        own = kept[start:end]
        return split_words(texts.joined[words.start[own[0]] : words.end[own[-1]]].lower()) if len(own) else []

    start, end = words.at(mentions.start[rows]) + shift, words.after(mentions.end[rows]) + shift
    return Words(words.hashes.take(kept), bounds, spelled, document, question, start, end)
