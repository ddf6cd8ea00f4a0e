"""Searches by full meaning on a real node: plain BM25, three synonym files, and spellout.

    python -m benchmarks.search DATA_FOLDER [--model DIR]

The folder has docs.jsonl.gz to learn from, and probes.jsonl.gz to index and search.
docs/search-benchmark.md gives the method and the figures.
"""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.commands import BenchmarkError, spellout
from benchmarks.search_judgments import Measures, Query, lead, measure, queries_for, summary
from benchmarks.servers import Node, annotator, node
from spellout.cli.console import ConsoleProgress
from spellout.engine.bulk import Action, stream_bulk
from spellout.engine.scan import search
from spellout.errors import SpelloutError
from spellout.evaluation.labelled import read_labels
from spellout.evaluation.results import rate
from spellout.glossary.entries import GlossaryEntry, glossary_entries
from spellout.glossary.export import MIN_RULE_SHARE
from spellout.inference.annotator import Annotator
from spellout.records import DEFAULT_FIELDS, Document
from spellout.search.query import MEANINGS, search_query
from spellout.search.query_words import spellings

# The most hits that an engine returns for one request.
MAX_DOCUMENTS = 10_000
_HEADINGS = (
    "Recall",
    "Acronym-only recall",
    "Precision",
    "F1",
    "nDCG@10",
    "Wrong meaning",
    "Stray",
    "Unjudged",
)
_ENDINGS = ("", "s", "'s", "’s")
_WITH_CASED = (*DEFAULT_FIELDS, *(f"{name}.cased" for name in DEFAULT_FIELDS))


class System(NamedTuple):
    name: str
    index_name: str
    fields: Sequence[str]


BM25 = System("BM25", "plain", DEFAULT_FIELDS)
EVERY = System("synonyms, every meaning", "every", _WITH_CASED)
COMMONEST = System("synonyms, commonest meaning", "commonest", _WITH_CASED)
DOMINANT = System("synonyms, dominant meaning", "dominant", _WITH_CASED)
SPELLOUT = System("spellout", "annotated", (*DEFAULT_FIELDS, MEANINGS))
SYNONYMS = (EVERY, COMMONEST, DOMINANT)
SYSTEMS = (BM25, *SYNONYMS, SPELLOUT)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DATA_FOLDER")
    parser.add_argument("--model", type=Path, metavar="DIR", help="a model learned from the folder's docs")
    arguments = parser.parse_args()
    try:
        print("\n".join(run(arguments.folder, arguments.model)))
    except (BenchmarkError, SpelloutError) as error:
        sys.exit(f"Error: {error}")


def run(folder: Path, model: Path | None) -> list[str]:
    """Lines of Markdown."""
    progress, path = ConsoleProgress(), folder / "probes.jsonl.gz"
    probes = read_labels(path).probes
    if len(probes) > MAX_DOCUMENTS:
        raise BenchmarkError(f"{path} has over {MAX_DOCUMENTS:,} documents; search fewer.")
    queries, documents = queries_for(probes), [probe.document for probe in probes]
    with tempfile.TemporaryDirectory() as scratch:
        if model is None:
            with progress.step("Learning"):
                spellout("learn", folder / "docs.jsonl.gz", "--model", model := Path(scratch, "model"))
        glossaries = synonym_glossaries(known_meanings(Annotator.load(model)))
        progress.note("Starting an annotator and a node.")
        with annotator(model) as served, node(served) as local:
            with progress.step("Indexing"):
                for system in (BM25, SPELLOUT):
                    local.create_index(system.index_name)
                local.spellout("setup", SPELLOUT.index_name)
                for system, entries in glossaries.items():
                    local.engine.request("PUT", f"/{system.index_name}", body=synonym_index(entries))
                for system in SYSTEMS:
                    load(local, system.index_name, documents)
                local.require_annotated(SPELLOUT.index_name)
            measured: dict[System, list[Measures]] = {system: [] for system in SYSTEMS}
            for query in progress.track(queries, "Searching", len(queries)):
                complete_judgments(local, query)
                for system in SYSTEMS:
                    measured[system].append(try_query(local, system, query))
            version = local.engine.request("GET", "/")["version"]["number"]
    literal = sum(len(query.literal) for query in queries)
    hidden = sum(len(query.labelled - query.literal) for query in queries)
    return [
        f"{folder.resolve().name}: {len(documents):,} documents on OpenSearch {version}. Relevant, over all "
        f"queries: {literal:,} with the phrase, {hidden:,} with only its acronym.",
        "",
        *tables(queries, measured),
    ]


def known_meanings(model: Annotator) -> list[GlossaryEntry]:
    """All that spellout may answer, with the guesses that its glossary lists only when asked by name."""
    lexicon = model.pipeline.model.lexicon
    unused = (acronym for acronym in lexicon.senses_of if not lexicon.usage.get(acronym))
    entries = chain(glossary_entries(model), *(glossary_entries(model, acronym) for acronym in unused))
    return list({(e.acronym, e.meaning): e for e in entries if e.state not in ("rejected", "draft")}.values())


def synonym_glossaries(every: list[GlossaryEntry]) -> dict[System, list[GlossaryEntry]]:
    """From all that spellout knows down to the meanings that are hardly ever wrong."""
    commonest = {entry.acronym: entry for entry in sorted(every, key=lambda entry: entry.share)}
    dominant = [entry for entry in every if entry.share >= MIN_RULE_SHARE]
    return {EVERY: every, COMMONEST: list(commonest.values()), DOMINANT: dominant}


