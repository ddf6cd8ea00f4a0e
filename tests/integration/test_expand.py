"""`setup --expand`: what an unchanged query finds through the search filter, and what it must not."""

import base64
import json
from string import ascii_lowercase

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import NDJSON, counted, create, load
from tests.support.expanding import OPTED_OUT, PAGES, Twins, ids, match, phrase, text
from tests.support.service import wait_until

MEANING = "service pack"
SPELLED = {"patching", "patch-window", "rollback"}
FOUND = SPELLED | {"sp-patch"}
QUERY = match("body", MEANING)
BOTH = {"fields": ["title^2", "body"]}
PROPERTIES = {
    "title": text(fields={"raw": {"type": "keyword"}, "words": text()}),
    "body": text(copy_to="any", term_vector="with_positions_offsets"),
    "any": text(),
    "groups": text(),
    "shelf": {"type": "keyword"},
}


def wrapped(query):
    return {"wrapper": {"query": base64.b64encode(json.dumps(query).encode()).decode()}}


@pytest.fixture(scope="module")
def twins(node):
    more = {"groups": "key performance indicator", "shelf": "one"}
    pages = {id: page | {"groups": "KPI", "shelf": "one"} for id, page in PAGES.items()}
    yield Twins(node, "expand", PROPERTIES).load(pages | {"lunch": PAGES["lunch"] | more})
    node.remove("expand")


@pytest.mark.parametrize(
    "query",
    [
        QUERY,
        match("any", "Service-Pack"),
        phrase("body", "the latest service pack"),
        {"match_phrase_prefix": {"body": "service pa"}},
        {"match_bool_prefix": {"body": {"query": "service pa", "operator": "and"}}},
        *(
            {"multi_match": {"query": MEANING, "type": kind, "operator": "and", **BOTH}}
            for kind in (
                "best_fields",
                "most_fields",
                "cross_fields",
                "phrase",
                "phrase_prefix",
                "bool_prefix",
            )
        ),
        {"multi_match": {"query": MEANING, "operator": "and"}},
        {"combined_fields": {"query": MEANING, "operator": "and", **BOTH}},
        {"query_string": {"query": f'"{MEANING}" -canteen'}},
        {"query_string": {"query": "service pa*", "default_operator": "and", "default_field": "body"}},
        {"simple_query_string": {"query": MEANING, "default_operator": "and", **BOTH}},
        {"bool": {"filter": QUERY, "must_not": match("body", "canteen")}},
        {"dis_max": {"queries": [QUERY]}},
        wrapped(QUERY),
        {"constant_score": {"filter": QUERY}},
        {"boosting": {"positive": QUERY, "negative": match("body", "reboot"), "negative_boost": 0.5}},
        {"function_score": {"query": QUERY, "functions": [{"filter": {"match_all": {}}, "weight": 2}]}},
    ],
    ids=json.dumps,
)
def test_a_meaning_finds_its_acronym_where_it_has_that_meaning(twins, query):
    if "combined_fields" in query and twins.node.kind == "opensearch" and twins.node.version < (3, 2):
        pytest.skip("this release has no combined_fields")
    assert "sp-patch" not in twins.ids(query, twins.plain)
    assert twins.ids(query) == twins.ids(query, twins.plain) | {"sp-patch"}


def test_a_script_keeps_its_say(twins):
    Cluster(twins.node).needs("lang-painless")
    hits = twins.hits({"script_score": {"query": QUERY, "script": {"source": "7"}}})
    assert {hit["_id"]: hit["_score"] for hit in hits} == dict.fromkeys(FOUND, 7)


def test_an_acronym_finds_its_meaning_and_part_of_a_meaning_finds_nothing_more(twins):
    assert twins.ids(match("body", "kpi")) == {"goals", "kpi", "scorecard"}
    for query in (match("body", "performance"), phrase("body", "key target")):
        assert twins.hits(query) == twins.hits(query, twins.plain)


@pytest.mark.parametrize("kind", ["query_string", "simple_query_string"])
def test_a_hyphen_after_an_acronym_does_not_become_a_negation(twins, kind):
    def found(words):
        return twins.ids({kind: {"query": words, "default_operator": "and", "fields": ["body"]}})

    assert (found("KPI-revenue"), found("KPI-canteen")) == ({"scorecard"}, set())


def test_a_name_stays_with_its_clause(twins):
    hits = twins.hits(match("body", MEANING, _name="words"))
    assert {hit["_id"]: hit["matched_queries"] for hit in hits} == {id: ["words"] for id in FOUND}


