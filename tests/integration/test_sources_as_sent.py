"""A pipeline would make the engine parse each source and write it anew. The write filter keeps its bytes."""

import json
import random
import re

import pytest

from tests.support.cluster import Cluster
from tests.support.documents import NDJSON, create, raw_source

NUMBERS = '"z": 1.10, "code": [0.0001, 1e3, -0, 1e999, 123456789012345678901234, 0.1234567890123456789012]'
TEXT = r'"body" : "Install the latest SP \/ caf\u00e9 \ud83d\ude00 \ud800 {[\"\\"'
WITH_TEXT, WITHOUT_TEXT = f"{{ {NUMBERS},{TEXT} }}", f"{{ {NUMBERS} }}"
OLD_OBJECT = '"spellout": {"pairs": ["SP: old"], "status": "spellout_ok", "digest": "0"}'
MAPPINGS = {"dynamic": False, "properties": {"body": {"type": "text"}, "z": {"type": "keyword"}}}
JSON = {"content-type": "application/json"}


@pytest.fixture
def index(node, index_name):
    create(node, index_name, MAPPINGS)
    Cluster(node).run("setup", index_name)
    return index_name


def put(node, path, source, headers=JSON):
    response = node.http.post(path, content=source, headers=headers)
    assert response.is_success and not response.json().get("errors"), response.text


def users_part(node, index, id="1"):
    """The stored text without our object, which must be its last member."""
    stored = raw_source(node, index, id).decode()
    assert node.sources(index, [id])[id]["spellout"]["pairs"] == ["SP: service pack"]
    return re.sub(r',"spellout":\{.*\}(?=[^}]*\}\s*$)', "", stored)


def test_every_kind_of_write_keeps_the_bytes(node, index):
    for prefix, source in (("text", WITH_TEXT), ("none", WITHOUT_TEXT)):
        put(node, f"/{index}/_doc/{prefix}1", source)
        put(node, f"/{index}/_create/{prefix}2", source)
        put(node, f"/{index}/_doc/{prefix}3?pipeline=_none", source)
        lines = f'{{"index":{{"_id":"{prefix}4"}}}}\n{source}\n{{"create":{{"_id":"{prefix}5"}}}}\n{source}\n'
        put(node, f"/{index}/_bulk?refresh", lines, NDJSON)
    assert {users_part(node, index, f"text{n}") for n in range(1, 6)} == {WITH_TEXT}
    assert {raw_source(node, index, f"none{n}").decode() for n in range(1, 6)} == {WITHOUT_TEXT}
    assert len(Cluster(node).ids(index, {"term": {"z": "1.10"}})) == 10


def test_an_update_stores_what_it_would_without_us(node, index):
    create(node, plain := f"{index}-plain", MAPPINGS)
    updates = [
        f'{{"doc": {WITH_TEXT}, "doc_as_upsert": true}}',
        f'{{"doc": {{"n": 1}}, "upsert": {WITH_TEXT}}}',
    ]
    for name in (index, plain):
        for n, update in enumerate(updates):
            put(node, f"/{name}/_update/single{n}", update)
            put(node, f"/{name}/_bulk", f'{{"update":{{"_id":"bulk{n}"}}}}\n{update}\n', NDJSON)
        put(node, f"/{name}/_doc/edited", WITHOUT_TEXT)
        put(node, f"/{name}/_bulk", f'{{"update":{{"_id":"edited"}}}}\n{{"doc":{{{TEXT}}}}}\n', NDJSON)
    for id in ("single0", "single1", "bulk0", "bulk1", "edited"):
        assert users_part(node, index, id) == raw_source(node, plain, id).decode(), id


@pytest.mark.parametrize(
    "ours",
    [
        OLD_OBJECT,
        OLD_OBJECT.replace("spellout", r"\u0073pellout", 1),
        '"spellout": null',
        '"spellout": {"meanings": ["old"], "status": null}',
        '"spellout": {"meanings": ["old"]}',
        '"spellout.status": {"a": 1}, "spellout.meanings": "old", "spellout.mentions.x": 1',
    ],
)
def test_what_a_client_sends_back_of_ours_is_replaced(node, index, ours):
    for members in ([ours, NUMBERS, TEXT], [NUMBERS, ours, TEXT], [NUMBERS, TEXT, ours]):
        put(node, f"/{index}/_doc/1", f"{{ {','.join(members)} }}")
        assert users_part(node, index) == WITH_TEXT
    put(node, f"/{index}/_doc/1", f"{{ {ours},{NUMBERS} }}")
    assert raw_source(node, index, "1").decode() == WITHOUT_TEXT


def test_a_field_of_the_users_that_has_our_name_is_left_alone(node, index):
    source = f'{{{NUMBERS}, "spellout": {{"mine": 1.10}}, "spellout.too": 2, {TEXT}}}'
    put(node, f"/{index}/_doc/1", source)
    assert raw_source(node, index, "1").decode() == source
    put(node, f"/{index}/_bulk", '{"update":{"_id":"1"}}\n{"doc":{"body":"KPI"}}\n', NDJSON)
    assert node.sources(index, "1")["1"]["spellout"] == {"mine": 1.1}


