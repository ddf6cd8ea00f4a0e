"""The mining stages in order. The result yields a lexicon for any choice of the sample's pages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from spellout.arrays import Ints, Mask
from spellout.corpus.base import ContextRequest, Corpus, Pair, PairCount
from spellout.learning.mining import admission, similarity
from spellout.learning.mining.candidates import Candidate, add_definitions, collect_candidates
from spellout.learning.mining.clustering import Group, cluster
from spellout.learning.mining.contexts import Harvest
from spellout.learning.mining.public_prior import weigh_public
from spellout.learning.mining.sample import Sample
from spellout.learning.mining.statistics import Statistics
from spellout.learning.mining.tokens import Tokens
from spellout.learning.mining.words import word_probabilities
from spellout.model.decisions import Decision
from spellout.model.lexicon import Lexicon, Sense
from spellout.model.public import PublicMeaning
from spellout.progress import SILENT, Progress
from spellout.text.language import Language
from spellout.text.spellings import name_words

# A meaning on fewer sampled pages than this asks the corpus for more context; each costs an aggregation.
FEW_PAGES = 5
MAX_CONTEXT_REQUESTS = 2000


@dataclass
class Mined:
    """`senses` has one for each of the `groups`."""

    tokens: Tokens
    groups: list[Group]
    senses: list[Sense]
    statistics: Statistics
    harvest: Harvest
    word_probability: dict[str, float]
    # Each (acronym, phrase, pages with both) that was not admitted, the likeliest first.
    passed_over: list[tuple[str, str, int]]

    def __post_init__(self) -> None:
        self.usage = self.tokens.usage
        self.group_named = {sense[:2]: number for number, sense in enumerate(self.senses)}

    def lexicon(self, pages: Mask | None = None, acronyms: frozenset[str] | None = None) -> Lexicon:
        """As if the sample held only `pages`, for only `acronyms`. The default is all of both."""
        pages = np.ones(len(self.tokens.pages), np.bool_) if pages is None else pages
        facts = admission.without_doubtful(self.statistics.facts(pages), self.statistics)
        kept = admission.admitted(facts, self.statistics)
        if acronyms is not None:
            kept = kept[[self.groups[group].acronym in acronyms for group in kept]]
        facts = facts.select(kept)
        sources = np.select(
            [facts.is_listed > 0, facts.definitions > 0, facts.public_popularity > 0],
            ["glossary", "corpus", "public"],
            "corpus",
        )
        senses = [self.senses[n]._replace(source=s) for n, s in zip(kept, sources.tolist(), strict=True)]
        contexts, vocabulary = self.harvest.contexts(kept, pages), self.harvest.vocabulary
        sections = self.statistics.sections(kept, facts.is_in_use, pages)
        return Lexicon(senses, facts, contexts, vocabulary, self.usage, self.word_probability, sections)

    def groups_of(self, lexicon: Lexicon) -> Ints:
        """The group that each of a lexicon's senses came from."""
        return np.array([self.group_named[sense[:2]] for sense in lexicon.senses], np.int64)


def mine(
    corpus: Corpus,
    sample: Sample,
    language: Language,
    public: Sequence[PublicMeaning],
    glossary: Iterable[Decision] = (),
    progress: Progress = SILENT,
) -> Mined:
    add_definitions(sample.pages, language, public)
    tokens = Tokens(sample.pages, language, progress)
    with progress.step("Finding candidates"):
        candidates = collect_candidates(tokens, weigh_public(public, tokens), glossary)
        spoken = (c.acronym for c in candidates if c.support >= 0.5)
        words = word_probabilities(tokens, {c.acronym for c in candidates if c.is_given}, spoken)
    with progress.step("Counting and clustering"):
        groups, passed_over = _shortlist_and_cluster(candidates, tokens, words)
        statistics = Statistics(groups, tokens, words)
        names = [group.name(language) for group in groups]
        senses = [
            Sense(g.acronym, name, "corpus", g.common_variants(name), g.spellings)
            for g, name in zip(groups, names, strict=True)
        ]
    outside = [_given_context(group) for group in groups]
    if not (sample.is_complete and corpus.counts_by_reading):
        _count_beyond_sample(corpus, sample, statistics, progress)
        _ask_for_context(corpus, sample, statistics, outside, progress)
    with progress.step("Harvesting contexts"):
        harvest = Harvest(senses, tokens, statistics, outside)
    return Mined(tokens, groups, senses, statistics, harvest, words, passed_over)


