"""The mining stages in order. The result yields a lexicon for any choice of the sample's pages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from spellout.corpus.base import ContextRequest, Corpus, Pair
from spellout.learning.mining.candidates import Proposal, propose
from spellout.learning.mining.contexts import Harvest
from spellout.learning.mining.likeness import WindowLikeness
from spellout.learning.mining.popularity import Popularity
from spellout.learning.mining.sample import Sample
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.learning.mining.variants import Group, merge_slips, merge_variants
from spellout.learning.mining.vocabulary import build_vocabulary, ordinary_words
from spellout.model.arrays import Ints, Mask, rank_in_run
from spellout.model.decisions import Decision
from spellout.model.lexicon import Lexicon, Sense
from spellout.model.public import PublicMeaning
from spellout.model.vocabulary import Vocabulary
from spellout.progress import SILENT, Progress
from spellout.records import Source
from spellout.text.language import Language
from spellout.text.spellings import name_words

# A meaning on fewer sampled pages than this asks the corpus for more context; each costs an aggregation.
FEW_PAGES = 5
MAX_CONTEXT_REQUESTS = 2000


@dataclass
class Mined:
    stream: WordStream
    groups: list[Group]
    found: Occurrences
    popularity: Popularity
    harvest: Harvest
    vocabulary: Vocabulary
    ordinary_words: frozenset[str]

    def __post_init__(self) -> None:
        self.usage = Counter(acronym for page in self.stream.pages for acronym in page.mentions)
        self.senses = [
            Sense(g.acronym, g.name(), "corpus", g.common_variants(), g.spellings) for g in self.groups
        ]
        self.group_named = {sense[:2]: number for number, sense in enumerate(self.senses)}

    def lexicon(self, pages: Mask | None = None, acronyms: frozenset[str] | None = None) -> Lexicon:
        """As if the sample held only `pages`, for only `acronyms`. The default is all of both."""
        pages = np.ones(len(self.stream.pages), np.bool_) if pages is None else pages
        facts = self.popularity.facts(pages)
        kept = self.popularity.admitted(facts)
        if acronyms is not None:
            kept = kept[[self.groups[group].acronym in acronyms for group in kept]]
        senses = [
            self.senses[group]._replace(source=_source(self.groups[group], facts.definitions[group]))
            for group in kept
        ]
        contexts = self.harvest.contexts(kept, pages)
        return Lexicon(senses, facts.select(kept), contexts, self.vocabulary, self.usage, self.ordinary_words)

    def groups_of(self, lexicon: Lexicon) -> Ints:
        """The group that each of a lexicon's senses came from."""
        return np.array([self.group_named[sense[:2]] for sense in lexicon.senses], np.int64)


def mine(
    corpus: Corpus | None,
    sample: Sample,
    language: Language,
    public: Iterable[PublicMeaning],
    glossary: Iterable[Decision] = (),
    progress: Progress = SILENT,
) -> Mined:
    """Empties `sample.passages`, to free their text. With no corpus, only outside knowledge is left."""
    stream = WordStream(progress.track(sample.passages, "Splitting words", len(sample.passages)))
    sample.passages = []
    proposals = propose(stream, language, public, glossary, progress)
    with progress.step("Counting and merging variants"):
        groups = _admit_and_merge(proposals, stream, language)
        found = _find(groups, stream)
        popularity = Popularity(groups, stream, found, language)
    outside = [_given_context(group) for group in groups]
    if corpus and not (sample.is_complete and corpus.counts_by_reading):
        counts = corpus.count([Pair(group.acronym, group.spellings) for group in groups], progress)
        # A pipe cannot be read again. Its sample's counts among all its documents would understate chance.
        if any(count.with_acronym for count in counts):
            popularity.add_unsampled(sample, corpus.size() or sample.documents_read, counts)
        _ask_for_context(corpus, groups, stream, popularity, outside, progress)
    with progress.step("Harvesting contexts"):
        required = {word for group in groups for word in name_words(group.name())}.union(*outside)
        vocabulary = build_vocabulary(stream, language, required)
        harvest = Harvest(groups, stream, found, popularity.tally, vocabulary, outside)
    return Mined(stream, groups, found, popularity, harvest, vocabulary, ordinary_words(stream, language))


