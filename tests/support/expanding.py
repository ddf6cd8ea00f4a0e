"""An expanded index beside a plain one with the same mapping and documents."""

from spellout.corpus.source import document_from_source
from spellout.indexed.fields import index_fields
from tests.support.cluster import Cluster
from tests.support.documents import create, load


def text(**options):
    return {"type": "text", **options}


def match(field, words):
    return {"match": {field: {"query": words, "operator": "and"}}}


def phrase(field, words):
    return {"match_phrase": {field: words}}


def terms(node, index, id, field, **params):
    """Each token of a field with term vectors, as (position, term, start, end), in order."""
    vectors = node.call("GET", f"/{index}/_termvectors/{id}", fields=field, realtime="false", **params)
    return sorted(
        (token["position"], term, token["start_offset"], token["end_offset"])
        for term, about in vectors["term_vectors"].get(field, {"terms": {}})["terms"].items()
        for token in about["tokens"]
    )


class Twins:
    """With an `annotator`, the objects are made here and not by the node's."""

    def __init__(self, node, name, properties, fields=("body",), annotator=None, **settings):
        self.node, self.expanded, self.plain = node, name, f"{name}-plain"
        self._fields, self._annotator = fields, annotator
        for index in (self.expanded, self.plain):
            create(node, index, {"properties": properties}, **settings)
        mode = "--no-plugin" if annotator else "--expand"
        Cluster(node).run("setup", name, "--fields", ",".join(fields), mode)

    def load(self, sources):
        """A string stands for a source with only a body."""
        sources = {id: {"body": each} if isinstance(each, str) else each for id, each in sources.items()}
        load(self.node, self.plain, sources)
        load(self.node, self.expanded, {id: self.annotated(source) for id, source in sources.items()})
        return self

    def annotated(self, source):
        if not self._annotator:
            return source
        document = document_from_source("", source, self._fields)
        return source | {"spellout": index_fields(self._annotator, [document], expand=True)[0]}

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
