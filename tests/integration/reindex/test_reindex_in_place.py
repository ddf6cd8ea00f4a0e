from dataclasses import replace

import pytest

from spellout.engine.backoff import Backoff
from spellout.engine.connection import connect
from spellout.engine.scan import Slice
from spellout.errors import EngineError, InputError
from spellout.model.decisions import record_decisions
from spellout.reindex import job as jobs
from spellout.reindex import reading, rewriting
from spellout.reindex.in_place import reindex
from spellout.reindex.job import Job
from spellout.setup.commands import pause, resume, set_up
from spellout.setup.nodes import OtherModelError, served_model
from spellout.setup.record import Record
from tests.support.cluster import Cluster
from tests.support.documents import create, load, stored, write
from tests.support.reindexing import (
    GOALS,
    KPI,
    NO_KPI,
    PAGES,
    PAIRS,
    PATCHING,
    SERVICE_PACK,
    SHAREPOINT,
    SHARING,
    Notes,
    before_writing,
    interrupted,
    own_fields,
    pairs,
    run,
    seq_nos,
    unannotated_index,
)
from tests.support.service import wait_until


def test_it_adds_our_fields_only_and_a_second_run_does_nothing(node, index_name, job):
    pages = PAGES | {"picture": {"size": [640, 480]}, 'odd id/"é"': GOALS | {"note": "\U0001f600 \ud83d"}}
    unannotated_index(node, index_name, pages, mappings={"dynamic": False})

    first = reindex(job(), index_name)
    after_first = seq_nos(node, index_name)
    second = reindex(job(), index_name)

    assert pairs(node, index_name) == PAIRS | {"picture": None, 'odd id/"é"': KPI}
    assert own_fields(node, index_name) == pages
    assert (first.written, second.written) == (5, 0)
    assert seq_nos(node, index_name) == after_first


def test_it_gives_what_the_pipeline_gives(node, index_name, job):
    unannotated_index(node, index_name, plugin=True)
    load(node, index_name, {"twin": PATCHING})

    assert reindex(job(), index_name).written == len(PAGES)
    sources = node.sources(index_name, ["patching", "twin"])
    assert sources["patching"] == sources["twin"]


def test_the_users_pipelines_do_not_run_again(node, index_name, job):
    node.call(
        "PUT", f"/_ingest/pipeline/{index_name}", {"processors": [{"append": {"field": "n", "value": 1}}]}
    )
    unannotated_index(node, index_name, plugin=True, default_pipeline=index_name, final_pipeline=index_name)

    assert reindex(job(), index_name).written == len(PAGES)
    assert own_fields(node, index_name)["goals"]["n"] == [1, 1]


def test_a_glossary_edit_rewrites_only_the_documents_that_use_the_acronym(node, index_name, model, job):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    before = seq_nos(node, index_name)
    record_decisions(model, [NO_KPI])

    preview = run(node, model, index_name, "--dry-run")
    assert preview.stdout.split("\n")[0].split() == [
        "1",
        "KPI:",
        "key",
        "performance",
        "indicator",
        "->",
        "(none)",
    ]
    assert "would write 1." in preview.stdout
    assert seq_nos(node, index_name) == before

    reindex(job(), index_name)
    assert [id for id, seq_no in seq_nos(node, index_name).items() if seq_no != before[id]] == ["goals"]
    assert pairs(node, index_name) == PAIRS | {"goals": []}
    assert reindex(job(), index_name).written == 0


def test_it_finds_the_edits_that_skipped_the_pipeline(node, index_name, job):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    emptied = {"doc": {"title": None, "body": None}}
    write(
        node,
        index_name,
        {"update": {"_id": "patching"}},
        {"doc": GOALS},
        {"update": {"_id": "goals"}},
        emptied,
    )

    assert reindex(job(), index_name).written == 2
    assert pairs(node, index_name) == PAIRS | {"patching": KPI, "goals": []}


def test_an_edit_or_deletion_between_the_read_and_the_write_wins(node, index_name, job, engine):
    unannotated_index(node, index_name, {"x": GOALS}, number_of_shards=3)
    load(node, index_name, PAGES, routing="team")

    def edit(source):
        return lambda: write(node, index_name, {"index": {"_id": "patching", "routing": "team"}}, source)

    def delete():
        edit(GOALS)()
        write(node, index_name, {"delete": {"_id": "goals", "routing": "team"}})

    tally = reindex(job(before_writing(engine, delete, edit(SHARING))), index_name)

    assert pairs(node, index_name) == {"patching": SHAREPOINT, "sharing": SHAREPOINT, "lunch": [], "x": KPI}
    assert own_fields(node, index_name)["patching"] == SHARING
    assert stored(node, index_name)["patching"]["_routing"] == "team"
    assert tally.failed == 0


def test_a_document_that_is_never_left_alone_is_reported(node, index_name, job, monkeypatch):
    monkeypatch.setattr(rewriting, "AFTER_CONFLICTS", Backoff(retries=2, first_seconds=0))
    unannotated_index(node, index_name)
    edits = [lambda: write(node, index_name, {"index": {"_id": "goals"}}, GOALS)] * 3
    progress = Notes()

    tally = reindex(job(before_writing(connect(node.url), *edits), progress=progress), index_name)

    assert (tally.written, tally.failed) == (3, 1)
    assert "'goals'" in progress.notes[0]


