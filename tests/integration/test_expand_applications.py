"""`setup --expand` on mappings and queries of the kinds that applications have."""

import json
import os
from collections import namedtuple
from pathlib import Path

import pytest

from tests.support.cluster import Cluster
from tests.support.expanding import Twins, ids, text

SHARED = Path(os.environ.get("SPELLOUT_SHARED") or Path(__file__).resolve().parents[3] / "shared")

Application = namedtuple("Application", "properties fields source query analysis", defaults=[None])
VECTORS = {"term_vector": "with_positions_offsets"}
APPLICATIONS = {
    "tracker that splits identifiers": Application(
        {"details": text(analyzer="own", index_options="offsets")},
        ["details"],
        lambda body: {"details": body},
        lambda words: {"multi_match": {"query": words, "fields": ["details"], "type": "phrase"}},
        {
            "filter": {"parts": {"type": "word_delimiter_graph", "preserve_original": True}},
            "analyzer": {
                "own": {"tokenizer": "whitespace", "filter": ["parts", "flatten_graph", "lowercase"]}
            },
        },
    ),
    "wiki of HTML": Application(
        {"page": text(analyzer="own", **VECTORS)},
        ["page"],
        lambda body: {"page": f"<h1>Notes &amp; news</h1><p>{body}</p>"},
        lambda words: {
            "simple_query_string": {"query": words, "fields": ["page"], "default_operator": "and"}
        },
        {
            "analyzer": {
                "own": {
                    "tokenizer": "standard",
                    "char_filter": ["html_strip"],
                    "filter": ["lowercase", "kstem"],
                }
            }
        },
    ),
    "shop that searches as one types": Application(
        {"name": text(analyzer="own", search_analyzer="standard")},
        ["name"],
        lambda body: {"name": body},
        lambda words: {"match": {"name": {"query": words, "operator": "and"}}},
        {
            "filter": {"starts": {"type": "edge_ngram", "min_gram": 2, "max_gram": 20}},
            "analyzer": {"own": {"tokenizer": "standard", "filter": ["lowercase", "starts"]}},
        },
    ),
    "drive with a catch-all field": Application(
        {
            "path": text(analyzer="keyword", copy_to="any"),
            "parts": text(copy_to="any"),
            "any": text(**VECTORS),
        },
        ["path", "parts"],
        lambda body: {"path": "Reports/KPI review.txt", "parts": ["Draft", body]},
        lambda words: {"match": {"any": {"query": words, "operator": "and"}}},
    ),
    "help desk with replies in their parent": Application(
        {"reply": {"type": "nested", "include_in_parent": True, "properties": {"text": text(**VECTORS)}}},
        ["reply.text"],
        lambda body: {"reply": [{"text": "Hello."}, {"text": body}]},
        lambda words: {
            "query_string": {"query": f"{words}*", "default_field": "reply.text", "default_operator": "and"}
        },
    ),
}
PAGES = {
    "short": "Since Monday MFA guards the payroll portal with a login code beside the password",
    "long": "Since Friday multi-factor authentication guards the payroll portal too",
    "other": "The payroll portal closes at noon",
}


@pytest.mark.parametrize("name", APPLICATIONS)
def test_its_query_finds_by_meaning_and_its_other_results_stay(node, index_name, name):
    properties, fields, source, query, analysis = APPLICATIONS[name]
    if analysis:
        Cluster(node).needs("analysis-common")
    twins = Twins(node, index_name, properties, fields, **({"analysis": analysis} if analysis else {}))
    twins.load({id: source(body) for id, body in PAGES.items()})
    for words in ("multi factor authentication", "MFA"):
        assert twins.ids(query(words)) == {"short", "long"}
        assert len(twins.ids(query(words), twins.plain)) < 2
    for words in ("payroll portal", "guards the payroll", "noon"):
        expected = twins.highlights(query(words), twins.plain)
        assert expected and twins.highlights(query(words)) == expected


@pytest.mark.parametrize("file", sorted(SHARED.glob("data/mappings/*.json")), ids=lambda file: file.stem)
def test_the_whole_request_of_an_open_source_application(node, index_name, file):
    """Each file has a mapping, and a document and a request with the blanks TITLE, BODY and QUERY."""

    def filled(part, **blanks):
        written = json.dumps(application[part])
        for blank, words in blanks.items():
            written = written.replace(blank, words)
        return json.loads(written)

    def search(index, words):
        return node.call("POST", f"/{index}/_search", filled("query", QUERY=words))

    def seen(answer):
        return [(hit["_id"], hit["_score"], hit.get("highlight")) for hit in answer["hits"]["hits"]]

    application = json.loads(file.read_text())
    properties, settings = application["index"]["mappings"]["properties"], application["index"]["settings"]
    if node.kind == "elasticsearch":
        # Its test build has no other tokenizer or filter.
        for analyzer in settings["analysis"].get("analyzer", {}).values():
            analyzer.update(tokenizer="standard", filter=["lowercase"])
        settings["analysis"].pop("filter", None)
    twins = Twins(node, index_name, properties, application["text_fields"], **settings)
    twins.load({id: filled("example_document", TITLE=id, BODY=body) for id, body in PAGES.items()})
    for words in ("multi factor authentication", "MFA"):
        assert ids(search(twins.expanded, words)) == {"short", "long"}
        assert len(ids(search(twins.plain, words))) < 2
    for words in ("payroll portal", "factor", "noon"):
        assert seen(search(twins.expanded, words)) == seen(search(twins.plain, words))
