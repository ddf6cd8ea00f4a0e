"""Meanings that no document taught, added to a lexicon with a few words as their context."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from spellout.arrays import Floats, rank_in_run
from spellout.model.lexicon import Contexts, Facts, Lexicon, Sense, TermTable
from spellout.model.public import PublicMeaning
from spellout.model.vocabulary import Vocabulary
from spellout.records import Source
from spellout.text.spellings import LINK_WORDS, both_numbers, name_words, spelling_of

# Counts are raised to this power, so that a few repeated words do not drown the rest.
DAMPING = 0.7
# What a word of a meaning's name counts for as its context.
NAME_WEIGHT = 0.5
# What a description counts for beside all the contexts that were learned.
DESCRIPTION_WEIGHT = 0.5

_NO_TERMS = TermTable(np.zeros((0, 0), np.int32), np.zeros((0, 0), np.float32))
EMPTY_LEXICON = Lexicon(
    senses=[],
    facts=Facts(*(np.zeros(0, np.float32) for _ in Facts._fields)),
    contexts=Contexts(*(_NO_TERMS for _ in Contexts._fields)),
    vocabulary=Vocabulary([""], {}, np.zeros(1, np.float32)),
    usage={},
    word_probability=dict.fromkeys(LINK_WORDS, 1.0),
)


def extended(lexicon: Lexicon, meanings: Sequence[PublicMeaning], source: Source) -> Lexicon:
    """The new senses come last, so the others keep their numbers."""
    if not meanings:
        return lexicon
    names = [dict.fromkeys(name_words(meaning.meaning), NAME_WEIGHT) for meaning in meanings]
    contexts = [
        {word: m.context.get(word, 0) + name.get(word, 0) for word in {**m.context, **name}}
        | {m.acronym.lower(): 0}
        for m, name in zip(meanings, names, strict=True)
    ]
    vocabulary = lexicon.vocabulary.extended(word for own in contexts for word in own if own[word])
    terms, counts = _table(contexts, vocabulary)
    context = TermTable(terms, _normalised(counts**DAMPING * vocabulary.weights[terms], order=2))
    terms, counts = _table(names, vocabulary)
    name, neighbors = TermTable(terms, _normalised(counts, order=1)), _table([{}] * len(names), vocabulary)
    facts = Facts(*np.zeros((len(Facts._fields), len(meanings)), np.float32))
    facts.public_popularity[:] = [meaning.popularity for meaning in meanings]
    facts.with_acronym[:] = [lexicon.usage.get(meaning.acronym, 0) for meaning in meanings]
    return replace(
        lexicon,
        senses=[*lexicon.senses, *(_sense(meaning, source) for meaning in meanings)],
        facts=Facts(*map(np.append, lexicon.facts, facts)),
        contexts=Contexts(*map(_stacked, lexicon.contexts, (context, context, neighbors, neighbors, name))),
        vocabulary=vocabulary,
    )


def described(lexicon: Lexicon, descriptions: Mapping[int, Sequence[str]]) -> Lexicon:
    """With each description's words in place of the lightest terms of its sense's contexts."""
    if not descriptions:
        return lexicon
    vocabulary = lexicon.vocabulary.extended(word for words in descriptions.values() for word in words)
    window, topic = (TermTable(t.terms.copy(), t.weights.copy()) for t in lexicon.contexts[:2])
    for sense, words in descriptions.items():
        for table in (window, topic):
            terms = vocabulary.numbers(list(dict.fromkeys(words)))[: table.terms.shape[1] // 2]
            cells = sense, np.argsort(table.weights[sense], kind="stable")[: len(terms)]
            table.terms[cells] = terms
            table.weights[cells] = (
                DESCRIPTION_WEIGHT * _normalised(vocabulary.weights[None, terms], order=2)[0]
            )
    return replace(
        lexicon, contexts=lexicon.contexts._replace(window=window, topic=topic), vocabulary=vocabulary
    )


def _sense(meaning: PublicMeaning, source: Source) -> Sense:
    own = both_numbers(spelling_of(meaning.meaning))
    variants = tuple(variant for variant in meaning.variants if spelling_of(variant) not in own)
    spellings = (*own, *(form for variant in variants for form in both_numbers(spelling_of(variant))))
    return Sense(meaning.acronym, meaning.meaning, source, variants, tuple(dict.fromkeys(spellings)))


def _table(rows: Sequence[Mapping[str, float]], vocabulary: Vocabulary) -> TermTable:
    shape = len(rows), max(map(len, rows))
    row = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    table, cells = TermTable(np.zeros(shape, np.int32), np.zeros(shape, np.float32)), (row, rank_in_run(row))
    table.terms[cells] = vocabulary.numbers([word for own in rows for word in own])
    table.weights[cells] = [weight for own in rows for weight in own.values()]
    return table


def _normalised(rows: Floats, order: int) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, order, axis=1, keepdims=True), 1e-9))


def _stacked(top: TermTable, bottom: TermTable) -> TermTable:
    width = max(top.terms.shape[1], bottom.terms.shape[1])
    pairs = zip(top, bottom, strict=True)
    return TermTable(
        *(np.vstack([np.pad(p, ((0, 0), (0, width - p.shape[1]))) for p in pair]) for pair in pairs)
    )
