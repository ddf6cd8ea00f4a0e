from dataclasses import replace

import pytest

from spellout.engine.connection import connect
from spellout.engine.scan import Slice
from spellout.errors import EngineError, InputError
from spellout.reindex import ledger
from spellout.reindex.copy_index import VECTORS_EXCLUDED
from spellout.reindex.job import Job
from spellout.reindex.move import move
from tests.support.cluster import retouched
from tests.support.documents import create, load, stored, write
from tests.support.moving import fail
from tests.support.reindexing import (
    GOALS,
    KPI,
    PAGES,
    PAIRS,
    SHAREPOINT,
    SHARING,
    interrupted,
    own_fields,
    pairs,
    run,
)


def test_the_copy_takes_over_with_the_aliases_settings_and_pipeline(node, wiki):
    team = {"filter": {"term": {"team": "a"}}, "index_routing": "a", "search_routing": "a,b"}
    aliases = {wiki.alias: {"is_write_index": True}, f"{wiki.alias}-team": team}
    analysis = {"analyzer": {"own": {"tokenizer": "standard"}}}
    mappings = {"_meta": {"owner": "search"}, "properties": {"body": {"type": "text", "analyzer": "own"}}}
    wiki.make(plugin=True, aliases=aliases, mappings=mappings, analysis=analysis, number_of_shards=2)
    before = node.call("GET", f"/{wiki.old}", flat_settings=True)[wiki.old]

    result = run(node, wiki.model, wiki.alias, "--to", wiki.new, "--pause-writes")

    assert result.returncode == 0, result.stderr
    after = node.call("GET", f"/{wiki.new}", flat_settings=True)[wiki.new]
    assert (after["aliases"], after["mappings"]) == (before["aliases"], before["mappings"])
    differing = {key for key, _ in before["settings"].items() ^ after["settings"].items()}
    # The copy is told its source's default for vectors.
    assert differing - {VECTORS_EXCLUDED, "index.creation_date"} == {"index.uuid", "index.provided_name"}
    assert wiki.live == [wiki.new] and wiki.is_blocked
    load(node, wiki.alias, {"later": GOALS})
    assert pairs(node, wiki.alias) == PAIRS | {"later": KPI}
    assert wiki.move() is None


def test_external_versions_routing_and_vectors_are_kept(node, wiki):
    vector = {"type": "dense_vector", "dims": 3} if node.kind == "elasticsearch" else {"type": "float"}
    wiki.make(number_of_shards=3, mappings={"properties": {"vector": vector}})
    page = GOALS | {"vector": [0.5, 0.25, 1.0], "big": 2**63 - 1}
    write(
        node,
        wiki.old,
        {"index": {"_id": "x", "routing": "r", "version": 77, "version_type": "external"}},
        page,
    )

    wiki.move()

    copied = stored(node, wiki.new)["x"]
    assert (copied["_version"], copied["_routing"]) == (77, "r")
    assert own_fields(node, wiki.new) == PAGES | {"x": page}


def test_pipelines_do_not_run_on_the_copied_documents(node, wiki):
    node.call(
        "PUT", f"/_ingest/pipeline/{wiki.alias}", {"processors": [{"append": {"field": "n", "value": 1}}]}
    )
    wiki.make(plugin=True, default_pipeline=wiki.alias, final_pipeline=wiki.alias)
    wiki.move(pause_writes=False)
    load(node, wiki.alias, {"between": GOALS})

    wiki.move()

    load(node, wiki.alias, {"after": GOALS})
    assert {tuple(source["n"]) for source in own_fields(node, wiki.new).values()} == {(1, 1)}


