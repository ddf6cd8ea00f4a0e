"""An index that is set up with `--expand`, beside a plain one with the same mapping and documents."""

from tests.support.cluster import Cluster
from tests.support.documents import create, load
from tests.support.wiki import WIKI

# Each of these has only one form, so that a plain search for the other misses it.
PAGES = {row["id"]: {"title": row["title"], "body": row["body"]} for row in WIKI} | {
    "sp-patch": {"title": "Tonight", "body": "Install the latest SP on the server and reboot."},
    "sp-site": {"title": "Files", "body": "Upload it to the SP document library on the team site."},
    "kpi": {"title": "Review", "body": "The KPI target on the dashboard was missed this quarter."},
}
OPTED_OUT = {"stats": ["spellout-off"]}


def text(**options):
    return {"type": "text", **options}


def match(field, words, **options):
    return {"match": {field: {"query": words, "operator": "and", **options}}}


def phrase(field, words):
    return {"match_phrase": {field: words}}


def ids(answer):
    assert answer["_shards"]["failed"] == 0, answer["_shards"]
    return {hit["_id"] for hit in answer["hits"]["hits"]}


class Twins:
    def __init__(self, node, name, properties=None, fields=("title", "body"), **settings):
        self.node, self.expanded, self.plain = node, name, f"{name}-plain"
        for index in (self.expanded, self.plain):
            create(node, index, {"properties": properties or {each: text() for each in fields}}, **settings)
        Cluster(node).run("setup", name, "--fields", ",".join(fields), "--expand")

    def load(self, sources=PAGES):
        for index in (self.expanded, self.plain):
            load(self.node, index, sources)
        return self

    def search(self, query, index=None, **body):
        body = {"size": 100, "query": query, **body}
        return self.node.call("POST", f"/{index or self.expanded}/_search", body)

    def ids(self, query, index=None, **body):
        return ids(self.search(query, index, **body))

    def hits(self, query, index=None, **body):
        """All that an application sees of them, but for our object and the index's name."""
        answer = self.search(query, index, _source=False, **body)
        assert answer["_shards"]["failed"] == 0, answer["_shards"]
        return [{key: hit[key] for key in hit.keys() - {"_index"}} for hit in answer["hits"]["hits"]]

    def highlights(self, query, index=None, **options):
        hits = self.hits(query, index, highlight={"fields": {"*": options}})
        return {hit["_id"]: hit.get("highlight") for hit in hits}


def check_document_rules(node, index, log_in_with, *other_rules):
    """`log_in_with(rule)` gives httpx's options for a user who may see the documents that the rule finds.

    `other_rules` each find just the page "kpi".
    """
    properties = {"title": text(index_options="freqs"), "body": text(), "groups": text()}
    groups = {"kpi": "KPI", "sp-patch": "KPI", "scorecard": "key performance indicator"}
    create(node, index, {"properties": properties | {"shelf": {"type": "keyword"}}})
    Cluster(node).run("setup", index, "--expand")
    alike = {"title": "KPI", "shelf": "one"}
    load(node, index, {id: page | alike | {"groups": groups.get(id)} for id, page in PAGES.items()})

    def found(rule, *queries):
        user = log_in_with(rule)
        answers = (node.http.post(f"/{index}/_search", json={"query": query}, **user) for query in queries)
        return [ids(answer.raise_for_status().json()) for answer in answers]

    # The last fails once it is widened, and is tried again.
    queries = (
        {"match_all": {}},
        match("body", "KPI"),
        {"multi_match": {"query": "KPI"}},
        phrase("title", "KPI"),
    )
    assert found(match("body", "KPI"), *queries) == [{"goals", "kpi"}] * 4
    for rule in other_rules:
        assert found(rule, *queries) == [{"kpi"}] * 4
    meanings = match("body", "service pack"), match("body", "key performance indicator")
    assert found(match("groups", "KPI"), *meanings) == [{"sp-patch"}, {"kpi"}]

    # The inner hits of a collapse come from a second search, which security must not make us widen.
    collapse = {"field": "shelf", "inner_hits": {"name": "all", "size": 100}}
    for rule, body in (({"match_all": {}}, OPTED_OUT), *((rule, {}) for rule in other_rules)):
        body = {"query": match("body", "KPI"), "collapse": collapse, **body}
        answer = node.http.post(f"/{index}/_search", json=body, **log_in_with(rule)).raise_for_status().json()
        (hit,) = answer["hits"]["hits"]
        assert {each["_id"] for each in hit["inner_hits"]["all"]["hits"]["hits"]} - {"goals"} == {"kpi"}
