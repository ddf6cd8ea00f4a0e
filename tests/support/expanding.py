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