@pytest.mark.parametrize(
    "query",
    [
        {"bool": {"filter": match("groups", "KPI")}},
        {"query_string": {"query": "groups:KPI"}},
        {"query_string": {"query": "groups :KPI OR canteen", "fields": ["body"]}},
        match("title.raw", "KPI"),
        {"bool": {"must_not": QUERY}},
        {"query_string": {"query": "quarter -KPI", "fields": ["body"]}},
        {"boosting": {"positive": {"match_all": {}}, "negative": QUERY, "negative_boost": 0.5}},
        {"match": {"body": {"query": f"{MEANING} canteen", "minimum_should_match": 2}}},
        match("body", MEANING, _name="spellout-off"),
        {"bool": {"must": QUERY, "_name": "spellout-off"}},
        {"match": {"body": " ".join([MEANING, *(f"word{n}" for n in range(600))])}},
    ],
    ids=lambda query: json.dumps(query)[:90],
)
def test_what_filters_excludes_opts_out_or_is_unsafe_stays_as_it_is(twins, query):
    assert twins.hits(query) == twins.hits(query, twins.plain)


def test_a_request_opts_out_with_all_that_it_searches_again(twins):
    collapse = {"field": "shelf", "inner_hits": {"name": "all", "size": 100}}
    for body, expected in (({}, FOUND), (OPTED_OUT, SPELLED)):
        assert twins.ids(QUERY, **body) == expected
        (hit,) = twins.hits(QUERY, collapse=collapse, **body)
        assert {each["_id"] for each in hit["inner_hits"]["all"]["hits"]["hits"]} == expected


@pytest.mark.parametrize("highlighter", ["unified", "plain", "fvh"])
def test_the_acronym_is_highlighted_and_nothing_of_ours(twins, highlighter):
    marked = {"body": ["Install the latest <em>SP</em> on the server and reboot."]}
    assert twins.highlights(QUERY, type=highlighter)["sp-patch"] == marked
    assert twins.highlights({"match_all": {}}, type=highlighter, highlight_query=QUERY)["sp-patch"] == marked
    assert "<em>key" in twins.highlights(match("body", "KPI"), type=highlighter)["scorecard"]["body"][0]


def test_every_way_to_search_is_served(twins):
    node, index, body = twins.node, twins.expanded, {"query": QUERY}
    assert ids(node.call("GET", f"/{index}/_search", q=f'"{MEANING}"')) == FOUND
    assert node.call("POST", f"/{index}/_count", body)["count"] == len(FOUND)
    assert ids(node.call("POST", f"/{index}/_search", body, scroll="5s")) == FOUND
    lines = "".join(f"{{}}\n{json.dumps(each)}\n" for each in (body, body | OPTED_OUT, body))
    one_by_one = {"max_concurrent_searches": 1}
    answer = node.http.post(f"/{index}/_msearch", content=lines, headers=NDJSON, params=one_by_one).json()
    assert [ids(each) for each in answer["responses"]] == [FOUND, SPELLED, FOUND]
    opening, key = ("_pit", "id") if node.kind == "elasticsearch" else ("_search/point_in_time", "pit_id")
    point = node.call("POST", f"/{index}/{opening}", keep_alive="1m")[key]
    assert ids(node.call("POST", "/_search", body | {"pit": {"id": point}})) == FOUND


def test_retrievers_are_served(twins):
    if twins.node.kind != "elasticsearch":
        pytest.skip("only Elasticsearch has them")
    standard = {"standard": {"query": QUERY, "filter": {"term": {"shelf": "one"}}}}
    rescore = {"window_size": 50, "query": {"rescore_query": match("body", "reboot")}}
    for retriever in (standard, {"rescorer": {"retriever": standard, "rescore": rescore}}):
        for body, expected in (({}, FOUND), (OPTED_OUT, SPELLED)):
            answer = twins.node.call("POST", f"/{twins.expanded}/_search", {"retriever": retriever, **body})
            assert ids(answer) == expected


def test_a_retriever_keeps_its_filter(twins):
    if twins.node.kind != "elasticsearch":
        pytest.skip("only Elasticsearch has them")
    for only, expected in (
        ({"ids": {"values": ["sp-patch", "lunch"]}}, {"sp-patch"}),
        ({"multi_match": {"query": "pack"}}, SPELLED),
    ):
        retriever = {"standard": {"query": QUERY, "filter": only}}
        assert (
            ids(twins.node.call("POST", f"/{twins.expanded}/_search", {"retriever": retriever})) == expected
        )


def test_what_filters_or_rescores_afterwards_does_not_search_our_fields(twins):
    everywhere = {"multi_match": {"query": "pack"}}
    weights = {"query_weight": 0.5, "rescore_query_weight": 3, "score_mode": "max"}
    rescore = {"window_size": 50, "query": {"rescore_query": everywhere, **weights}}
    for body in ({"post_filter": everywhere}, {"rescore": rescore}):
        assert twins.hits({"match_all": {}}, **body) == twins.hits({"match_all": {}}, twins.plain, **body)


