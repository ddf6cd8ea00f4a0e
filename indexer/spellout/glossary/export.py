"""The glossary for other programs: rows for CSV and JSON, and synonym rules."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from spellout.model.decisions import Decision
from spellout.model.decisions.file import FORMAT_1_COLUMNS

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
)
# A rule applies to every use of the acronym, with no context to hold it back.
MIN_RULE_CERTAINTY = 0.8
MIN_RULE_SHARE = 0.9


def with_decisions(entries: Iterable[Entry], decisions: Sequence[Decision]) -> list[Entry]:
    """Each decision exactly as recorded, among the undecided entries, so that an import restores them all."""
    rows = {(entry["acronym"], entry["meaning"].casefold(), ""): entry for entry in entries}
    blank = {"description": "", "url": "", "always": "", "section": "", "replaces": "", "format": 1}
    exported = {key: row | blank for key, row in rows.items() if _is_undecided(row)}
    for decision in decisions:
        exported[decision.key] = rows.get(decision.key, {}) | decision.cells()
    return [exported[key] for key in sorted(exported)]


def synonym_rules(entries: Iterable[Entry], stop_words: Container[str]) -> Iterator[str]:
    """Rules in Solr's format, for the acronyms that have one meaning.

    Analysers fold case, so acronyms that differ only in case are rivals, and IT or WHO gets no rule.
    """
    rivals = defaultdict(list)
    for entry in entries:
        if entry["state"] in ("approved", "learned", "public"):
            rivals[entry["acronym"].casefold()].append(entry)
    for folded, candidates in rivals.items():
        if len(folded) > 1 and folded not in stop_words and (only := _only_meaning(candidates)):
            terms = (only["acronym"], only["meaning"])
            # One term that an analyser reduces to nothing would make the engine refuse the whole file.
            if all(any(map(str.isalnum, term)) for term in terms) and folded != only["meaning"].casefold():
                yield ", ".join(re.sub(r"([\\,=#])", r"\\\1", term) for term in terms)


def _is_undecided(entry: Entry) -> bool:
    return entry["state"] in ("learned", "guessed", "public")


def _only_meaning(candidates: list[Entry]) -> Entry | None:
    own = [entry for entry in candidates if entry["state"] != "public"]
    if len(own or candidates) != 1:
        return None
    [entry] = own or candidates
    is_sure = entry["certainty"] >= MIN_RULE_CERTAINTY and entry["share"] >= MIN_RULE_SHARE
    return entry if entry["state"] == "approved" or is_sure else None