def test_the_last_writes_before_the_pause_reach_the_copy(node, wiki):
    nested = {"properties": {"notes": {"type": "nested"}}}
    many = {str(n): {"body": "Soup.", "notes": [{"n": 1}, {"n": 2}]} for n in range(4200)}
    wiki.make(PAGES | many, mappings=nested, gc_deletes="-1")
    load(node, wiki.old, {"patching": GOALS})

    def last_writes():
        node.call("PUT", f"/{wiki.old}/_mapping", {"properties": {"code": {"type": "keyword"}}})
        deletions = ({"delete": {"_id": id}} for id in ("goals", "4000", "patching"))
        again = ({"index": {"_id": "patching"}}, SHARING, {"index": {"_id": "7"}}, GOALS | {"code": 1})
        write(node, wiki.alias, *deletions, *again, {"index": {"_id": "new"}}, SHARING)

    moved = wiki.move(interrupted(node, "_block", last_writes))

    assert own_fields(node, wiki.new) == own_fields(node, wiki.old)
    assert pairs(node, wiki.new)["patching"] == SHAREPOINT
    assert stored(node, wiki.new)["patching"]["_version"] == 1
    assert (moved.tally.read, moved.tally.deleted) == (len(PAGES | many) + 3, 2)
    assert node.call("GET", f"/{wiki.new}")[wiki.new]["mappings"]["properties"]["code"] == {"type": "keyword"}


def test_an_edit_whose_arrival_is_seen_a_round_before_its_departure_is_kept(node, wiki, monkeypatch):
    monkeypatch.setattr(ledger, "FAN_OUT", 4)
    wiki.make({str(n): GOALS for n in range(21)})
    engine = connect(node.url)
    # The addition makes the last bucket differ. The edit falls between the coarse look and the fine one.
    writes = [(b'"max"', "added"), (b'"interval": 1,', "0")]

    def send(method, target, body, content_type):
        if writes and writes[0][0] in (body or b""):
            load(node, wiki.old, {writes.pop(0)[1]: SHARING})
        return engine.send(method, target, body, content_type)

    wiki.move(replace(engine, send=send))

    assert writes == []
    assert own_fields(node, wiki.new) == own_fields(node, wiki.old)


def test_without_consent_nothing_is_blocked_and_a_rerun_writes_only_the_difference(node, wiki):
    wiki.make(gc_deletes="-1")

    wiki.move(interrupted(node, "_block", fail), pause_writes=False)
    assert wiki.live == [wiki.old] and not wiki.is_blocked
    assert pairs(node, wiki.new) == PAIRS

    # Made anew, so that only its text tells it from the copied one.
    write(node, wiki.old, {"delete": {"_id": "lunch"}}, {"index": {"_id": "lunch"}}, GOALS)
    write(node, wiki.old, {"delete": {"_id": "goals"}})
    tally = wiki.move().tally
    assert (tally.written, tally.deleted) == (1, 1)
    assert own_fields(node, wiki.alias) == own_fields(node, wiki.old)


def test_slices_copy_and_a_whole_run_finishes(node, wiki):
    wiki.make({str(n): GOALS for n in range(50)})

    written = [wiki.move(pause_writes=False, part=Slice(n, 2)).tally.written for n in (1, 2)]

    assert sum(written) == 50 and all(written)
    assert wiki.move().tally.written == 0
    assert wiki.live == [wiki.new]


def test_a_rerun_keeps_a_document_whose_routing_changed_within_its_shard(node, wiki):
    wiki.make(number_of_shards=1, refresh_interval="-1")
    write(node, wiki.old, {"index": {"_id": "x", "routing": "a"}}, GOALS)
    wiki.move(pause_writes=False)
    write(node, wiki.old, {"index": {"_id": "x", "routing": "b"}}, SHARING)

    wiki.move(pause_writes=False)

    assert stored(node, wiki.new)["x"]["_routing"] == "b"


