"""The glossary for other programs: rows for CSV and JSON, and synonym rules in Solr's format."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spellout.glossary.entries import UNDECIDED_STATES, GlossaryEntry
from spellout.model.decisions import Decision
from spellout.model.decisions.file import FORMAT_1_COLUMNS
from spellout.text.language import load_language
from spellout.text.spellings import meaning_key

# The fields of a glossary entry, by name.
Entry = dict[str, Any]

CSV_COLUMNS = (
    *FORMAT_1_COLUMNS,
    "source",
    "share",
    "documents",
    "definitions",
    "certainty",
    "always",
    "section",
    "replaces",
    "proposed_by",
)
# A rule applies to every use of the acronym, with no context to hold it back.
MIN_SHARE = 0.9
MIN_CERTAINTY = 0.8


def with_decisions(entries: Iterable[Entry], decisions: Sequence[Decision]) -> list[Entry]:
    """Each decision exactly as recorded, among the undecided entries, so that an import restores them all."""
    rows = {(entry["acronym"], entry["meaning"].casefold(), ""): entry for entry in entries}
    blank = {"description": "", "url": "", "always": "", "section": "", "replaces": "", "format": 1}
    exported = {key: row | blank for key, row in rows.items() if row["state"] in UNDECIDED_STATES}
    for decision in decisions:
        exported[decision.key] = rows.get(decision.key, {}) | decision.cells()
    return [exported[key] for key in sorted(exported)]


@dataclass(frozen=True, slots=True)
class LeftOut:
    acronym: str
    documents: int
    reason: str


@dataclass(slots=True)
class Synonyms:
    """`left_out` has the most used acronyms first."""

    rules: list[str] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)


def synonyms(
    entries: Iterable[GlossaryEntry],
    decisions: Iterable[Decision],
    min_share: float = MIN_SHARE,
) -> Synonyms:
    """A rule for each acronym whose leading meaning has at least `min_share` of its uses.

    Analysers fold case, so acronyms that differ only in case are rivals, and IT or WHO gets no rule.
    """
    always = {(each.acronym, each.meaning) for each in decisions if each.always and not each.section}
    stop_words = load_language("en").stop_words
    rivals = defaultdict(list)
    for entry in entries:
        if entry.state in ("approved", "learned", "public", "proposed") and not entry.section:
            rivals[entry.acronym.casefold()].append(entry)
    found = Synonyms()
    for folded, candidates in rivals.items():
        leader, share = _leader(candidates, always)
        terms = (leader.acronym, leader.meaning)
        if len(folded) < 2 or folded in stop_words:
            reason = "in lower case it is an ordinary word"
        # One term that an analyser reduces to nothing would make the engine refuse the whole file.
        elif not all(any(map(str.isalnum, term)) for term in terms) or folded == leader.meaning.casefold():
            reason = f'"{leader.meaning}" has no words of its own'
        elif share < min_share:
            reason = f'its leading meaning, "{leader.meaning}", has a share of {share:.3g}'
        elif leader.certainty < MIN_CERTAINTY or leader.state == "proposed":
            reason = f'"{leader.meaning}" has too little evidence, and is not approved'
        else:
            found.rules.append(", ".join(re.sub(r"([\\,=#])", r"\\\1", term) for term in terms))
            continue
        found.left_out.append(LeftOut(leader.acronym, max(each.documents for each in candidates), reason))
    found.left_out.sort(key=lambda each: -each.documents)
    return found


def _leader(
    candidates: Sequence[GlossaryEntry], always: Container[tuple[str, str]]
) -> tuple[GlossaryEntry, float]:
    """The most used meaning and its share, over all ways to write the acronym."""
    uses = {entry.acronym: entry.documents for entry in candidates}
    if not any(uses.values()):
        uses = dict.fromkeys(uses, 1)
    own = [entry for entry in candidates if entry.state not in ("public", "proposed")]
    # A curator's word counts for more than an estimate.
    if len(own) == 1 and own[0].state == "approved":
        return own[0], 1
    decided = {entry.acronym: entry for entry in own if (entry.acronym, entry.meaning) in always}

    def part(entry: GlossaryEntry) -> float:
        share = entry is decided[entry.acronym] if entry.acronym in decided else entry.share
        return share * (uses[entry.acronym] / sum(uses.values()))

    shares: defaultdict[str, float] = defaultdict(float)
    for entry in candidates:
        shares[meaning_key(entry.meaning)] += part(entry)
    leader = max(candidates, key=lambda entry: (shares[meaning_key(entry.meaning)], part(entry)))
    return leader, shares[meaning_key(leader.meaning)]
