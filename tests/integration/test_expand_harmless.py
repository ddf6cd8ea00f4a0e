"""What `setup --expand` leaves as it was, and what the mapping hook refuses to act on."""

import random
from itertools import product

import pytest

from spellout import Annotator
from tests.support.cluster import Cluster
from tests.support.documents import create, load
from tests.support.expanding import Twins, match, phrase, terms, text

MFA = "multi-factor authentication"
NOTE = "Reset the MFA token before the quarterly audit begins."
PAGES = {"short": NOTE, "long": NOTE.replace("MFA", MFA), "other": "The quarterly budget is late."}
VECTORS = {"term_vector": "with_positions_offsets"}
PIECES = [
    "MFA",
    "(MFA),",
    MFA,
    "KPIs",
    "single source of truth",
    "SSOT",
    "the",
    "of",
    "token",
    "😀",
    "<b>",
    "a-b",
]


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def analysis_with(**analyzer):
    filters = {
        "parts": {"type": "word_delimiter_graph", "preserve_original": True},
        "starts": {"type": "edge_ngram", "min_gram": 1, "max_gram": 9},
        "few": {"type": "limit", "max_token_count": 3},
    }
    used = {name: filters[name] for name in analyzer.get("filter", ()) if name in filters}
    return {"filter": used, "analyzer": {"own": {"tokenizer": "standard", **analyzer}}}


@pytest.mark.parametrize(
    "analyzer",
    [
        {"filter": ["lowercase"]},
        {"filter": ["lowercase", "stop"]},
        {"filter": ["shingle"]},
        {"tokenizer": "whitespace", "filter": ["parts", "flatten_graph"]},
        {"filter": ["starts"], "char_filter": ["html_strip"]},
        {"tokenizer": "ngram"},
        {"filter": ["few"]},
    ],
    ids=str,
)
def test_the_authors_tokens_keep_their_positions_and_offsets(node, index_name, analyzer):
    if set(analyzer) != {"filter"} or "few" in analyzer["filter"]:
        Cluster(node).needs("analysis-common")
    rng = random.Random(0)
    values = [" ".join(rng.choices(PIECES, k=rng.randint(1, 9))) for _ in range(30)]
    pages = {str(n): {"body": value, "both": [value, NOTE]} for n, value in enumerate(values)}
    properties = {name: text(analyzer="own", **VECTORS) for name in ("body", "both")}
    twins = Twins(node, index_name, properties, ["body", "both"], analysis=analysis_with(**analyzer)).load(
        pages
    )
    added = 0
    for id in pages:
        ours, theirs = (set(terms(node, index, id, "body")) for index in (twins.expanded, twins.plain))
        assert theirs <= ours, pages[id]
        added += len(ours - theirs)
    assert added > len(pages)


def test_false_phrases_are_only_those_of_the_engines_own_synonyms(node, index_name):
    Cluster(node).needs("analysis-common")
    twins = Twins(node, index_name, {"body": text()}).load({"1": "Raise every KPI target next quarter."})
    rule = {"type": "synonym", "synonyms": ["kpi, key performance indicator"]}
    analysis = analysis_with(filter=["lowercase", "rule"]) | {"filter": {"rule": rule}}
    rival, body = f"{index_name}-synonyms", text(analyzer="own", search_analyzer="standard")
    create(node, rival, {"properties": {"body": body}}, analysis=analysis)
    load(node, rival, {"1": {"body": "Raise every KPI target next quarter."}})
    words = ["raise", "every", "kpi", "target", "next", "quarter", "key", "performance", "indicator"]
    pairs = {" ".join(pair): phrase("body", " ".join(pair)) for pair in product(words, repeat=2)}

    def matching(index):
        buckets = twins.search(index, aggs={"a": {"filters": {"filters": pairs}}})["aggregations"]["a"][
            "buckets"
        ]
        return {pair for pair, bucket in buckets.items() if bucket["doc_count"]}

    assert matching(twins.plain) < matching(twins.expanded) == matching(rival)


def test_other_searches_facets_sorting_suggesters_and_stored_fields_stay(node, index_name):
    fields = {
        "raw": {"type": "keyword"},
        "whole": text(analyzer="keyword", **VECTORS),
        "cloud": text(fielddata=True),
        "pairs": text(analyzer="own"),
        "complete": {"type": "completion"},
        "words": {"type": "token_count", "analyzer": "standard"},
    }
    if node.kind == "elasticsearch":
        del fields["words"]
    properties = {"body": text(store=True, fields=fields, **VECTORS)}
    twins = Twins(node, index_name, properties, analysis=analysis_with(filter=["lowercase", "shingle"]))
    twins.load(PAGES | {"alone": "MFA"})
    requests = [
        {"aggs": {name: {"terms": {"field": f"body.{name}", "size": 99}} for name in ("raw", "cloud")}},
        {"sort": ["body.cloud", "body.raw"], "collapse": {"field": "body.raw"}},
        {"stored_fields": ["body"], "fields": ["body*"], "sort": "body.raw"},
        {"suggest": {"a": {"prefix": "m", "completion": {"field": "body.complete"}}}},
        {"suggest": {"a": {"text": "multi factr token", "phrase": {"field": "body.pairs"}}}},
        {"query": {"prefix": {"body.whole": "m"}}},
    ]

    def answer(index, request):
        found = twins.search(index, _source=False, **request)
        hits = [(hit["_id"], hit.get("sort"), hit.get("fields")) for hit in found["hits"]["hits"]]
        suggested = [[o["text"] for o in each["options"]] for each in found.get("suggest", {}).get("a", [])]
        return hits, found.get("aggregations"), suggested

    for request in requests:
        assert answer(twins.expanded, request) == answer(twins.plain, request)
    for query, kind in product(
        [match("body", "quarterly"), phrase("body", "token before")], ["unified", "fvh"]
    ):
        expected = twins.highlights(query, twins.plain, type=kind)
        assert len(expected) > 1 and twins.highlights(query, type=kind) == expected
    assert twins.ids(phrase("body", MFA)) == {"short", "long", "alone"}


def test_an_object_that_does_not_fit_adds_nothing_and_fails_no_write(node, index_name, annotator):
    twins = Twins(node, index_name, {"body": text(**VECTORS)}, annotator=annotator)
    good = twins.annotated({"body": NOTE})
    (entry,) = good["spellout"]["expansions"]
    faults = [
        *(
            {"places": places}
            for places in ([900, 3, 0], [10, 900, 0], [10, 3, 7], [-1, 3, 0], [10, 3], ["10"])
        ),
        *({"forms": forms} for forms in (None, [7], [[7]], [["x" * 40_000]], [[""]])),
        {"digest": {"a": 1}},
        {"field": None},
    ]
    objects = [*([entry | fault] for fault in faults), entry, "text", [[entry]], [None], None]
    sources = {str(n): {"body": NOTE, "spellout": {"expansions": each}} for n, each in enumerate(objects)}
    sources["edited"] = good | {"body": NOTE.replace("MFA", "old")}
    load(node, index_name, sources | {"good": good})
    assert twins.ids(match("body", "authentication")) == {"good"}
    assert len(twins.ids(phrase("body", "token before the quarterly audit"))) == len(sources) + 1


def test_an_index_that_was_not_set_up_is_left_alone(node, index_name, annotator):
    twins = Twins(node, index_name, {"body": text()}, annotator=annotator)
    load(node, twins.plain, {"copied": twins.annotated({"body": NOTE})})
    assert twins.ids(match("body", "authentication"), twins.plain) == set()
