"""The mining stages in order. The result yields a lexicon for any choice of the sample's pages."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from spellout.arrays import Ints, Mask, rank_in_run
from spellout.corpus.base import ContextRequest, Corpus, Pair, PairCount
from spellout.learning.mining.candidates import Proposal, propose
from spellout.learning.mining.compounds import define_pieces
from spellout.learning.mining.contexts import Harvest
from spellout.learning.mining.forms import borne_out
from spellout.learning.mining.likeness import WindowLikeness
from spellout.learning.mining.popularity import Popularity
from spellout.learning.mining.public_trust import weigh_public
from spellout.learning.mining.sample import Sample
from spellout.learning.mining.sections import count_sections
from spellout.learning.mining.stream import Occurrences, WordStream
from spellout.learning.mining.translations import define_translations
from spellout.learning.mining.typos import respell_definitions
from spellout.learning.mining.variants import Group, merge_slips, merge_variants
from spellout.learning.mining.vocabulary import build_vocabulary, ordinary_words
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
    # Each (acronym, phrase, pages with both) that was not admitted, the likeliest first.
    passed_over: list[tuple[str, str, int]]

    def __post_init__(self) -> None:
        self.usage = Counter(acronym for page in self.stream.pages for acronym in page.mentions)
        self.senses = [
            Sense(g.acronym, g.name(), "corpus", g.common_variants(), g.spellings) for g in self.groups
        ]
        self.group_named = {sense[:2]: number for number, sense in enumerate(self.senses)}

    def lexicon(self, pages: Mask | None = None, acronyms: frozenset[str] | None = None) -> Lexicon:
        """As if the sample held only `pages`, for only `acronyms`. The default is all of both."""
        pages = np.ones(len(self.stream.pages), np.bool_) if pages is None else pages
        facts = self.popularity.without_doubtful(self.popularity.facts(pages))
        kept = self.popularity.admitted(facts)
        if acronyms is not None:
            kept = kept[[self.groups[group].acronym in acronyms for group in kept]]
        senses = [
            self.senses[group]._replace(source=_source(self.groups[group], facts.definitions[group]))
            for group in kept
        ]
        contexts = self.harvest.contexts(kept, pages)
        facts = facts.select(kept)
        sections = count_sections(self.stream, self.popularity.tally, kept, facts.is_in_use, pages)
        words, forms = self.ordinary_words, self.popularity.forms
        return Lexicon(senses, facts, contexts, self.vocabulary, self.usage, words, forms, sections)

    def groups_of(self, lexicon: Lexicon) -> Ints:
        """The group that each of a lexicon's senses came from."""
        return np.array([self.group_named[sense[:2]] for sense in lexicon.senses], np.int64)


def mine(
    corpus: Corpus,
    sample: Sample,
    language: Language,
    public: Iterable[PublicMeaning],
    glossary: Iterable[Decision] = (),
    progress: Progress = SILENT,
) -> Mined:
    public = list(public)
    define_translations(sample.passages, language, {meaning.acronym for meaning in public})
    define_pieces(sample.passages)
    stream = WordStream(progress.track(sample.passages, "Splitting words", len(sample.passages)))
    respell_definitions(stream, language)
    proposals = propose(stream, language, weigh_public(public, stream, language), glossary, progress)
    with progress.step("Counting and merging variants"):
        groups, passed_over = _admit_and_merge(proposals, stream, language)
        found = _find(groups, stream)
        popularity = Popularity(groups, stream, found, language)
    outside = [_given_context(group) for group in groups]
    if not (sample.is_complete and corpus.counts_by_reading):
        _count_beyond_sample(corpus, sample, groups, popularity, progress)
        _ask_for_context(corpus, groups, stream, popularity, outside, progress)
    with progress.step("Harvesting contexts"):
        attested = {group.acronym for group in compress(groups, popularity.facts().is_attested)}
        popularity.forms = borne_out(popularity.forms, attested, stream, language)
        required = {word for group in groups for word in name_words(group.name())}.union(*outside)
        vocabulary = build_vocabulary(stream, language, required)
        harvest = Harvest(groups, stream, found, popularity.tally, vocabulary, outside)
    words = ordinary_words(stream, language)
    return Mined(stream, groups, found, popularity, harvest, vocabulary, words, passed_over)


def _admit_and_merge(
    proposals: list[Proposal], stream: WordStream, language: Language
) -> tuple[list[Group], list[tuple[str, str, int]]]:
    """Chance phrases go before variants merge, or they would end up as spellings of real meanings."""
    singles = [Group(proposal.acronym, [proposal]) for proposal in proposals]
    found = _find(singles, stream)
    popularity = Popularity(singles, stream, found, language)
    facts = popularity.facts()
    for proposal, count in zip(proposals, facts.occurrences, strict=True):
        proposal.occurrences = int(count)
    admitted = popularity.admitted(facts)
    others = np.setdiff1d(np.flatnonzero(facts.with_both), admitted)
    fit = facts.with_both[others] ** 2 / facts.with_meaning[others]
    passed_over = [
        (proposals[n].acronym, proposals[n].usual_form, int(facts.with_both[n]))
        for n in others[np.argsort(-fit, kind="stable")]
    ]
    groups = merge_variants((proposals[n] for n in admitted.tolist()), language)
    numbers = {(p.acronym, p.spelling): number for number, p in enumerate(proposals)}
    leaders = [numbers[group.acronym, group.proposals[0].spelling] for group in groups]
    likeness = WindowLikeness(stream, found, language)
    groups = merge_slips(groups, lambda first, second: likeness.between(leaders[first], leaders[second]))
    return groups, passed_over


def _count_beyond_sample(
    corpus: Corpus, sample: Sample, groups: Sequence[Group], popularity: Popularity, progress: Progress
) -> None:
    """Most public meanings are of acronyms that the corpus never uses, and those are not worth counting."""
    used = np.flatnonzero(popularity.facts().with_acronym).tolist()
    asked = corpus.count([Pair(groups[n].acronym, groups[n].spellings) for n in used], progress)
    # A pipe cannot be read again. Its sample's counts among all its documents would understate chance.
    if any(count.with_acronym for count in asked):
        counts = dict(zip(used, asked, strict=True))
        documents = sample.documents_read if corpus.counts_by_reading else corpus.size() or 0
        nothing = PairCount(0, 0, 0)
        popularity.add_unsampled(sample, documents, [counts.get(n, nothing) for n in range(len(groups))])


def _find(groups: Sequence[Group], stream: WordStream) -> Occurrences:
    """Every place where a group is spelled out. Where its spellings overlap, the longest counts."""
    owners: dict[str, list[int]] = {}
    for number, group in enumerate(groups):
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
