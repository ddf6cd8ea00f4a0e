"""The features of each candidate for each question: Li et al.'s seven, and what we add to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from spellout.model.arrays import Floats, Ints, Mask, group_sums, run_starts, shares
from spellout.model.lexicon import Lexicon
from spellout.ranking.questions import MAX_PLACES, Reading
from spellout.ranking.similarity import Bags, compare
from spellout.text.phrase_finder import padded
from spellout.text.words import BREAK, REACH

Columns = dict[str, Floats]

# The prior counts in definitions. These say what other evidence is worth in that coin.
COOCCURRENCE_WORTH = 0.3
LISTING_WORTH = 1.0
PUBLIC_WORTH = 2.0
# An acronym that many documents use and few define is likely one that everybody knows.
PUBLIC_WORTH_PER_USE = 0.02
# Once the company defines an acronym, a meaning that nobody has heard of is this much less likely.
UNKNOWN_ONCE_DEFINED = 0.15

# Long documents hold everything, so things meet more often than independence predicts.
CHANCE_MARGIN = 2

_AROUND = np.arange(REACH)
_GAP = [BREAK] * REACH


@dataclass
class Table:
    """A row for each candidate of each question. `starts` has each question's first row."""

    question: Ints
    sense: Ints
    starts: Ints
    columns: Columns

    def select(self, questions: Mask) -> tuple[Ints, "Table"]:
        """The rows of some questions, and those rows as a table."""
        rows = np.flatnonzero(questions[self.question])
        question = (np.cumsum(questions) - 1)[self.question[rows]]
        return rows, Table(question, self.sense[rows], run_starts(question), at(self.columns, rows))


def at(columns: Columns, rows: Ints) -> Columns:
    return {name: values[rows] for name, values in columns.items()}


class Featurizer:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.settled = _settled_features(lexicon)
        self._settled_rows = np.array(list(self.settled.values()), np.float32).T.copy()

    def table(self, readings: Sequence[Reading]) -> Table:
        """There must be a question, and the lexicon must know every question's acronym."""
        lexicon = self._lexicon
        size, weights, contexts = len(lexicon.vocabulary.terms), lexicon.vocabulary.weights, lexicon.contexts
        rows, places = _layout(readings, lexicon)
        reading, question, sense = rows
        place_owner, place_start, place_end = places
        terms = lexicon.vocabulary.numbers([*_GAP, *chain.from_iterable(r.words + _GAP for r in readings)])

        page = np.repeat(np.arange(len(readings)), [len(r.words) + REACH for r in readings])
        tells = weights[terms[REACH:]] > 0
        pages = Bags.counted(page[tells], terms[REACH:][tells], size).tf_idf(weights)
        around = terms[np.hstack([place_start[:, None] - 1 - _AROUND, place_end[:, None] + _AROUND])]
        tells = weights[around] > 0
        windows = Bags.counted(place_owner[tells.nonzero()[0]], around[tells], size).tf_idf(weights)
        mentions = np.bincount(place_owner)[question]

        columns = dict(zip(self.settled, self._settled_rows[sense].T, strict=True))
        in_window, name_in_window = compare(windows, question, sense, size, contexts.window, contexts.name)
        in_document, name_in_document = compare(pages, reading, sense, size, contexts.topic, contexts.name)
        for name, side, table in (("left", 0, contexts.left), ("right", REACH, contexts.right)):
            neighbors = Bags.counted(place_owner, around[:, side], size)
            columns[f"{name}_neighbor"] = compare(neighbors, question, sense, size, table)[0] / mentions
        starts = question.searchsorted(np.arange(question[-1] + 1))
        spelled_out = self._spelled_out(readings, reading, sense, name_in_document)
        columns |= {
            "context_similarity": in_window,
            "full_name_percentage": name_in_window,
            "document_similarity": in_document,
            "name_in_document": name_in_document,
            "spelled_out": spelled_out,
            # Any page may hold a common word, while a long name is seldom there by chance.
            "spelled_out_name": spelled_out * (columns["words_in_name"] > 1),
            # The step from no likeness to a little says more than that from much to more.
            "context_root": np.sqrt(in_window),
            "document_root": np.sqrt(in_document),
            "context_lead": lead(in_window, question, starts),
            "document_lead": lead(in_document, question, starts),
            "mentions": mentions.astype(np.float32),
        }
        return Table(question, sense, starts, columns)

    def _spelled_out(
        self, readings: Sequence[Reading], reading: Ints, sense: Ints, name_share: Floats
    ) -> Floats:
        spelled = np.zeros(len(sense), np.float32)
        texts: dict[int, str] = {}
        for row in np.flatnonzero(name_share > 0.99).tolist():
            number = int(reading[row])
            if number not in texts:
                texts[number] = padded(readings[number].words)
            spelled[row] = any(f" {s} " in texts[number] for s in self._lexicon.senses[sense[row]].spellings)
        return spelled


