"""The passages that a context model remembers for each meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spellout.arrays import Ints, rank_in_run
from spellout.learning.mining.miner import Mined
from spellout.model.encoders.base import among_words, most_words
from spellout.text.words import BREAK

MOST_PER_MEANING = 40
MOST_PASSAGES = 20_000
_DESCRIBING_WORDS = 10
# Stands for the page of a passage that came from none.
NO_PAGE = -1


@dataclass
class Passages:
    """In order of `senses`, which number the groups that were mined."""

    texts: list[str]
    senses: Ints
    pages: Ints


def passages_of_meanings(mined: Mined, groups: Sequence[int], characters: int) -> Passages:
    """For each group its name, then one passage a page. Where there are too many, common meanings yield."""
    sites, tokens, statistics = mined.harvest.sites, mined.tokens, mined.statistics
    wanted = np.flatnonzero(np.isin(sites.phrase, groups))
    _, firsts = np.unique(sites.phrase[wanted] * len(tokens.pages) + sites.page[wanted], return_index=True)
    chosen = wanted[firsts]
    if len(chosen):
        lacks_acronym = statistics.with_both[sites.phrase[chosen], sites.page[chosen]] == 0
        chosen = chosen[np.lexsort((lacks_acronym, sites.phrase[chosen]))]
    rank = rank_in_run(sites.phrase[chosen])
    per_meaning = np.cumsum(np.bincount(rank)).searchsorted(MOST_PASSAGES, "right")
    chosen = chosen[rank < np.clip(per_meaning, 1, MOST_PER_MEANING)]

    def passage(site: int) -> str:
        page, start, end = tokens.pages[sites.page[site]], sites.start[site], sites.end[site]
        before = tokens.words(max(page.start, start - most_words(characters)), start)
        after = tokens.words(end, min(page.end, end + most_words(characters)))
        return among_words(before, tokens.words(start, end), after, characters)

    texts = [*(_description(mined, group) for group in groups), *map(passage, chosen)]
    senses = np.concatenate([groups, sites.phrase[chosen]]).astype(np.int64)
    pages = np.concatenate([np.full(len(groups), NO_PAGE), sites.page[chosen]])
    order = np.argsort(senses, kind="stable")
    return Passages([texts[number] for number in order], senses[order], pages[order])


def _description(mined: Mined, number: int) -> str:
    group = mined.groups[number]
    words = list(group.public.context)[:_DESCRIBING_WORDS] if group.public else []
    return " ".join(
        [mined.senses[number].meaning, BREAK, *words, group.listed.description if group.listed else ""]
    ).lower()