def test_any_spacing_and_comments_stay(node, index):
    pick = random.Random(9).choice
    gaps = ["", " ", "\r\n\t", '/* "spellout": {, */', "/***/", "// ,]\n"]
    tokens = ['"a"', ":", "[", "{", '"spellout"', ":", '"}"', "}", ",", "1.0", "]", ",", TEXT]
    for _ in range(20):
        before = "{" + "".join(pick(gaps) + token for token in tokens)
        after = pick(gaps) + "}" + pick(["", "\n"])
        put(node, f"/{index}/_doc/1", before + after)
        stored = raw_source(node, index, "1").decode()
        assert stored.startswith(before) and stored.endswith(after)
        added = stored.removeprefix(before + ",").removesuffix(after)
        assert json.loads(f"{{{added}}}")["spellout"]["pairs"] == ["SP: service pack"]


@pytest.mark.parametrize(
    ("format", "opening", "text", "closing"),
    [
        # Keys out of order, and a number that is one only as a float of 32 bits.
        ("cbor", b"\xbf\x61z\xfa\x3f\x8c\xcc\xcd\x61a\x42\x00\x01", b"\x64body\x75%s", b"\xff"),
        ("smile", b":)\n\x05\xfa\x80z\x28\x03\x7c\x33\x19\x4d\x80a\xc2", b"\x83body\x54%s", b"\xfb"),
    ],
    ids=["cbor", "smile"],
)
def test_binary_formats_keep_their_order_and_values(node, index, format, opening, text, closing):
    headers = {"content-type": f"application/{format}", "accept": "application/json"}
    put(node, f"/{index}/_doc/none", opening + closing, headers)
    assert raw_source(node, index, "none", format) == opening + closing
    members = opening + text % b"Install the latest SP"
    put(node, f"/{index}/_doc/1", members + closing, headers)
    assert raw_source(node, index, "1", format).startswith(members)
    assert node.sources(index, "1")["1"]["spellout"]["pairs"] == ["SP: service pack"]
    put(node, f"/{index}/_bulk", '{"update":{"_id":"1"}}\n{"doc":{"body":"Review the KPI"}}\n', NDJSON)
    assert node.sources(index, "1")["1"]["spellout"]["acronyms"] == ["KPI"]


def test_yaml_keeps_its_numbers(node, index):
    """Shown by a search, since the engine writes YAML anew for whoever reads it."""
    headers = {"content-type": "application/yaml", "accept": "application/json"}
    put(node, f"/{index}/_doc/none", "---\nz: 1.10\n", headers)
    put(node, f"/{index}/_doc/lines", "---\nz: 1.10\nbody: Install the latest SP", headers)
    put(node, f"/{index}/_doc/braces?refresh", "---\n{body: Install the latest SP}", headers)
    assert set(Cluster(node).ids(index, {"term": {"z": "1.10"}})) == {"none", "lines"}
    assert set(Cluster(node).ids(index, {"match": {"spellout.meanings": "pack"}})) == {"lines", "braces"}


def test_an_index_that_the_write_creates_keeps_them_too(node, index):
    settings = {"final_pipeline": Cluster(node).final_pipeline(index), "number_of_replicas": 0}
    template = {"index_patterns": [f"{index}-new"], "template": {"settings": settings, "mappings": MAPPINGS}}
    node.call("PUT", f"/_index_template/{index}-new", template)
    put(node, f"/{index}-new/_doc/1", WITH_TEXT)
    node.call("DELETE", f"/_index_template/{index}-new")
    assert users_part(node, f"{index}-new") == WITH_TEXT


def test_a_paused_index_keeps_them_too(node, index):
    Cluster(node).run("pause", index)
    put(node, f"/{index}/_doc/1", WITH_TEXT)
    assert raw_source(node, index, "1").decode() == WITH_TEXT


@pytest.mark.parametrize("setting", ["default_pipeline", "final_pipeline"])
def test_behind_the_users_pipeline_it_stores_what_a_plain_index_does(node, index_name, setting):
    for name in (index_name, plain := f"{index_name}-plain"):
        create(node, name, MAPPINGS, **{setting: index_name})
    node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": []})
    Cluster(node).run("setup", index_name)
    for steps in ([], [{"append": {"field": "z", "value": 2}}], [{"append": {"field": "new", "value": 2}}]):
        node.call("PUT", f"/_ingest/pipeline/{index_name}", {"processors": steps})
        for name in (index_name, plain):
            put(node, f"/{name}/_doc/1", WITH_TEXT)
        assert users_part(node, index_name) == raw_source(node, plain, "1").decode()
    assert node.sources(index_name, "1")["1"]["new"] == [2]
