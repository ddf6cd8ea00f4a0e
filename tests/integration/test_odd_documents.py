"""Odd documents fare as they do on a plain index, and none hangs a write."""

import random

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import NDJSON, create, write

METADATA = ["_routing", "_id", "_index", "_version", "_version_type", "_if_seq_no", "_if_primary_term"]
NAMES = [*METADATA, "_source", "_ingest", "_type", "title", "a.b", "a", "", ".", " ", r"\ud800", "spellouts"]
VALUES = [
    "5",
    '"x"',
    '"1"',
    '"external"',
    "-1.50",
    "null",
    "true",
    "[]",
    "{}",
    '[[null,"KPI"]]',
    '{"b":"KPI"}',
]
VALUES += ["1e99", "9" * 30, r'"\ud800 KPI \u0000"', "[" * 50 + "]" * 50]
MAPPINGS = {"dynamic": False, "properties": {"body": {"type": "text"}}}


def odd_sources(count):
    chance = random.Random(9)
    yield from ('{"body":"KPI","_routing":5}', '{"body":"KPI","_if_seq_no":"x"}', "{}")
    yield '{"body":"KPI","_if_primary_term":"1"}'
    yield from ('{"body":"KPI",}', '{"body":"KPI","body":"SP"}', '{"body":"KPI', '{"body":NaN}')
    yield '{"body":' + "[ " * 900 + '"KPI"' + "]" * 900 + "}"
    for _ in range(count):
        members = [f'"{name}":{chance.choice(VALUES)}' for name in chance.sample(NAMES, chance.randint(1, 2))]
        text = chance.choice(['"KPI"', '"KPI"', chance.choice(VALUES)])
        yield f'{{"body":{text},{",".join(members)}}}'


def outcome(node, index, id, source):
    """Alone, and between two ordinary documents: the statuses, and the user's part of what is stored."""
    single = node.http.put(
        f"/{index}/_doc/{id}", content=source, headers={"content-type": "application/json"}
    )
    sources = {f"{id}-before": '{"body":"SP"}', f"{id}-odd": source, f"{id}-after": '{"body":"SP"}'}
    lines = "".join(f'{{"index":{{"_id":"{name}"}}}}\n{text}\n' for name, text in sources.items())
    bulk = node.http.post(f"/{index}/_bulk", content=lines, headers=NDJSON)
    statuses = [item["index"]["status"] for item in bulk.json().get("items", [])]
    found = node.call("POST", f"/{index}/_mget", {"ids": [id, *sources]})["docs"]
    kept = [(each.get("_routing"), each.get("_source", {}) | {"spellout": None}) for each in found]
    return single.status_code, bulk.status_code, statuses, kept


def indexing_memory(node):
    (stats,) = node.call("GET", "/_nodes/stats/indexing_pressure")["nodes"].values()
    return stats["indexing_pressure"]["memory"]["current"]["coordinating_in_bytes"]


def test_odd_documents_fare_as_on_a_plain_index(node, index_name):
    create(node, plain := f"{index_name}-plain", MAPPINGS)
    create(node, index_name, MAPPINGS)
    Cluster(node).run("setup", index_name, "--fields", "body")
    seen = set()
    for n, source in enumerate(odd_sources(40)):
        expected = outcome(node, plain, str(n), source)
        assert outcome(node, index_name, str(n), source) == expected, source
        seen.add(expected[0])
    assert {201, 400} <= seen
    assert indexing_memory(node) == 0


def test_a_source_that_is_no_object_is_refused(node, index_name):
    Cluster(node).run("setup", index_name)
    plain, ours = (node.http.put(f"/{index_name}{end}/_doc/1", json=[]) for end in ("-plain", ""))
    assert ours.status_code == plain.status_code == 400


def test_in_a_pipeline_of_the_users_an_odd_document_fails_alone(node, index_name):
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"spellout": {"fields": ["body"]}}]})
    create(node, index_name, MAPPINGS, default_pipeline=index_name)
    odd = {"body": "KPI", "_routing": 5}
    results = write(node, index_name, {"index": {}}, odd, {"index": {}}, {"body": "KPI"})
    assert [result["status"] for result in results] == [400, 201]
    assert node.http.post(f"/{index_name}/_doc", json=odd).status_code == 400
    assert indexing_memory(node) == 0


@pytest.mark.parametrize("count", [1, 2])
def test_a_write_that_a_later_processor_spoils_is_answered(node, index_name, count):
    steps = [{"spellout": {"fields": ["body"]}}, {"append": {"field": "_version_type", "value": 1}}]
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": steps})
    create(node, index_name, MAPPINGS, final_pipeline=index_name)
    lines = '{"index":{}}\n{"body":"KPI"}\n' * count
    answer = node.http.post(f"/{index_name}/_bulk", content=lines, headers=NDJSON).json()
    assert "error" in answer or answer["errors"]
