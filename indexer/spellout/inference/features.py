"""Stage 4: the features of each candidate in its document: Li et al.'s seven, and what we add to them.

A new feature goes here, or in `priors.py` if no document can change it. Training picks it up by itself.
"""

from dataclasses import replace

import numpy as np

from spellout.arrays import Features, Floats, Ints, rows_where
from spellout.inference.candidates import Candidates
from spellout.inference.inventory import Inventory
from spellout.inference.similarity import Bags, compare
from spellout.inference.words import Words
from spellout.model.encoders.base import among_words, most_words
from spellout.model.model import Memory
from spellout.text.words import REACH

# In telling words.
_SHORT_TEXT = 10
_AROUND = np.arange(REACH)


def build_features(candidates: Candidates, words: Words, inventory: Inventory) -> Candidates:
    question, sense, lexicon = candidates.question, candidates.sense, inventory.lexicon
    if not len(sense):
        return candidates
    size, weights, contexts = len(lexicon.vocabulary.terms), lexicon.vocabulary.weights, lexicon.contexts
    terms, lengths = inventory.word_tables.terms(words.hashes), words.bounds[1:] - words.bounds[:-1]
    tells = rows_where(weights.take(terms) > 0)
    owner = np.arange(len(lengths)).repeat(lengths).take(tells)
    documents = Bags.counted(owner, terms.take(tells), size).tf_idf(weights)
    # Each document ends in a word that is none, which fills whatever part of a window lies outside it.
    first, limit = (words.bounds[words.document[words.question] + n, None] for n in (0, 1))
    before = np.maximum(words.start[:, None] - 1 - _AROUND, first - 1)
    around = terms.take(np.concatenate([before, np.minimum(words.end[:, None] + _AROUND, limit - 1)], axis=1))
    row, column = (weights[around] > 0).nonzero()
    windows = Bags.counted(words.question[row], around[row, column], size).tf_idf(weights)
    left, right = (Bags.counted(words.question, around[:, side], size) for side in (0, REACH))

    document, mentions = words.document[question], np.bincount(words.question)[question]
    in_window, name_in_window = compare(windows, question, sense, size, contexts.window, contexts.name)
    in_document, name_in_document = compare(documents, document, sense, size, contexts.topic, contexts.name)
    spelled_out, named = np.zeros(len(sense), np.float32), rows_where(name_in_document > 0.99)
    if len(named):
        spelled_out[named] = inventory.word_tables.spells_out(
            words.hashes, words.bounds, document[named], sense[named]
        )
    length = np.bincount(owner, minlength=len(lengths))[document].astype(np.float32)
    features = {
        "left_neighbor": compare(left, question, sense, size, contexts.left)[0] / mentions,
        "right_neighbor": compare(right, question, sense, size, contexts.right)[0] / mentions,
        "context_similarity": in_window,
        "full_name_percentage": name_in_window,
        "document_similarity": in_document,
        "name_in_document": name_in_document,
        "spelled_out": spelled_out,
        # Any page may hold a common word, while a long name is seldom there by chance.
        "spelled_out_name": spelled_out * (candidates.features["words_in_name"] > 1),
        # The step from no likeness to a little says more than that from much to more.
        "context_root": np.sqrt(in_window),
        "document_root": np.sqrt(in_document),
        "context_lead": candidates.lead(in_window),
        "document_lead": candidates.lead(in_document),
        "document_length": length,
        # In a short text, to share no word with a meaning says little against it.
        "brevity": _SHORT_TEXT / (_SHORT_TEXT + length),
        "mentions": mentions.astype(np.float32),
    }
    return replace(candidates, features=candidates.features | features)


def passages(words: Words, questions: Ints, characters: int) -> list[str]:
    """What a context model reads for each question: the text around its first mention."""
    first, reach, found = words.question.searchsorted(questions), most_words(characters), []
    for document, start, end in zip(
        words.document[questions], words.start[first], words.end[first], strict=True
    ):
        low, high = words.bounds[document : document + 2]
        before, after = (
            words.spelled(max(low, start - reach), start),
            words.spelled(end, min(high, end + reach)),
        )
        found.append(among_words(before, words.spelled(start, end), after, characters))
    return found


def encoded_features(candidates: Candidates, vectors: Floats, memory: Memory) -> Features:
    """`vectors` has a row for each question. A gap is how far a candidate falls short of the closest."""
    features = memory.likeness(vectors[candidates.question], candidates.sense)
    return features | {
        f"{name}_gap": values - candidates.greatest(values) for name, values in features.items()
    }
