"""Stage 3: split into words the documents that have an open question."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spellout.arrays import Ints, rank_in_run
from spellout.inference.mentions import Mentions
from spellout.text.words import append_words

# Further mentions of an acronym add cost and little evidence.
MAX_MENTIONS = 8


@dataclass
class Words:
    """`texts` has each document's lower-case words, if it was split, and `document` each question's.

    The other columns place the first mentions of each question in those words, in order of question.
    """

    texts: Sequence[list[str]]
    document: Ints
    question: Ints
    start: Ints
    end: Ints

    @classmethod
    def of(
        cls, texts: Sequence[list[str]], document: Ints, places: Sequence[tuple[int, int, int]]
    ) -> "Words":
        columns = np.array(sorted(places), np.int64).reshape(-1, 3)
        return cls(texts, document, *columns[rank_in_run(columns[:, 0]) < MAX_MENTIONS].T)


def split_documents(mentions: Mentions, asked: Ints) -> Words:
    """The result numbers the questions that are `asked` from 0."""
    rows = np.flatnonzero(np.isin(mentions.question, asked, kind="table"))
    rows = rows[np.argsort(mentions.question[rows], kind="stable")]
    rows = np.sort(rows[rank_in_run(mentions.question[rows]) < MAX_MENTIONS])
    columns = asked.searchsorted(mentions.question[rows]), mentions.start[rows], mentions.end[rows]
    used, spans = rows.tolist(), np.column_stack(columns).tolist()
    documents = mentions.questions.document[asked]
    texts: list[list[str]] = [[] for _ in mentions.documents]
    places = []
    for document in set(documents.tolist()):
        for field in mentions.fields[document].values():
            own = spans[bisect_left(used, field.mentions.start) : bisect_left(used, field.mentions.stop)]
            offsets = [offset for span in own for offset in span[1:]]
            word_at = append_words(texts[document], field.scan.text, offsets, lower=True)
            places += [(question, word_at[start], word_at[end]) for question, start, end in own]
    return Words.of(texts, documents, places)