def lead(values: Floats, question: Ints, starts: Ints, unrivalled: float = 0) -> Floats:
    """How far each value lies above that of its best rival; a lone candidate's rival has `unrivalled`."""
    best = np.maximum.reduceat(values, starts)[question]
    is_best = values == best
    second = np.maximum.reduceat(np.where(is_best, unrivalled, values), starts)[question]
    is_sole_best = is_best & (np.add.reduceat(is_best, starts)[question] == 1)
    return values - np.where(is_sole_best, second, best)


def _layout(readings: Sequence[Reading], lexicon: Lexicon) -> tuple[Ints, Ints]:
    """Columns of (reading, question, sense) and of (question, start, end) in the batch's joined words."""
    rows: list[int] = []
    places: list[int] = []
    number, offset = 0, REACH
    for page, reading in enumerate(readings):
        for question in reading.questions:
            for sense in lexicon.senses_of[question.acronym]:
                rows += (page, number, sense)
            for start, end in question.places[:MAX_PLACES]:
                places += (number, offset + start, offset + end)
            number += 1
        offset += len(reading.words) + REACH
    return np.array(rows).reshape(-1, 3).T, np.array(places).reshape(-1, 3).T


def _settled_features(lexicon: Lexicon) -> Columns:
    """The features that no question can change."""
    facts, acronym = lexicon.facts, lexicon.acronym_numbers
    above_chance = np.maximum(0, facts.with_both - CHANCE_MARGIN * facts.with_both_by_chance)
    public_worth = PUBLIC_WORTH + PUBLIC_WORTH_PER_USE * facts.with_acronym
    evidence = (
        0.01
        + facts.definitions
        + COOCCURRENCE_WORTH * np.maximum(0, above_chance - facts.definitions)
        + LISTING_WORTH * facts.is_listed
        + public_worth * facts.public_popularity
    )
    is_defined = group_sums(facts.definitions + facts.is_listed, acronym) > 0
    unheard_of = np.maximum(0.01, 1 - group_sums(facts.public_popularity, acronym))
    unexplained_uses = np.maximum(0, facts.with_acronym - group_sums(facts.with_both, acronym))
    unknown = unheard_of * (
        public_worth * np.where(is_defined, UNKNOWN_ONCE_DEFINED, 1) + facts.word_likeness * unexplained_uses
    )
    total = group_sums(evidence, acronym) + unknown
    return {
        "marginal_popularity": shares(facts.occurrences, acronym),
        "conditional_popularity": shares(facts.with_both, acronym),
        "public_popularity": facts.public_popularity,
        "definition_share": shares(facts.definitions, acronym),
        "definitions": facts.definitions,
        "documents_with_acronym": facts.with_acronym,
        "coverage": above_chance / (facts.with_acronym + 1),
        "affinity": above_chance / (facts.with_meaning + 1),
        "lift": np.log((facts.with_both + 1) / (facts.with_both_by_chance + 1)),
        "is_guess": facts.is_guess.astype(np.float32),
        "capitalised_share": facts.capitalised_share,
        "word_likeness": facts.word_likeness,
        "letters": np.array([len(sense.acronym) for sense in lexicon.senses], np.float32),
        "words_in_name": np.count_nonzero(lexicon.contexts.name.weights, axis=1).astype(np.float32),
        "documents_with_meaning": facts.with_meaning,
        "constant": np.ones(len(acronym)),
        "prior": np.log(evidence / total),
        "unknown_prior": np.log(unknown / total),
    }