def test_failed_ids_are_named_and_the_exit_is_not_zero(node, index_name, model):
    number = {"type": "integer", "ignore_malformed": True}
    pages = PAGES | {"broken": GOALS | {"count": "many"}}
    unannotated_index(node, index_name, pages, mappings={"properties": {"count": number}})
    node.call(
        "PUT", f"/{index_name}/_mapping", {"properties": {"count": number | {"ignore_malformed": False}}}
    )

    result = run(node, model, index_name)

    assert result.returncode == 1
    assert "Failed: 'broken'" in result.stderr and "Traceback" not in result.stderr
    assert pairs(node, index_name) == PAIRS | {"broken": None}


def test_a_full_disk_is_named_at_once(node, index_name, job):
    unannotated_index(node, index_name)

    def flood():
        node.call("PUT", f"/{index_name}/_settings", {"index.blocks.read_only_allow_delete": True})

    with pytest.raises(EngineError, match="disk is full"):
        reindex(job(before_writing(connect(node.url), flood)), index_name)
    with pytest.raises(EngineError, match="disk is full"):
        reindex(job(), f"{index_name}*")


def test_slices_share_the_documents_out(node, index_name, job):
    unannotated_index(node, index_name, {str(n): GOALS for n in range(200)}, number_of_shards=2)

    read = [reindex(job(part=Slice(n, 3), batch_size=30), index_name).read for n in (1, 2, 3)]

    assert sum(read) == 200 and all(read)
    assert set(map(tuple, pairs(node, index_name).values())) == {tuple(KPI)}


def test_the_rate_spaces_the_pages_out(node, index_name, job, monkeypatch):
    unannotated_index(node, index_name, {str(n): GOALS for n in range(30)})

    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def sleep(self, seconds):
            self.now += seconds

    monkeypatch.setattr(jobs, "time", clock := Clock())

    assert reindex(job(rate=4), index_name).written == 30
    assert clock.now == 7.5


def test_a_pattern_skips_and_reports_what_it_cannot_write(node, index_name, job):
    for suffix in ("live", "frozen", "closed"):
        unannotated_index(node, f"{index_name}-{suffix}")
    load(node, f"{index_name}-other", PAGES)
    node.call("PUT", f"/{index_name}-frozen/_block/write")
    node.call("POST", f"/{index_name}-closed/_close")
    progress = Notes()

    assert reindex(job(progress=progress), f"{index_name}-*").written == len(PAGES)
    assert progress.notes == [
        f"Skipped {index_name}-closed: it is closed.",
        f"Skipped {index_name}-frozen: it is read-only (index.blocks.write).",
        f"Skipped {index_name}-other: it is not set up.",
    ]
    with pytest.raises(EngineError, match="spellout setup"):
        reindex(job(), f"{index_name}-other")


def test_an_index_that_is_deleted_meanwhile_is_skipped_and_stays_deleted(node, index_name, job, engine):
    for suffix in "abc":
        unannotated_index(node, f"{index_name}-{suffix}")
    progress = Notes()

    def expire():
        node.call("DELETE", f"/{index_name}-a,{index_name}-b")

    reindex(job(before_writing(engine, expire), progress=progress), f"{index_name}-*")

    assert list(node.call("GET", f"/{index_name}-*")) == [f"{index_name}-c"]
    assert pairs(node, f"{index_name}-c") == PAIRS
    assert progress.notes == [f"Skipped {index_name}-{suffix}: it was deleted meanwhile." for suffix in "ab"]


def test_a_field_of_the_users_named_spellout_is_never_overwritten(node, index_name, model):
    unannotated_index(node, index_name)
    theirs = {"own": GOALS | {"spellout": {"by": "hand"}}, "no text": {"spellout": {"by": "hand"}}}
    load(node, index_name, theirs)

    for options in (["--dry-run"], []):
        outcome = Cluster(node).attempt("reindex", index_name, "--model", model, *options)
        assert "Failed: 'own'" in outcome.stderr and "no text" not in outcome.stderr

    assert outcome.error and node.sources(index_name, theirs) == theirs
    assert pairs(node, index_name)["goals"] == KPI


def test_a_run_stops_when_the_index_is_torn_down(node, index_name, job):
    unannotated_index(node, index_name)
    engine = interrupted(node, "scroll=", lambda: Cluster(node).run("teardown", index_name))

    with pytest.raises(EngineError, match="has changed"):
        reindex(job(engine), index_name)
    assert pairs(node, index_name) == dict.fromkeys(PAGES)