def synonym_index(entries: Iterable[GlossaryEntry]) -> dict[str, Any]:
    """A meaning expands to its variants in the usual fields, and to its acronym in ones that keep case.

    So "information technology" finds IT and not "it". Rules work one way, and never reach a rival meaning.
    """
    variants, acronyms = [], []
    for entry in entries:
        # The rules' own syntax aside, the analyser must see the phrase as it sees a query.
        written = (re.sub(r"[\\,=#]", " ", phrase) for phrase in (entry.meaning, *entry.variants))
        if phrases := ", ".join(dict.fromkeys(form for phrase in written for form in spellings(phrase))):
            variants.append(f"{phrases} => {phrases}")
            acronyms.append(f"{phrases} => {', '.join(entry.acronym + ending for ending in _ENDINGS)}")
    analysis = {
        "filter": {
            "variants": {"type": "synonym_graph", "synonyms": variants},
            "acronyms": {"type": "synonym_graph", "synonyms": acronyms},
        },
        "analyzer": {
            "cased": {"tokenizer": "standard"},
            "to_variants": {"tokenizer": "standard", "filter": ["lowercase", "variants"]},
            "to_acronyms": {"tokenizer": "standard", "filter": ["acronyms"]},
        },
    }
    cased = {"type": "text", "analyzer": "cased", "search_analyzer": "to_acronyms"}
    text = {"type": "text", "analyzer": "standard", "search_analyzer": "to_variants"}
    fields = dict.fromkeys(DEFAULT_FIELDS, text | {"fields": {"cased": cased}})
    return {
        "settings": {"number_of_shards": 1, "number_of_replicas": 0, "analysis": analysis},
        "mappings": {"dynamic": False, "properties": fields},
    }


def load(local: Node, index: str, documents: Iterable[Document]) -> None:
    """Only the text is sent, never a label."""
    actions = (Action("index", {"_index": index, "_id": d.id}, d.fields) for d in documents)
    if refused := [outcome.error for outcome in stream_bulk(local.engine, actions) if outcome.error]:
        raise BenchmarkError(f"The engine refused {len(refused):,} documents: {refused[0]}")
    local.engine.request("POST", f"/{index}/_refresh")


def complete_judgments(local: Node, query: Query) -> None:
    """In the plain index, so that neither spellout nor its glossary has a say in what is relevant."""
    forms = {form for spelling in query.spellings for form in spellings(spelling)}
    acronyms = {acronym + ending for acronym in query.acronyms for ending in _ENDINGS}
    query.literal = set(hits(local, BM25, any_phrase(forms, BM25)))
    query.using = set(hits(local, BM25, any_phrase(acronyms, BM25)))


def try_query(local: Node, system: System, query: Query) -> Measures:
    """As a phrase, in the singular and the plural; then as words, the way `spellout search` sends them."""
    words = (
        search_query(query.text)
        if system is SPELLOUT
        else search_query(query.text, system.fields, exact=True)
    )
    matches = hits(local, system, any_phrase(spellings(query.text), system))
    return measure(query, matches, hits(local, system, words.to_dict()))


def any_phrase(phrases: Iterable[str], system: System) -> dict[str, Any]:
    clauses = [{"multi_match": {"query": p, "type": "phrase", "fields": system.fields}} for p in phrases]
    return {"bool": {"should": clauses}}


def hits(local: Node, system: System, query: dict[str, Any]) -> list[str]:
    found = search(local.engine, system.index_name, {"query": query, "size": MAX_DOCUMENTS, "_source": False})
    return [hit["_id"] for hit in sorted(found["hits"]["hits"], key=lambda hit: (-hit["_score"], hit["_id"]))]


def tables(queries: Sequence[Query], measured: dict[System, list[Measures]]) -> Iterator[str]:
    ambiguous = [number for number, query in enumerate(queries) if query.is_ambiguous]
    subsets = {
        label: {system: [own[number] for number in chosen] for system, own in measured.items()}
        for label, chosen in (
            (f"all {len(queries):,}", range(len(queries))),
            (f"{len(ambiguous):,} ambiguous", ambiguous),
        )
        if chosen
    }
    yield f"| Queries | Search | {' | '.join(_HEADINGS)} |"
    yield "|---" * (2 + len(_HEADINGS)) + "|"
    for label, subset in subsets.items():
        for system, measures in subset.items():
            cells = (f"{value:,}" if isinstance(value, int) else rate(value) for value in summary(measures))
            yield f"| {label} | {system.name} | {' | '.join(cells)} |"
    yield ""
    yield "| Queries | Measure | Best synonym file | spellout's lead | 95% interval |"
    yield "|---|---|---|---|---|"
    for label, subset in subsets.items():
        for title, name in (("F1", "f1"), ("nDCG@10", "ndcg")):
            values = {system: [getattr(each, name) for each in own] for system, own in subset.items()}
            _, best = max((sum(values[system]), system) for system in SYNONYMS)
            mean, low, high = lead(values[SPELLOUT], values[best])
            yield f"| {label} | {title} | {best.name} | {mean:+.3f} | {low:+.3f} to {high:+.3f} |"


if __name__ == "__main__":
    main()