def _shortlist_and_cluster(
    candidates: list[Candidate], tokens: Tokens, words: dict[str, float]
) -> tuple[list[Group], list[tuple[str, str, int]]]:
    """Each candidate is first judged alone, or chance phrases would become variants of meanings."""
    statistics = Statistics([Group(c.acronym, [c]) for c in candidates], tokens, words)
    statistics.similarity = admission.substitutes(statistics, tokens)
    facts, found = statistics.facts(), statistics.found
    is_kept = np.isin(np.arange(len(candidates)), kept := admission.admitted(facts, statistics))
    for n in kept.tolist():
        candidates[n].occurrences = int(facts.occurrences[n])
        candidates[n].similarity = float(facts.similarity[n])
    others = np.flatnonzero(~is_kept & (facts.with_both > 1))
    others = others[np.argsort(-(facts.with_both[others] ** 2) / facts.with_meaning[others], kind="stable")]
    passed_over = [(candidates[n].acronym, candidates[n].wording, int(facts.with_both[n])) for n in others]
    # Rivals all stand beside their acronym, so that makes no two of them alike.
    own = np.array([tokens.term(candidate.acronym.lower()) for candidate in candidates], np.int32)
    profiles = similarity.profiles(tokens, found.at(is_kept[found.phrase]), len(own), similarity.TOPIC, own)
    return cluster([*compress(candidates, is_kept)], profiles[kept], tokens.language), passed_over


def _count_beyond_sample(corpus: Corpus, sample: Sample, statistics: Statistics, progress: Progress) -> None:
    """Most public meanings are of acronyms that the corpus never uses, and those are not counted."""
    used, groups = np.flatnonzero(statistics.facts().with_acronym).tolist(), statistics.groups
    asked = corpus.count([Pair(groups[n].acronym, groups[n].spellings) for n in used], progress)
    # A pipe cannot be read again. Its sample's counts among all its documents would understate chance.
    if any(count.with_acronym for count in asked):
        counts, nothing = dict(zip(used, asked, strict=True)), PairCount(0, 0, 0)
        documents = sample.documents_read if corpus.counts_by_reading else corpus.size() or 0
        statistics.add_unsampled(sample, documents, [counts.get(n, nothing) for n in range(len(groups))])


def _given_context(group: Group) -> dict[str, float]:
    described = name_words(group.listed.description) if group.listed else ()
    return {**dict.fromkeys(described, 1.0), **(group.public.context if group.public else {})}


def _ask_for_context(
    corpus: Corpus,
    sample: Sample,
    statistics: Statistics,
    outside: list[dict[str, float]],
    progress: Progress,
) -> None:
    """Adds terms from documents beyond the sample. Examples come from within it, so none can leak."""
    facts, pages = statistics.facts(), statistics.with_meaning
    sampled = np.diff(pages.indptr)
    needy = np.flatnonzero(
        (sampled < FEW_PAGES) & (facts.with_meaning > sampled + 1) & (facts.with_acronym > 0)
    )
    needy = needy[np.argsort(-facts.with_acronym[needy], kind="stable")][:MAX_CONTEXT_REQUESTS]
    requests = [
        ContextRequest(statistics.groups[n].spellings, tuple(sample.pages[p].id for p in pages[[n]].indices))
        for n in needy.tolist()
    ]
    for group, terms in zip(needy, corpus.context_terms(requests, progress) if requests else (), strict=True):
        most = max(terms.values(), default=1)
        outside[group] = {word: count / most for word, count in terms.items()} | outside[group]
