"""An index under `--expand` beside a plain one with the same mapping and documents."""

from tests.support.cluster import Cluster
from tests.support.documents import create, load


def text(**options):
    return {"type": "text", **options}


def match(field, words):
    return {"match": {field: {"query": words, "operator": "and"}}}


def phrase(field, words):
    return {"match_phrase": {field: words}}


class Twins:
    def __init__(self, node, name, properties, fields=("body",), **settings):
        self.node, self.expanded, self.plain = node, name, f"{name}-plain"
        for index in (self.expanded, self.plain):
            create(node, index, {"properties": properties}, **settings)
        Cluster(node).run("setup", name, "--fields", ",".join(fields), "--expand")

    def load(self, sources):
        """A string stands for a source with only a body."""
        sources = {id: {"body": each} if isinstance(each, str) else each for id, each in sources.items()}
        load(self.node, self.plain, sources)
        load(self.node, self.expanded, sources)
        return self

    def search(self, index=None, **body):
        return self.node.call("POST", f"/{index or self.expanded}/_search", {"size": 100, **body})

    def scores(self, query, index=None):
        return {hit["_id"]: hit["_score"] for hit in self.search(index, query=query)["hits"]["hits"]}

    def ids(self, query, index=None):
        return set(self.scores(query, index))

    def highlights(self, query, index=None, **options):
        highlight = {"fields": {"*": options}}
        hits = self.search(index, query=query, highlight=highlight)["hits"]["hits"]
        return {hit["_id"]: hit.get("highlight") for hit in hits}
