"""Making indices on a node, writing to them and reading them back, by plain HTTP."""

import json

NDJSON = {"content-type": "application/x-ndjson"}


def create(node, index, mappings=None, aliases=None, **settings):
    body = {"settings": {"number_of_replicas": 0, **settings}, "mappings": mappings or {}}
    node.call("PUT", f"/{index}", body | {"aliases": aliases or {}})


def load(node, index, sources, **params):
    """`sources` by id. Searchable on return."""
    node.bulk(index, sources, refresh="true", **params)


def write(node, index, *lines, **params):
    """A _bulk request of any actions. Returns the result of each."""
    content = "".join(json.dumps(line) + "\n" for line in lines)
    response = node.http.post(f"/{index}/_bulk", content=content, headers=NDJSON, params=params)
    answer = response.raise_for_status().json()
    return [result for item in answer["items"] for result in item.values()]


def script(members):
    """An update that sets these members by a script, the only one that Elasticsearch's test build runs."""
    return {"script": {"source": "ctx._source.putAll(params)", "params": members}}


def counted(node, index, group, name):
    """One of the statistics of the index's primary shards."""
    return node.call("GET", f"/{index}/_stats/{group}")["_all"]["primaries"][group][name]


def raw_source(node, index, id, format="json", **params):
    headers = {"accept": f"application/{format}"}
    return node.http.get(f"/{index}/_source/{id}", headers=headers, params=params).raise_for_status().content


def stored(node, index):
    """Every hit by id, with its version and sequence number."""
    node.call("POST", f"/{index}/_refresh")
    body = {"size": 5000, "version": True, "seq_no_primary_term": True}
    if node.kind == "elasticsearch" and node.version >= (9, 2):
        body["_source"] = {"exclude_vectors": False}
    answer = node.call("POST", f"/{index}/_search", body, scroll="1m")
    hits = {}
    while answer["hits"]["hits"]:
        hits |= {hit["_id"]: hit for hit in answer["hits"]["hits"]}
        answer = node.call("POST", "/_search/scroll", {"scroll": "1m", "scroll_id": answer["_scroll_id"]})
    node.http.request("DELETE", "/_search/scroll", json={"scroll_id": [answer["_scroll_id"]]})
    return hits