def _admit_and_merge(proposals: list[Proposal], stream: WordStream, language: Language) -> list[Group]:
    """Chance phrases go before variants merge, or they would end up as spellings of real meanings."""
    singles = [Group(proposal.acronym, [proposal]) for proposal in proposals]
    found = _find(singles, stream)
    popularity = Popularity(singles, stream, found, language)
    facts = popularity.facts()
    occurrences = {p.spelling: int(count) for p, count in zip(proposals, facts.occurrences, strict=True)}
    groups = merge_variants((proposals[number] for number in popularity.admitted(facts)), occurrences)
    numbers = {(p.acronym, p.spelling): number for number, p in enumerate(proposals)}
    leaders = [numbers[group.acronym, group.proposals[0].spelling] for group in groups]
    likeness = WindowLikeness(stream, found, language)
    return merge_slips(groups, lambda first, second: likeness.between(leaders[first], leaders[second]))


def _find(groups: Sequence[Group], stream: WordStream) -> Occurrences:
    """Every place where a group is spelled out. Where its spellings overlap, the longest counts."""
    owners: dict[str, list[int]] = {}
    for number, group in enumerate(groups if stream.pages else ()):
        for spelling in group.spellings:
            owners.setdefault(spelling, []).append(number)
    found = stream.find(list(owners))
    sizes = np.array([len(numbers) for numbers in owners.values()], np.int64)
    flat = np.array([number for numbers in owners.values() for number in numbers], np.int64)
    match = np.repeat(np.arange(len(found.phrase)), sizes[found.phrase])
    group_of = flat[(np.cumsum(sizes) - sizes)[found.phrase[match]] + rank_in_run(match)]
    order = np.lexsort((-found.end[match], found.start[match], group_of))
    match, group_of = match[order], group_of[order]
    is_first = np.ones(len(match), np.bool_)
    is_first[1:] = (group_of[1:] != group_of[:-1]) | (found.start[match[1:]] >= found.end[match[:-1]])
    match = match[is_first]
    return Occurrences(group_of[is_first], found.page[match], found.start[match], found.end[match])


def _given_context(group: Group) -> dict[str, float]:
    described = name_words(group.listed.description) if group.listed else ()
    return {**dict.fromkeys(described, 1.0), **(group.public.context if group.public else {})}


def _ask_for_context(
    corpus: Corpus,
    groups: Sequence[Group],
    stream: WordStream,
    popularity: Popularity,
    outside: list[dict[str, float]],
    progress: Progress,
) -> None:
    """Adds terms from documents beyond the sample. Examples come from within it, so none can leak."""
    facts, pages = popularity.facts(), popularity.tally.with_meaning
    sampled = np.diff(pages.indptr)
    needy = np.flatnonzero(
        (sampled < FEW_PAGES) & (facts.with_meaning > sampled + 1) & (facts.with_acronym > 0)
    )
    needy = needy[np.argsort(-facts.with_acronym[needy], kind="stable")][:MAX_CONTEXT_REQUESTS]
    requests = [
        ContextRequest(
            groups[group].spellings, tuple(stream.pages[page].id for page in pages[[group]].indices)
        )
        for group in needy.tolist()
    ]
    for group, terms in zip(needy, corpus.context_terms(requests, progress) if requests else (), strict=True):
        most = max(terms.values(), default=1)
        outside[group] = {word: count / most for word, count in terms.items()} | outside[group]


def _source(group: Group, definitions: float) -> Source:
    if group.listed:
        return "glossary"
    return "public" if group.public and not definitions else "corpus"
