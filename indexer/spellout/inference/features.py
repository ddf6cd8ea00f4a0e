"""Stage 4: the features of each candidate in its document: Li et al.'s seven, and what we add to them.

A new feature goes here, or in `priors.py` if no document can change it. Training picks it up by itself.
"""

from dataclasses import replace
from itertools import chain

import numpy as np

from spellout.arrays import Features, Floats, Ints
from spellout.inference.candidates import Candidates
from spellout.inference.similarity import Bags, compare
from spellout.inference.words import Words
from spellout.model.context_model import Memory
from spellout.model.encoders.passages import among_words, most_words
from spellout.model.lexicon import Lexicon
from spellout.text.phrase_finder import padded
from spellout.text.words import BREAK, REACH

# In telling words.
_SHORT_TEXT = 10
_AROUND = np.arange(REACH)
_GAP = [BREAK] * REACH


def build_features(candidates: Candidates, words: Words, lexicon: Lexicon) -> Candidates:
    question, sense = candidates.question, candidates.sense
    if not len(sense):
        return candidates
    size, weights, contexts = len(lexicon.vocabulary.terms), lexicon.vocabulary.weights, lexicon.contexts
    # All documents end to end, with gaps that no window spans.
    terms = lexicon.vocabulary.numbers([*chain.from_iterable(_GAP + text for text in words.texts), *_GAP])
    lengths = np.array([REACH + len(text) for text in words.texts])
    owner = np.repeat(np.arange(len(lengths)), lengths)
    tells = np.flatnonzero(weights[terms] > 0)
    documents = Bags.counted(owner[tells], terms[tells], size).tf_idf(weights)
    first = (np.cumsum(lengths) - lengths + REACH)[words.document[words.question], None]
    around = terms[first + np.hstack([words.start[:, None] - 1 - _AROUND, words.end[:, None] + _AROUND])]
    row, column = np.nonzero(weights[around] > 0)
    windows = Bags.counted(words.question[row], around[row, column], size).tf_idf(weights)
    left, right = (Bags.counted(words.question, around[:, side], size) for side in (0, REACH))

    document, mentions = words.document[question], np.bincount(words.question)[question]
    in_window, name_in_window = compare(windows, question, sense, size, contexts.window, contexts.name)
    in_document, name_in_document = compare(documents, document, sense, size, contexts.topic, contexts.name)
    spelled_out = _spelled_out(words, document, sense, name_in_document, lexicon)
    length = np.bincount(owner[tells], minlength=len(lengths))[document].astype(np.float32)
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


def _spelled_out(words: Words, document: Ints, sense: Ints, name_share: Floats, lexicon: Lexicon) -> Floats:
    spelled, rows = np.zeros(len(sense), np.float32), np.flatnonzero(name_share > 0.99)
    texts = {number: padded(words.texts[number]) for number in set(document[rows].tolist())}
    for row in rows.tolist():
        spelled[row] = any(f" {s} " in texts[document[row]] for s in lexicon.senses[sense[row]].spellings)
    return spelled


def passages(words: Words, questions: Ints, characters: int) -> list[str]:
    """What a context model reads for each question: the text around its first mention."""
    first, reach, found = words.question.searchsorted(questions), most_words(characters), []
    for document, start, end in zip(
        words.document[questions], words.start[first], words.end[first], strict=True
    ):
        text = words.texts[document]
        before, after = text[max(0, start - reach) : start], text[end : end + reach]
        found.append(among_words(before, text[start:end], after, characters))
    return found


def encoded_features(candidates: Candidates, vectors: Floats, memory: Memory) -> Features:
    """`vectors` has a row for each question. A gap is how far a candidate falls short of the closest."""
    features = memory.likeness(vectors[candidates.question], candidates.sense)
    return features | {
        f"{name}_gap": values - candidates.greatest(values) for name, values in features.items()
    }
