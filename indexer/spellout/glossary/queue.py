"""The review queue: a row for each acronym, in order of the mentions that a decision could put right.

The order comes from the model alone, so a decision moves no row, and a page can start at a rank.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import ascii_uppercase
from typing import Literal, NamedTuple, get_args

from spellout.glossary.entries import Glossary
from spellout.inference.annotator import Annotator
from spellout.model.decisions import Decision
from spellout.model.evidence import Evidence, Sentence, Usage
from spellout.records import Document, Mention

Kind = Literal["undefined", "ambiguous", "doubtful", "identifier"]
Filter = Literal["open", "waiting", "decided"] | Kind
FILTERS: tuple[Filter, ...] = ("open", *get_args(Kind), "waiting", "decided")

# A second meaning with this share of the uses makes an acronym ambiguous.
RIVAL_SHARE = 0.1
NEARLY_ALL = 0.9
# Longer ones are seldom acronyms, unless something spells them out.
MAX_UNEXPLAINED_LETTERS = 4
# With this many definitions, or with most mentions resolved, one sign of code is not enough.
FEW_DEFINITIONS = 3
MIN_MENTIONS_TO_TELL = 20
MAX_SHARE_OUTSIDE_PROSE = 0.75
MAX_WORDS_PER_MENTION = 0.3


class Row(NamedTuple):
    acronym: str
    kind: Kind
    in_doubt: float


class Ranking:
    """Counts mentions. A model stored without those counts has only its documents to estimate from."""

    def __init__(self, glossary: Glossary, evidence: Evidence | None) -> None:
        self.unit = "mention" if evidence else "document"
        self.rows = sorted(_rows(glossary, evidence), key=lambda row: (-row.in_doubt, row.acronym))
        self.usage = evidence.acronyms if evidence else {}


class QueuePage(NamedTuple):
    """`before` counts the rows on earlier pages. `previous` and `next` are the ranks where those start."""

    rows: list[Row]
    before: int
    total: int
    previous: int | None
    next: int | None


class Queue:
    """A ranking under the decisions so far. `coverage` estimates how much of the doubt they have settled.

    A row is decided once its acronym has an approved meaning, or is to get none, and no draft waits.
    Only a curator's queue has drafts, and acronyms that a single document uses. Ranks are the same for all.
    """

    def __init__(self, ranking: Ranking, annotator: Annotator, *, for_curator: bool) -> None:
        glossary = Glossary(annotator)
        usage, decisions = glossary.lexicon.usage, glossary.decisions_on
        settled = _settled_shares(ranking, annotator, decisions)
        # Decisions for single sections are enough only once they leave next to nothing open.
        answered = {
            acronym
            for acronym, own in decisions.items()
            for d in own
            if (d.state == "approved" or not d.meaning) and (not d.section or settled[acronym] >= NEARLY_ALL)
        }
        drafted = {acronym for acronym, own in decisions.items() if any(d.state == "draft" for d in own)}
        waiting = drafted if for_curator else set()
        self.decided = answered - waiting
        unused = sorted(decisions.keys() - {row.acronym for row in ranking.rows})
        self._ranked = [*ranking.rows, *(Row(acronym, "undefined", 0) for acronym in unused)]
        self._ranks: dict[Filter, list[int]] = {name: [] for name in FILTERS}
        self._visible: dict[str, int] = {}
        for rank, (acronym, kind, in_doubt) in enumerate(self._ranked):
            if not (for_curator or acronym in answered or usage.get(acronym, 0) > 1):
                continue
            self._visible[acronym] = rank
            if acronym in waiting:
                self._ranks["waiting"].append(rank)
            if acronym in self.decided:
                self._ranks["decided"].append(rank)
            elif in_doubt >= 0.5 or acronym in waiting:
                self._ranks[kind].append(rank)
                if kind != "identifier":
                    self._ranks["open"].append(rank)
        # Identifiers count only once somebody has decided on them.
        counted = [row for row in ranking.rows if row.kind != "identifier" or row.acronym in answered]
        doubt = sum(row.in_doubt for row in counted)
        self.coverage = sum(row.in_doubt * settled.get(row.acronym, 0) for row in counted) / (doubt or 1)

    def counts(self, letters: str = "") -> dict[Filter, int]:
        return {name: len(self._starting(ranks, letters)) for name, ranks in self._ranks.items()}

    def page(
        self, filter: Filter, letters: str, start: int, size: int, kept: Iterable[str] = ()
    ) -> QueuePage:
        """The rows from rank `start` on whose acronyms begin with `letters`, the `kept` ones among them."""
        also = (self._visible[acronym] for acronym in kept if acronym in self._visible)
        ranks = self._starting(sorted({*self._ranks[filter], *also}), letters)
        first = bisect_left(ranks, start)
        return QueuePage(
            [self._ranked[rank] for rank in ranks[first : first + size]],
            before=first,
            total=len(ranks),
            previous=ranks[max(0, first - size)] if first else None,
            next=ranks[first + size] if first + size < len(ranks) else None,
        )

    def _starting(self, ranks: list[int], letters: str) -> list[int]:
        if not (folded := letters.casefold()):
            return ranks
        return [rank for rank in ranks if self._ranked[rank].acronym.casefold().startswith(folded)]


def mentions_in(sentences: Sequence[Sentence], annotator: Annotator) -> list[Mention | None]:
    """The mention that each stored sentence marks, with the sentence read alone."""
    documents = (Document("", {"title": s.title, "body": s.text}, s.section) for s in sentences)
    return [
        next((m for m in found.mentions if m.field == "body" and m.start == sentence.start), None)
        for sentence, found in zip(sentences, annotator.annotate_documents(documents), strict=True)
    ]


def _settled_shares(
    ranking: Ranking, annotator: Annotator, decisions: Mapping[str, Sequence[Decision]]
) -> dict[str, float]:
    """For each acronym with a decision, the share of the doubt in its stored sentences that is gone."""
    shares, samples = {}, []
    for acronym, own in decisions.items():
        final = {decision.section for decision in own if decision.always or not decision.meaning}
        shares[acronym] = float("" in final)
        sentences = () if "" in final else ranking.usage.get(acronym, Usage()).sentences
        samples += [(acronym, each, each.section in final) for each in sentences if each.meaning is None]
    if not samples:
        return shares

    def doubts(annotator: Annotator) -> Iterator[float]:
        mentions = mentions_in([sentence for _, sentence, _ in samples], annotator)
        return (1 - each.confidence if each and each.meaning else 1 for each in mentions)

    before, after = defaultdict[str, float](float), defaultdict[str, float](float)
    both = zip(samples, doubts(annotator.with_decisions([])), doubts(annotator), strict=True)
    for (acronym, _, is_final), was, remains in both:
        before[acronym] += was
        after[acronym] += 0 if is_final else remains
    return shares | {acronym: max(0, 1 - after[acronym] / was) for acronym, was in before.items() if was}


def _rows(glossary: Glossary, evidence: Evidence | None) -> Iterator[Row]:
    lexicon = glossary.lexicon
    shares, certainties = glossary.shares.tolist(), glossary.certainties.tolist()
    is_attested = glossary.is_attested.tolist()
    definitions = (lexicon.facts.definitions + FEW_DEFINITIONS * lexicon.facts.is_listed).tolist()
    for acronym in evidence.acronyms if evidence else lexicon.usage:
        senses = [n for n in lexicon.senses_of.get(acronym, ()) if is_attested[n]]
        is_spelled_out = any(lexicon.senses[n].source != "public" for n in senses)
        kind: Kind = "ambiguous" if sum(shares[n] >= RIVAL_SHARE for n in senses) > 1 else "doubtful"
        usage = evidence.acronyms[acronym] if evidence else None
        is_word = acronym.lower() in lexicon.ordinary_words
        is_defined = sum(definitions[n] for n in senses) >= FEW_DEFINITIONS
        if (
            _is_numbered(acronym)
            or (not is_spelled_out and (is_word or (not senses and _is_name(acronym))))
            or (usage and (usage.is_no_acronym or _is_used_as_code(usage, is_defined)))
        ):
            kind = "identifier"
        elif not senses:
            kind = "undefined"
        if usage:
            yield Row(acronym, kind, usage.unresolved + usage.doubt)
        else:
            sureness = max((shares[n] * certainties[n] for n in senses), default=0)
            yield Row(acronym, kind, lexicon.usage[acronym] * (1 - sureness))


def _is_numbered(acronym: str) -> bool:
    """One of a series, such as FY25 or UINT32."""
    return acronym[-2:].isdigit()


def _is_used_as_code(usage: Usage, is_defined: bool) -> bool:
    """A keyword or constant seldom stands in a sentence, and is often the same word in any case."""
    signs = (
        usage.outside_prose > MAX_SHARE_OUTSIDE_PROSE * usage.mentions,
        usage.as_word > MAX_WORDS_PER_MENTION * usage.mentions,
    )
    is_established = is_defined or 2 * usage.unresolved < usage.mentions
    return usage.mentions >= MIN_MENTIONS_TO_TELL and (all(signs) if is_established else any(signs))


def _is_name(acronym: str) -> bool:
    """For a token that nothing spells out: is it more likely a product, type, code or placeholder?"""
    letters = acronym.replace("&", "")
    is_plain = letters.isalpha() and letters.isupper() and len(set(letters)) > 1
    is_placeholder = len(letters) > 2 and letters in ascii_uppercase
    return not is_plain or is_placeholder or len(letters) > MAX_UNEXPLAINED_LETTERS
