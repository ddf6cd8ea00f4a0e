"""Searching by meaning, through the command and the stored template."""

import json
import uuid

import pytest

from spellout import search_query
from spellout.setup.search_template import plan_search_template
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster, retouched

DOCUMENTS = {
    "patch": PATCH_NOTE,
    "site": SITE_NOTE,
    "literal": {"title": "News", "body": "A service pack comes out in May."},
    "scattered": {"title": "Moving", "body": "Pack your desk; the cleaning service comes on Friday."},
    "spelled": {"title": "Scorecard", "body": "These are the key performance indicators for the quarter."},
    "short": {"title": "Goals", "body": "Review every KPI target on the dashboard."},
    "lan": {"title": "Cables", "body": "The local area network (LAN) is slow, and so is storage."},
    "lan-only": {"title": "Cables", "body": "Plug into the LAN switch."},
    "lunch": {"title": "Lunch", "body": "The canteen serves soup. All is ok."},
    "nasty": {"title": "\x1b[2J[bold]Hi", "body": "zebra \x1b]0;owned\x07 \x9b31m \u202e [red]x[/red]"},
}


@pytest.fixture(scope="module")
def cluster(node):
    return Cluster(node)


@pytest.fixture(scope="module")
def wiki(cluster, node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    cluster.run("setup", name)
    for index in (name, f"{name}-plain"):
        node.bulk(index, DOCUMENTS, refresh="true")
    yield name
    node.remove(name)


def hits(cluster, index, *arguments):
    lines = cluster.run("search", index, *arguments, "--json").stdout.splitlines()
    return {hit["id"]: hit for hit in map(json.loads, lines)}


def test_a_meaning_finds_its_acronym_and_the_literal_phrase_leads(cluster, wiki):
    found = hits(cluster, wiki, "service pack")
    assert set(found) == {"literal", "patch", "scattered"}
    assert next(iter(found)) == "literal"
    assert found["patch"]["matches"] == [{"acronym": "SP", "meaning": "service pack", "spelled_out": False}]
    start, end = found["patch"]["highlight"]
    assert found["patch"]["snippet"][start:end] == "SP"
    assert list(hits(cluster, wiki, "service pack", "--exact")) == ["literal", "scattered"]
    assert len(hits(cluster, wiki, "service pack", "--size", 1)) == 1


@pytest.mark.parametrize(
    "query", ["install service pack", "Service Packs", "how do I install the service pack?", "service-pack"]
)
def test_a_meaning_is_found_among_other_words_and_in_other_forms(cluster, wiki, query):
    found = hits(cluster, wiki, query)
    assert found["patch"]["matches"][0]["meaning"] == "service pack"
    assert found["patch"]["score"] > found.get("site", {"score": 0})["score"]


def test_each_meaning_finds_only_its_own_documents(cluster, wiki):
    assert list(hits(cluster, wiki, "sharepoint")) == ["site"]
    assert "site" not in hits(cluster, wiki, "service pack")


@pytest.mark.parametrize("part", ["network", "area network", "local area"])
def test_a_part_of_a_meaning_does_not_find_its_acronym(cluster, wiki, part):
    assert {id: hit["matches"] for id, hit in hits(cluster, wiki, part).items()} == {"lan": []}
    assert "lan-only" in hits(cluster, wiki, "slow local area network")


def test_a_thousand_chinese_characters_are_searched_in_many_fields(cluster, wiki):
    text = "soup " + "".join(map(chr, range(0x6000, 0x6000 + 1000)))
    for exact, expected in (([], ["lunch"]), (["--exact"], [])):
        fields = "title^2,body,title.keyword,body.keyword"
        assert list(hits(cluster, wiki, text, "--fields", fields, *exact)) == expected


def test_an_analyser_that_makes_too_many_terms_gets_one_sentence(cluster, node, index_name):
    cluster.needs("analysis-common")
    analysis = {"analyzer": {"default": {"tokenizer": "ngram"}}}
    node.call("PUT", f"/{index_name}", {"settings": {"analysis": analysis}})
    node.bulk(index_name, DOCUMENTS, refresh="true")
    text = " ".join(f"abcdefgh{number}" for number in range(200))
    assert cluster.attempt("search", index_name, text).error.endswith("takes; shorten it.")


@pytest.mark.parametrize("query", ["KPI", "kpi", "KPIs", "kpis", "K.P.I."])
def test_an_acronym_finds_the_document_that_only_spells_it_out(cluster, wiki, query):
    found = hits(cluster, wiki, query)
    assert set(found) == {"short", "spelled"}
    expected = {"acronym": "KPI", "meaning": "key performance indicator", "spelled_out": True}
    assert found["spelled"]["matches"] == [expected]
    assert "spelled" not in hits(cluster, wiki, query, "--exact")


@pytest.mark.parametrize("query", ["*", "body:stew OR (", '"', "", "{{query}} \\", "/.*/", "_exists_:body"])
def test_query_text_is_never_syntax(cluster, wiki, query):
    assert hits(cluster, wiki, query) == {}


def test_document_text_cannot_steer_the_terminal(cluster, wiki):
    printed = cluster.run("search", wiki, "zebra").stdout
    assert "[bold]Hi" in printed
    assert "[red]x[/red]" in printed
    assert not set(printed) & set("\x1b\x07\x9b\u202e")


def test_hits_are_printed_with_acronym_meaning_and_snippet(cluster, wiki):
    printed = cluster.run("search", wiki, "install service pack").stdout
    assert printed.splitlines()[1:3] == ["    SP = service pack", f"    {PATCH_NOTE['body']}"]


@pytest.mark.parametrize("text", ["soup", "ok", "pending", "body", "spellout", "reboot server"])
def test_unrelated_queries_get_the_same_hits_and_scores(node, wiki, text):
    def scored(index, query):
        found = node.call("POST", f"/{index}/_search", {"query": query})["hits"]["hits"]
        return [(hit["_id"], hit["_score"]) for hit in found]

    for query in (
        {"match": {"body": text}},
        {"query_string": {"query": text}},
        {"multi_match": {"query": text}},
    ):
        assert scored(wiki, query) == scored(f"{wiki}-plain", query)


def test_phrases_never_match_across_two_meanings(cluster, node, index_name):
    cluster.run("setup", index_name, "--no-plugin")
    node.bulk(index_name, {"1": {"spellout": {"meanings": ["service pack", "key value"]}}}, refresh="true")
    assert cluster.ids(index_name, {"match_phrase": {"spellout.meanings": "key value"}}) == ["1"]
    assert cluster.ids(index_name, {"match_phrase": {"spellout.meanings": "pack key"}}) == []


def test_the_stored_template_searches_both_ways(cluster, node, wiki):
    cluster.needs("lang-mustache")

    def ids(**params):
        found = node.call("POST", f"/{wiki}/_search/template", {"id": f"spellout@{wiki}", "params": params})
        return {hit["_id"] for hit in found["hits"]["hits"]}

    assert ids(query="service pack") == {"patch", "literal", "scattered"}
    assert ids(query="kpi") == {"short", "spelled"}
    assert len(ids(query="service pack", size=1)) == 1
    assert ids(query='"}},{"match_none":{}}]}}} \\') == set()


def test_nested_fields_and_stop_words_take_part(cluster, node, index_name):
    analysis = {"analyzer": {"default": {"type": "standard", "stopwords": "_english_"}}}
    mappings = {"properties": {"parts": {"type": "nested", "properties": {"text": {"type": "text"}}}}}
    node.call("PUT", f"/{index_name}", {"settings": {"analysis": analysis}, "mappings": mappings})
    cluster.run("setup", index_name, "--fields", "parts.text")
    documents = {id: {"parts": [{"text": "Hello"}, {"text": row["body"]}]} for id, row in DOCUMENTS.items()}
    node.bulk(index_name, documents, refresh="true")
    assert list(hits(cluster, index_name, "soup")) == ["lunch"]
    assert next(iter(hits(cluster, index_name, "install service pack"))) == "patch"
    assert "patch" in hits(cluster, index_name, "the service pack")
    assert hits(cluster, index_name, "the") == {}
    if node.kind == "opensearch":
        asked = {"id": f"spellout@{index_name}", "params": {"query": "soup"}}
        assert (
            node.call("POST", f"/{index_name}/_search/template", asked)["hits"]["hits"][0]["_id"] == "lunch"
        )


def test_a_semantic_field_is_asked_by_match_the_only_query_that_it_takes(cluster, node, wiki):
    """These builds lack the type, so the mapping only claims it."""
    cluster.needs("lang-mustache")

    def claim(answer):
        answer[wiki]["mappings"]["properties"]["body"] = {"type": "semantic_text"}

    [change] = plan_search_template(retouched(node, "_mapping", claim), wiki, ["title", "body"]).changes
    template = change.body["script"]["source"]
    assert template.count('"body"') == template.count('{"match": {"body"') > 0
    assert '{"match": {"body"' in json.dumps(search_query("soup").to_dict())


def test_a_missing_index_gets_one_sentence(cluster, index_name):
    assert cluster.attempt("search", index_name, "SP").error.startswith(f"There is no index {index_name} ")
