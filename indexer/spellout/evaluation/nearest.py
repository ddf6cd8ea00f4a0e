"""Thakker et al.'s method alone: a mention has the meaning of the nearest context, by Doc2Vec."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from spellout.evaluation.cases import Asked, Guess
from spellout.evaluation.results import ContextMap
from spellout.learning.context_passages import NO_PAGE, passages_of_meanings
from spellout.learning.learn import Fitted
from spellout.model.encoders.base import around
from spellout.model.encoders.doc2vec import CHARACTERS, train_doc2vec
from spellout.model.lexicon import Lexicon

# Doc2Vec takes most of an evaluation's time, in proportion to this.
MAX_CONTEXTS = 2000
# Fewer contexts make no cluster to look at.
MIN_CONTEXTS_IN_CLUSTER = 5


class Context(NamedTuple):
    """`rank` is its place among its meaning's contexts. A meaning that no document has is its own context."""

    meaning: str
    text: str
    rank: int
    is_from_document: bool


class NearestContext:
    def __init__(self, contexts: Mapping[str, Sequence[Context]]) -> None:
        """From each acronym's contexts."""
        self._contexts = contexts
        self._encoder = train_doc2vec([context.text for own in contexts.values() for context in own])
        self._vectors = cache(lambda acronym: self._encoder.encode([c.text for c in contexts[acronym]]))

    def guess(self, asked: Asked) -> Guess:
        own = self._contexts.get(asked.acronym or "", ())
        if not _has_rivals(own):
            return Guess(tuple(context.meaning for context in own[:1]))
        (vector,) = self._encoder.encode([around(asked.text, asked.case.start, asked.case.end, CHARACTERS)])
        return Guess((own[int(np.argmax(self._vectors(asked.acronym) @ vector))].meaning,))

    def map_of(self, acronym: str | None) -> ContextMap | None:
        """None if the documents give it too few contexts."""
        own = self._contexts.get(acronym or "", ())
        shown = [number for number, context in enumerate(own) if context.is_from_document]
        if acronym is None or len(shown) < MIN_CONTEXTS_IN_CLUSTER:
            return None
        return ContextMap(acronym, [own[number].meaning for number in shown], self._vectors(acronym)[shown])


def best_to_plot(lexicon: Lexicon) -> str | None:
    """The acronym whose second meaning is most often defined, of those with two clusters to show."""
    facts = lexicon.facts

    def rivalry(acronym: str) -> list[float]:
        # A guess from initials may be no meaning at all.
        real = (n for n in lexicon.senses_of[acronym] if facts.definitions[n] or facts.is_listed[n])
        common = (n for n in real if facts.with_meaning[n] >= MIN_CONTEXTS_IN_CLUSTER)
        return sorted((facts.definitions[n] for n in common), reverse=True)[1:]

    return max(filter(rivalry, lexicon.senses_of), key=rivalry, default=None)


def gather_contexts(fitted: Fitted, asked: Collection[str], plotted: str | None) -> dict[str, list[Context]]:
    """An equal quota for each meaning of the acronyms `asked`, and a full one for those of the `plotted`."""
    senses, wanted = fitted.mined.senses, {*asked, plotted}
    admitted = {sense[:2] for sense in fitted.model.lexicon.senses if sense.acronym in wanted}
    groups = [number for number, sense in enumerate(senses) if sense[:2] in admitted]
    if not groups:
        return {}
    passages = passages_of_meanings(fitted.mined, groups, CHARACTERS)
    seen = set(passages.senses[passages.pages != NO_PAGE].tolist())
    contexts: dict[str, list[Context]] = defaultdict(list)
    ranks: Counter[int] = Counter()
    for text, group, page in zip(passages.texts, passages.senses.tolist(), passages.pages, strict=True):
        if page != NO_PAGE or group not in seen:
            sense = senses[group]
            contexts[sense.acronym].append(Context(sense.meaning, text, ranks[group], page != NO_PAGE))
            ranks[group] += 1
    contested = [context.rank for own in contexts.values() if _has_rivals(own) for context in own]
    quota = max(1, int(np.bincount(np.array(contested, int)).cumsum().searchsorted(MAX_CONTEXTS, "right")))
    return {
        acronym: own
        if acronym == plotted
        else [c for c in own if c.rank < (quota if _has_rivals(own) else 1)]
        for acronym, own in contexts.items()
    }


def _has_rivals(contexts: Sequence[Context]) -> bool:
    """Contexts are in order of meaning. Where all have the same, no vector can change the answer."""
    return bool(contexts) and contexts[0].meaning != contexts[-1].meaning
