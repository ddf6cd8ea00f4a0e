"""`evaluate --index --queries`: searches without spellout, with it, and with a synonym file."""

import json
import uuid

import pytest

from spellout.evaluation.synonym_search import SynonymSearch
from spellout.glossary.solr import read_rules
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster
from tests.support.wiki import WIKI, write_rows

DOCUMENTS = {"patch": PATCH_NOTE, "site": SITE_NOTE, "lunch": {"title": "Lunch", "body": "Soup is served."}}
QUERIES = [{"text": "service pack", "relevant": ["patch"]}, {"text": "soup", "relevant": ["lunch"]}]


@pytest.fixture(scope="module")
def expanded(node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    analysis = {"analyzer": {"own": {"type": "standard", "stopwords": ["served"]}}}
    mappings = {"properties": {"body": {"type": "text", "analyzer": "own"}}}
    node.call("PUT", f"/{name}", {"settings": {"analysis": analysis}, "mappings": mappings})
    Cluster(node).run("setup", name, "--expand")
    node.bulk(name, DOCUMENTS, refresh="true")
    yield name
    node.remove(name)


@pytest.fixture
def evaluate(node, tmp_path):
    def run(index, *options, queries=QUERIES):
        file = write_rows(tmp_path / "queries.jsonl", queries)
        return Cluster(node).attempt("evaluate", "--index", index, "--queries", file, *options)

    return run


def test_an_expanded_index_is_compared_by_opting_out(expanded, evaluate):
    result = json.loads(evaluate(expanded, "--json", queries=[*QUERIES, {"text": "served"}]).stdout)
    totals = {
        way: (each["no_hits"], each["gained"], each["ndcg"]) for way, each in result["searches"].items()
    }
    assert totals == {
        "without spellout": (2, 0, 0.5),
        "your query, unchanged": (1, 1, 1),
        "search_query": (1, 1, 1),
        # SP has two meanings here, so it gets no rule.
        "with a synonym file": (2, 0, 0.5),
    }
    assert result["queries"][0]["searches"]["your query, unchanged"]["gained"] == ["patch"]


def test_without_expansion_our_own_query_is_compared(node, index_name, evaluate):
    node.bulk(index_name, {"early": PATCH_NOTE})
    assert "run `spellout setup` first" in evaluate(index_name).error
    Cluster(node).run("setup", index_name)
    node.bulk(index_name, DOCUMENTS, refresh="true")
    outcome = evaluate(index_name)
    assert "service pack: 1 gained, 0 lost, nDCG +1.00" in outcome.stdout
    assert "1 documents have no meanings yet" in outcome.stderr


def test_a_template_is_used_and_a_query_that_it_cannot_take_is_left_out(expanded, evaluate, tmp_path):
    template = tmp_path / "template.json"
    template.write_text(json.dumps({"query": {"query_string": {"query": "{{query}} -reboot"}}, "size": 1}))
    outcome = evaluate(expanded, "--template", template, "--json", queries=[*QUERIES, {"text": "("}])
    assert json.loads(outcome.stdout)["searches"]["your query, unchanged"]["ndcg"] == 0.5
    assert "1 refused queries are left out" in outcome.stderr
    assert (
        "Every query was refused" in evaluate(expanded, "--template", template, queries=[{"text": "("}]).error
    )


def test_the_users_synonym_file_finds_both_meanings(expanded, evaluate, tmp_path):
    (file := tmp_path / "synonyms.txt").write_text("# ours\nSP, service pack\nlonely\n")
    outcome = evaluate(expanded, "--synonyms", file, "--json")
    searches = json.loads(outcome.stdout)["queries"][0]["searches"]
    assert set(searches["with a synonym file"]["gained"]) == {"patch", "site"}
    assert "line 3: this is no rule" in outcome.stderr
    file.write_text("")
    assert "has no synonym rules" in evaluate(expanded, "--synonyms", file).error


def test_without_a_file_an_acronym_with_one_meaning_gets_a_rule(node, index_name, evaluate):
    Cluster(node).run("setup", index_name)
    node.bulk(index_name, {"patch": PATCH_NOTE}, refresh="true")
    assert json.loads(evaluate(index_name, "--json").stdout)["searches"]["with a synonym file"]["gained"] == 1


@pytest.mark.parametrize("operator", ["or", "and"])
def test_the_synonym_file_is_scored_as_the_engine_would(node, index_name, operator):
    Cluster(node).needs("analysis-common")
    rules = ["SP, service pack", "kpi => key performance indicator, kpi"]
    analysis = {
        "filter": {"rules": {"type": "synonym_graph", "synonyms": rules}},
        "analyzer": {"synonyms": {"tokenizer": "standard", "filter": ["lowercase", "rules"]}},
    }
    node.call("PUT", f"/{index_name}", {"settings": {"analysis": analysis}})
    node.bulk(index_name, {row["id"]: row for row in WIKI}, refresh="true")
    search = SynonymSearch(read_rules("\n".join(rules), "rules", pytest.fail))

    def scores(query):
        hits = node.call("POST", f"/{index_name}/_search", {"query": query})["hits"]["hits"]
        return {hit["_id"]: hit["_score"] for hit in hits}

    for text in ("install service pack", "SP", "KPI target"):
        options = {"query": text, "fields": ["title^2", "body"], "operator": operator, "tie_breaker": 0.3}
        real = scores({"multi_match": options | {"analyzer": "synonyms"}})
        assert real
        assert scores(search.applied({"multi_match": options})) == pytest.approx(real, rel=1e-4)