def test_an_aggregations_filter_does_not_search_our_fields(twins):
    everywhere = {"query_string": {"query": "pack"}}
    aggs = {"all": {"global": {}, "aggs": {"some": {"filters": {"filters": {"packs": everywhere}}}}}}
    ours, plain = (twins.search(QUERY, index, aggs=aggs) for index in (twins.expanded, twins.plain))
    assert ours["aggregations"] == plain["aggregations"]
    assert ids(ours) == FOUND


def test_every_field_by_its_star_is_none_of_ours(twins):
    for words in ("*:pack", r"\*:pack", "the -*:pack", '*:"service pack" AND *:*'):
        query = {"query_string": {"query": words}}
        assert twins.ids(query, **OPTED_OUT) == twins.ids(query, twins.plain), words


def test_combined_fields_may_name_every_field_where_all_are_text(node, index_name):
    if node.kind == "opensearch" and node.version < (3, 2):
        pytest.skip("this release has no combined_fields")
    twins, query = Twins(node, index_name).load(), {"combined_fields": {"query": "pack", "fields": ["*"]}}
    assert twins.hits(query) == twins.hits(query, twins.plain)


def test_an_index_that_is_searched_alongside_is_left_as_it_is(twins):
    both = f"{twins.expanded},{twins.plain}"
    for query in (
        match("body", "KPI"),
        {"query_string": {"query": "KPI"}},
        {"multi_match": {"query": "key"}},
    ):
        hits = twins.search(query, both)["hits"]["hits"]
        for index in (twins.expanded, twins.plain):
            alone = {hit["_id"]: hit["_score"] for hit in twins.hits(query, index)}
            assert {hit["_id"]: hit["_score"] for hit in hits if hit["_index"] == index} == alone


def test_a_mistake_gets_the_engines_own_error(twins):
    assert twins.node.http.post("/expand-missing/_search", json={"query": QUERY}).status_code == 404
    broken = {"query": {"query_string": {"query": "KPI AND", "fields": ["body"]}}}
    answer = twins.node.http.post(f"/{twins.expanded}/_search", json=broken)
    assert answer.status_code == 400 and "indicator" not in answer.text


def test_a_search_that_only_the_shard_finds_too_large_is_answered_as_it_came(node, index_name):
    """The identifier is one word to us, and 676 terms to the analyser."""
    if node.kind == "elasticsearch":
        pytest.skip("its limit depends on the machine")
    twins = Twins(node, index_name, {"body": text(analyzer="simple")}, ["body"]).load()
    identifier = "_".join(f"q{a}{b}" for a in ascii_lowercase for b in ascii_lowercase)
    assert twins.ids(match("body", f"KPI {identifier[:19]}", operator="or")) == {"goals", "kpi", "scorecard"}
    assert twins.ids(match("body", f"KPI {identifier}", operator="or")) == {"goals", "kpi"}


def test_a_search_that_a_shard_can_run_only_as_it_came_is_answered_so(twins, index_name):
    """Without positions, a phrase of one word is allowed and one of three is an error."""
    bare = Twins(twins.node, index_name, {"body": text(index_options="freqs")}, ["body"]).load()
    query = phrase("body", "KPI")
    assert bare.highlights(query, highlight_query=query) == bare.highlights(query, bare.plain)
    assert bare.ids(query) == bare.ids(query, f"{bare.expanded},{twins.expanded}") == {"goals", "kpi"}
    if twins.node.kind == "opensearch":
        Cluster(twins.node).needs("search-pipeline-common")
        only = {"filter_query": {"query": {"ids": {"values": ["kpi", "scorecard"]}}}}
        pipeline = {"request_processors": [only]}
        assert bare.ids(query, search_pipeline=pipeline) == {"kpi"}
        assert twins.ids(query, search_pipeline=pipeline) == {"kpi", "scorecard"}
    else:
        body = {"retriever": {"standard": {"query": query}}}
        assert ids(bare.node.call("POST", f"/{bare.expanded}/_search", body)) == {"goals", "kpi"}


def test_a_scroll_that_is_tried_again_leaves_no_context_open(twins, index_name):
    node = twins.node
    bare = Twins(node, index_name, {"body": text(index_options="freqs")}, ["body"]).load()
    whole = Twins(node, f"{index_name}-whole").load()
    body = {"query": phrase("body", "KPI"), "size": 1}
    answer = node.call("POST", f"/{bare.expanded},{whole.expanded}/_search", body, scroll="10m")
    node.call("DELETE", "/_search/scroll", {"scroll_id": answer["_scroll_id"]})
    wait_until(lambda: counted(node, whole.expanded, "search", "open_contexts") == 0, seconds=20)


