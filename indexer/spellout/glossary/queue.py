"""The review queue: a row for each acronym, in order of the mentions that a decision could put right.

The order comes from the model alone, so a decision moves no row, and a page can start at a rank.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Literal, NamedTuple, get_args

from spellout.glossary.entries import Glossary
from spellout.model.evidence import Evidence, Usage, Withheld
from spellout.text.spellings import meaning_key

Kind = Literal["undefined", "ambiguous", "doubtful", "identifier"]
Filter = Literal["open", "waiting", "decided"] | Kind
FILTERS: tuple[Filter, ...] = ("open", *get_args(Kind), "waiting", "decided")

# A second meaning with this share of the uses makes an acronym ambiguous.
RIVAL_SHARE = 0.1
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
    uses: float
    in_doubt: float


class Ranking:
    """Counts mentions. A model stored without those counts has only its documents to estimate from."""

    def __init__(self, glossary: Glossary, evidence: Evidence | None) -> None:
        self.unit = "mention" if evidence else "document"
        self.rows = sorted(_rows(glossary, evidence), key=lambda row: (-row.in_doubt, row.acronym))
        self.withheld: dict[str, list[Withheld]] = defaultdict(list)
        for held in evidence.withheld if evidence else ():
            self.withheld[held.acronym].append(held)


@dataclass(frozen=True, slots=True)
class Page:
    """`before` counts the rows on earlier pages. `previous` and `next` are the ranks where those start."""

    rows: list[Row]
    before: int
    total: int
    previous: int | None
    next: int | None


class Queue:
    """A ranking under the decisions so far.

    A row is decided once its acronym has an approved meaning, or is to get none, and nothing else waits.
    Only a curator's queue has drafts, held-back meanings, and acronyms that a single document uses.
    """

    def __init__(self, ranking: Ranking, glossary: Glossary, *, for_curator: bool) -> None:
        self._ranking, self._glossary = ranking, glossary
        usage, decisions = glossary.lexicon.usage, glossary.decisions_on
        settled = {
            acronym
            for acronym, own in decisions.items()
            if any(decision.state == "approved" or not decision.meaning for decision in own)
        }
        drafted = {acronym for acronym, own in decisions.items() if any(d.state == "draft" for d in own)}
        waiting = drafted | set(filter(self.withheld, ranking.withheld)) if for_curator else set()
        self.decided = settled - waiting
        self._rows = {r.acronym: r for r in ranking.rows if for_curator or usage.get(r.acronym, 0) > 1}
        self._ranked = [*self._rows.values(), *map(self.row, sorted((settled | waiting) - self._rows.keys()))]
        self._ranks: dict[Filter, list[int]] = {name: [] for name in FILTERS}
        for rank, row in enumerate(self._ranked):
            if row.acronym in waiting:
                self._ranks["waiting"].append(rank)
            if row.acronym in self.decided:
                self._ranks["decided"].append(rank)
            elif row.in_doubt >= 0.5 or row.acronym in waiting:
                self._ranks[row.kind].append(rank)
                if row.kind != "identifier":
                    self._ranks["open"].append(rank)
        self.coverage = _coverage(ranking.rows, settled)

    @property
    def counts(self) -> dict[Filter, int]:
        return {name: len(ranks) for name, ranks in self._ranks.items()}

    def row(self, acronym: str) -> Row:
        return self._rows.get(acronym) or Row(acronym, "undefined", 0, 0)

    def withheld(self, acronym: str) -> list[Withheld]:
        """The held-back meanings that no decision covers."""
        decided = {meaning_key(d.meaning) for d in self._glossary.decisions_on.get(acronym, ())}
        held = self._ranking.withheld.get(acronym, ())
        return [each for each in held if decided.isdisjoint(["", meaning_key(each.meaning)])]

    def page(self, filter: Filter, letters: str, start: int, size: int) -> Page:
        """The rows from rank `start` on whose acronyms begin with `letters`."""
        ranks, folded = self._ranks[filter], letters.casefold()
        if folded:
            ranks = [rank for rank in ranks if self._ranked[rank].acronym.casefold().startswith(folded)]
        first = bisect_left(ranks, start)
        return Page(
            [self._ranked[rank] for rank in ranks[first : first + size]],
            before=first,
            total=len(ranks),
            previous=ranks[max(0, first - size)] if first else None,
            next=ranks[first + size] if first + size < len(ranks) else None,
        )


def _coverage(rows: Sequence[Row], settled: set[str]) -> dict[str, float]:
    """Identifiers count only once somebody has decided on them."""
    counted = [row for row in rows if row.kind != "identifier" or row.acronym in settled]
    covered = [row for row in counted if row.acronym in settled]
    return {
        "of_all": sum(row.uses for row in covered) / (sum(row.uses for row in counted) or 1),
        "of_doubtful": sum(row.in_doubt for row in covered) / (sum(row.in_doubt for row in counted) or 1),
    }


def _rows(glossary: Glossary, evidence: Evidence | None) -> Iterator[Row]:
    lexicon = glossary.lexicon
    shares, certainties = glossary.shares.tolist(), glossary.certainties.tolist()
    is_attested = glossary.is_attested.tolist()
    definitions = (lexicon.facts.definitions + FEW_DEFINITIONS * lexicon.facts.is_listed).tolist()
    held = {each.acronym for each in evidence.withheld} if evidence else set()
    for acronym in evidence.acronyms if evidence else lexicon.usage:
        senses = [n for n in lexicon.senses_of.get(acronym, ()) if is_attested[n]]
        is_spelled_out = acronym in held or any(lexicon.senses[n].source != "public" for n in senses)
        kind: Kind = "ambiguous" if sum(shares[n] >= RIVAL_SHARE for n in senses) > 1 else "doubtful"
        is_word = acronym.lower() in lexicon.ordinary_words
        is_defined = acronym in held or sum(definitions[n] for n in senses) >= FEW_DEFINITIONS
        if (
            _is_numbered(acronym)
            or (not is_spelled_out and (is_word or (not senses and _is_name(acronym))))
            or (evidence and _is_used_as_code(evidence.acronyms[acronym], is_defined))
        ):
            kind = "identifier"
        elif not senses:
            kind = "undefined"
        if evidence:
            usage = evidence.acronyms[acronym]
            yield Row(acronym, kind, usage.mentions, usage.unresolved + usage.doubt)
        else:
            sureness = max((shares[n] * certainties[n] for n in senses), default=0)
            yield Row(acronym, kind, lexicon.usage[acronym], lexicon.usage[acronym] * (1 - sureness))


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