@pytest.mark.parametrize("step", ["_mget", "_bulk"])
def test_a_run_that_fails_frees_its_cursor_at_once(node, index_name, job, step):
    unannotated_index(node, index_name, {str(n): GOALS for n in range(40)})
    engine, methods = connect(node.url), []

    def send(method, target, *rest):
        if step in target:
            raise EngineError("The line went dead.")
        methods.append(method)
        return engine.send(method, target, *rest)

    # While the error is held, so are the frames that it came through.
    with pytest.raises(EngineError) as held:
        reindex(job(replace(engine, send=send), batch_size=1), index_name)
    assert "DELETE" in methods, held


def test_requests_for_large_documents_are_bounded_by_bytes(node, index_name, job, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 20_000)
    large = {str(n): GOALS | {"blob": "x" * 5_000} for n in range(60)}
    unannotated_index(node, index_name, large, mappings={"dynamic": False})
    engine, sizes = connect(node.url), []

    def send(method, target, body, content_type):
        status, answer = engine.send(method, target, body, content_type)
        if "_ingest" not in target:  # The list of pipelines grows with every test on this node.
            sizes.extend([len(body or b""), len(str(answer))])
        return status, answer

    assert reindex(job(replace(engine, send=send)), index_name).written == 60
    assert max(sizes) < 30_000


def test_a_filtered_alias_limits_it(node, index_name, job):
    unannotated_index(
        node, index_name, aliases={f"{index_name}-goals": {"filter": {"ids": {"values": "goals"}}}}
    )

    reindex(job(), f"{index_name}-goals")

    assert pairs(node, index_name) == dict.fromkeys(PAGES) | {"goals": KPI}


def test_a_data_stream_is_annotated_in_its_backing_indices(node, index_name, job, engine):
    template = {"index_patterns": [index_name], "data_stream": {}}
    node.call("PUT", f"/_index_template/{index_name}", template)
    for id in ("patching", "goals"):
        write(node, index_name, {"create": {"_id": id}}, PAGES[id] | {"@timestamp": "2025-01-01"})
        node.call("POST", f"/{index_name}/_rollover")
    set_up(connect(node.url), index_name, plugin=False)

    reindex(job(engine), index_name)

    assert pairs(node, index_name) == {"patching": SERVICE_PACK, "goals": KPI}
    Cluster(node).run("teardown", index_name)
    assert pairs(node, index_name) == {"patching": None, "goals": None}


@pytest.mark.parametrize("source", [{"enabled": False}, {"excludes": ["vector"]}, {"includes": ["body"]}])
def test_an_index_without_its_whole_source_is_refused(node, index_name, job, source):
    # As an earlier release could set it up.
    record = {"spellout": Record(("body",), plugin=False).to_json()}
    create(node, index_name, mappings={"_source": source, "_meta": record})
    load(node, index_name, PAGES)
    before = seq_nos(node, index_name)

    with pytest.raises(EngineError, match="_source"):
        reindex(job(), index_name)
    assert seq_nos(node, index_name) == before


def test_it_stops_rather_than_fight_an_annotator_with_another_model(
    node, index_name, model, job, monkeypatch
):
    monkeypatch.setattr("spellout.setup.nodes.WHILE_IT_RELOADS", Backoff(retries=0))
    unannotated_index(node, index_name, plugin=True)
    record_decisions(model, [NO_KPI])

    with pytest.raises(OtherModelError, match="spellout serve"):
        reindex(job(), index_name)
    assert reindex(job(), index_name, dry_run=True).written == len(PAGES)
    assert pairs(node, index_name) == dict.fromkeys(PAGES)


def test_without_a_model_it_does_not_wipe_what_a_model_wrote(node, index_name, job):
    unannotated_index(node, index_name)
    reindex(job(), index_name)

    with pytest.raises(InputError, match="--model"):
        reindex(Job(connect(node.url), None), index_name)
    assert pairs(node, index_name) == PAIRS


def test_it_heals_after_a_pause(node, index_name, job):
    engine = connect(node.url)
    set_up(engine, index_name)
    load(node, index_name, PAGES)
    pause(engine, index_name)
    load(node, index_name, {"new": SHARING})
    node.call("POST", f"/{index_name}/_update/patching", {"doc": GOALS})
    resume(engine, index_name)

    reindex(job(), index_name)

    assert pairs(node, index_name) == PAIRS | {"new": SHAREPOINT, "patching": KPI}


def test_it_heals_what_was_written_while_the_annotator_was_down(node, index_name, job, annotator_service):
    set_up(connect(node.url), index_name)
    annotator_service.kill()
    try:
        load(node, index_name, PAGES)
        statuses = {hit["_source"]["spellout"]["status"] for hit in stored(node, index_name).values()}
        reindex(job(), index_name)
    finally:
        annotator_service.start()
        wait_until(lambda: served_model(connect(node.url)).id)

    assert statuses == {"~spellout_pending"}
    assert pairs(node, index_name) == PAIRS


def test_our_object_without_its_status_is_still_ours(node, index_name, cluster, model):
    sent_back = GOALS | {"spellout": {"pairs": ["KPI: old"], "status": None}}
    cluster.run("setup", index_name, "--no-plugin")
    load(node, index_name, {"goals": sent_back})
    cluster.run("reindex", index_name, "--model", model)
    assert pairs(node, index_name) == {"goals": KPI}