def test_nested_text_is_found_with_its_inner_hits(node, index_name):
    properties = {"reply": {"type": "nested", "properties": {"text": text()}}}
    twins = Twins(node, index_name, properties, ["reply.text"])
    twins.load({id: {"reply": [{"text": "Hello."}, {"text": page["body"]}]} for id, page in PAGES.items()})
    nested = {"path": "reply", "query": match("reply.text", MEANING), "inner_hits": {}, "_name": "replies"}
    hits = twins.hits({"nested": nested})
    assert {hit["_id"] for hit in hits} == FOUND
    for hit in hits:
        assert [each["_nested"]["offset"] for each in hit["inner_hits"]["reply"]["hits"]["hits"]] == [1]
        assert hit["matched_queries"] == ["replies"]


def test_a_clause_without_fields_follows_each_indexs_default(node, index_name):
    twins = Twins(node, index_name, **{"query.default_field": "title"}).load()
    query = {"simple_query_string": {"query": "KPI"}}
    assert twins.ids(query) == set()
    node.call("PUT", f"/{twins.expanded}/_settings", {"query.default_field": "body"})
    assert twins.ids(query) == {"goals", "kpi", "scorecard"}


@pytest.mark.parametrize(
    ("flags", "params"),
    [
        ([], {}),
        (["--expand"], {}),
        (["--expand"], {"slices": 2}),
        (["--expand"], {"wait_for_completion": "false"}),
    ],
    ids=str,
)
def test_what_deletes_updates_or_copies_takes_only_what_a_plain_index_would(node, index_name, flags, params):
    cluster = Cluster(node)
    cluster.needs("reindex")
    create(node, index_name, number_of_shards=2)
    cluster.run("setup", index_name, "--fields", "title,body", *flags)
    load(node, index_name, PAGES)

    def taken(path, body=None, **more):
        answer = node.call("POST", path, body, refresh="true", scroll_size=1, **params, **more)
        if "task" in answer:
            answer = node.call("GET", f"/_tasks/{answer['task']}", wait_for_completion="true")["response"]
        return answer["total"]

    everywhere = {"multi_match": {"query": "performance"}}
    for query, count in (
        (QUERY, len(SPELLED)),
        ({"bool": {"filter": everywhere}}, 2),
        (wrapped(everywhere), 2),
        ({"query_string": {"query": "*:performance"}}, 2),
    ):
        assert taken(f"/{index_name}/_update_by_query", {"query": query}) == count
    copy = {"source": {"index": index_name, "query": QUERY}, "dest": {"index": f"{index_name}-copy"}}
    assert node.call("POST", "/_reindex", copy, slices=params.get("slices", 1))["total"] == len(SPELLED)
    assert taken(f"/{index_name}/_delete_by_query", {"query": phrase("body", "key target")}) == 0
    assert taken(f"/{index_name}/_delete_by_query", q="performance") == 2
    assert taken(f"/{index_name}/_delete_by_query", {"query": QUERY}) == len(SPELLED)
    assert set(cluster.ids(index_name, {"match_all": {}})) == PAGES.keys() - SPELLED - {"goals", "scorecard"}


def test_a_deletion_finds_nothing_in_an_index_that_maps_only_our_fields(node, index_name):
    cluster = Cluster(node)
    cluster.needs("reindex")
    create(node, index_name, {"dynamic": False})
    cluster.run("setup", index_name, "--fields", "title,body")
    load(node, index_name, PAGES)
    assert "kpi" in cluster.ids(index_name, match("spellout.meanings", "performance"))
    assert node.call("POST", f"/{index_name}/_delete_by_query", q="performance")["deleted"] == 0


def test_a_reindex_from_another_cluster_is_not_widened(twins):
    asked = {"scroll": "5s", "sort": "_doc:asc", "allow_partial_search_results": "false", "version": "false"}
    assert ids(twins.node.call("POST", f"/{twins.expanded}/_search", {"query": QUERY}, **asked)) == SPELLED


def test_a_stored_query_percolates_as_it_was_written(node, index_name):
    Cluster(node).needs("percolator")
    twins = Twins(node, index_name, {"body": text(), "alert": {"type": "percolator"}}, ["body"])
    twins.load(
        {
            "short": {"alert": match("body", "KPI")},
            "long": {"alert": match("body", "key performance indicator")},
        }
    )
    assert twins.ids({"percolate": {"field": "alert", "document": {"body": "Our KPI"}}}) == {"short"}