def test_under_segment_replication_only_primaries_are_read(node, wiki):
    if node.kind != "opensearch":
        pytest.skip("only OpenSearch replicates segments")
    wiki.make(number_of_shards=2, **{"replication.type": "SEGMENT"})
    engine, searches = connect(node.url), []

    def send(method, target, *rest):
        if target.startswith((f"/{wiki.old}/_search", f"/{wiki.new}/_search")):
            searches.append(target)
        return engine.send(method, target, *rest)

    wiki.move(replace(engine, send=send), pause_writes=False, part=Slice(1, 2))
    wiki.move(replace(engine, send=send))

    assert searches and all("_primary" in target for target in searches)
    assert pairs(node, wiki.new) == PAIRS


@pytest.mark.parametrize("owner", ["lifecycle", "plugins.index_state_management"])
def test_the_copy_of_an_index_that_rolls_over_needs_a_numbered_name(node, wiki, owner):
    wiki.make()

    # These builds lack the modules that define the setting.
    def add_setting(answer):
        answer.get(wiki.old, {}).get("settings", {})[f"index.{owner}.rollover_alias"] = wiki.alias

    with pytest.raises(InputError, match=f"like {wiki.new}-000001"):
        wiki.move(retouched(node, "flat_settings", add_setting))
    assert node.http.head(f"/{wiki.new}").status_code == 404

    wiki.new += "-000008"
    wiki.move(pause_writes=False, part=Slice(1, 2))
    assert wiki.move(retouched(node, "flat_settings", add_setting)).aliases == (wiki.alias,)


def test_a_copy_that_does_not_match_is_not_switched_to(node, wiki):
    wiki.make()
    stray_write = interrupted(node, "_block", lambda: load(node, wiki.new, {"stray": GOALS}))

    with pytest.raises(EngineError, match="does not match"):
        wiki.move(stray_write)

    assert wiki.live == [wiki.old] and not wiki.is_blocked


def test_a_failed_document_stops_the_switch(node, wiki):
    number = {"type": "integer", "ignore_malformed": True}
    wiki.make(PAGES | {"broken": {"count": "many"}}, mappings={"properties": {"count": number}})
    node.call("PUT", f"/{wiki.old}/_mapping", {"properties": {"count": number | {"ignore_malformed": False}}})

    assert wiki.move().tally.failed == 1
    assert wiki.live == [wiki.old] and not wiki.is_blocked


def test_it_never_writes_into_an_index_that_is_somebody_elses(node, wiki):
    wiki.make()
    load(node, wiki.new, {"theirs": GOALS})

    with pytest.raises(InputError, match="not spellout's copy"):
        wiki.move()

    assert pairs(node, wiki.new) == {"theirs": None}


def test_a_copy_that_has_gone_into_use_is_not_filled_again(node, wiki):
    wiki.make()
    wiki.move(pause_writes=False)
    load(node, wiki.new, {"theirs": GOALS})

    with pytest.raises(InputError, match="in use"):
        wiki.move()

    assert "theirs" in stored(node, wiki.new)


@pytest.mark.parametrize("kind", ["_index_template", "_template"])
def test_a_template_may_not_put_the_copy_in_a_live_alias(node, wiki, kind):
    wiki.make()
    joins = {"aliases": {wiki.alias: {}}}
    body = {"index_patterns": [wiki.new]} | (joins if kind == "_template" else {"template": joins})
    node.call("PUT", f"/{kind}/{wiki.alias}", body)

    with pytest.raises(InputError, match="template"):
        wiki.move()

    assert wiki.live == [wiki.old]


def test_what_cannot_be_switched_is_refused_before_any_copying(node, wiki):
    wiki.make(aliases={})
    job = Job(connect(node.url), wiki.model)
    with pytest.raises(InputError, match="no alias"):
        move(job, wiki.old, wiki.new, pause_writes=True)
    create(node, f"{wiki.old}-2")
    with pytest.raises(InputError, match="one plain index"):
        move(job, f"{wiki.old}*", wiki.new)
    with pytest.raises(InputError, match="spellout setup"):
        move(job, f"{wiki.old}-2", wiki.new)

    assert node.http.head(f"/{wiki.new}").status_code == 404
