"""No meaning outlives its text: what `reindex` finds, and what `status` says of it."""

import json
import re
from pathlib import Path

import pytest

from spellout import learn
from spellout.engine.connection import connect
from spellout.errors import InputError
from spellout.model.decisions import record_decisions
from spellout.reindex import freshness
from spellout.reindex.in_place import reindex
from spellout.setup.commands import set_up
from spellout.setup.record import Record
from tests.support.documents import create, load, stored, write
from tests.support.reindexing import GOALS, KPI, NO_KPI, PAGES, PAIRS, pairs, seq_nos, unannotated_index
from tests.support.wiki import WIKI, write_rows

RELEASED = Path(__file__).parents[2] / "stored/format-1/indexed.jsonl"


def update(node, index, **changes):
    write(
        node,
        index,
        *(line for id, doc in changes.items() for line in ({"update": {"_id": id}}, {"doc": doc})),
    )
    node.call("POST", f"/{index}/_refresh")


def test_a_redacted_text_is_reported_and_loses_its_meaning(node, index_name, job, cluster):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    update(node, index_name, goals={"body": "[redacted]"}, sharing={"views": 1})

    printed = cluster.run("status", index_name).stdout
    assert " 1 stale\n" in printed and f"Fix: spellout run {index_name}" in printed
    assert reindex(job(), index_name).written == 1
    assert pairs(node, index_name) == PAIRS | {"goals": []}
    assert cluster.run("status", index_name).stdout.endswith("No problems.\n")


def test_status_estimates_from_a_sample(node, index_name, job, cluster, monkeypatch):
    monkeypatch.setattr(freshness, "SAMPLE_SIZE", 100)
    unannotated_index(node, index_name, {str(n): GOALS for n in range(400)})
    reindex(job(), index_name)
    update(node, index_name, **{str(n): {"body": None} for n in range(200)})

    printed = cluster.run("status", index_name).stdout

    estimate, found = map(int, re.search(r"about (\d+) stale \((\d+) in a sample of 100\)", printed).groups())
    assert estimate == 4 * found and 20 < found < 80


def test_status_counts_what_the_model_here_would_change(node, index_name, job, model, cluster):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    record_decisions(model, [NO_KPI])

    assert " 1 stale\n" in cluster.run("status", index_name, "--model", model).stdout


def test_narrowed_fields_lose_their_meanings(node, index_name, job):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    set_up(connect(node.url), index_name, ["title"], plugin=False)

    reindex(job(), index_name)

    assert pairs(node, index_name) == {id: [] for id in PAGES}


def test_a_second_run_annotates_nothing_and_verify_everything(node, index_name, job, monkeypatch):
    unannotated_index(node, index_name)
    reindex(job(), index_name)
    update(node, index_name, goals={"spellout": {"pairs": ["KPI: made up"]}})
    before, annotated, index_fields = seq_nos(node, index_name), [], freshness.index_fields

    def noting(annotator, documents, **options):
        annotated.extend(documents)
        return index_fields(annotator, documents, **options)

    monkeypatch.setattr(freshness, "index_fields", noting)

    reindex(job(), index_name)
    assert (annotated, seq_nos(node, index_name)) == ([], before)
    assert reindex(job(verify=True), index_name).written == 1
    assert len(annotated) == len(PAGES) and pairs(node, index_name) == PAIRS


def test_another_min_confidence_makes_documents_stale(node, index_name, model, cluster, tmp_path):
    unannotated_index(node, index_name)
    cluster.run("reindex", index_name, "--model", model)

    cluster.run("reindex", index_name, "--model", model, "--min-confidence", 1)
    rows = write_rows(tmp_path / "rows.jsonl", [PAGES["patching"] | {"id": "loaded"}])
    cluster.run("index", index_name, rows, "--model", model, "--min-confidence", 1)

    assert pairs(node, index_name)["patching"] == pairs(node, index_name)["loaded"] == []
    assert " 0 stale" in cluster.run("status", index_name, "--model", model, "--min-confidence", 1).stdout
    cluster.run("reindex", index_name, "--model", model)
    assert pairs(node, index_name) == PAIRS | {"loaded": PAIRS["patching"]}


def test_a_change_of_expand_leaves_the_documents_as_they_are(node, index_name, job):
    unannotated_index(node, index_name, plugin=True)
    reindex(job(), index_name)

    for expand in (True, False):
        set_up(connect(node.url), index_name, expand=expand)
        assert reindex(job(), index_name).written == 0


def test_sections_and_threads_are_passed_on_and_must_be_the_models(node, index_name, job, cluster, tmp_path):
    rows = write_rows(
        tmp_path / "rows.jsonl", [row | {"space": "it", "ticket": n} for n, row in enumerate(WIKI)]
    )
    learn(rows, model := tmp_path / "sectioned", section_field="space", thread_field="ticket")
    cluster.run("setup", index_name, "--no-plugin")

    for command in (["reindex", index_name], ["index", index_name, rows]):
        assert f"run `spellout setup {index_name}`" in cluster.attempt(*command, "--model", model).error
    cluster.run("setup", index_name, "--no-plugin", "--model", model)
    with pytest.raises(InputError, match="section field is space"):
        reindex(job(), index_name)

    cluster.run("index", index_name, rows, "--model", model)
    assert "wrote 0" in cluster.run("reindex", index_name, "--model", model).stdout
    update(node, index_name, goals={"space": "sales"}, lunch={"ticket": 99})
    assert "wrote 2" in cluster.run("reindex", index_name, "--model", model).stdout


def test_documents_of_format_1_are_counted_and_get_the_mark(node, index_name, job, cluster):
    rows = {str(n): json.loads(line) for n, line in enumerate(RELEASED.read_text().splitlines())}
    waiting = GOALS | {"spellout": {"status": "spellout_pending"}}
    unannotated_index(node, index_name, {"bare": GOALS})
    load(node, index_name, rows | {"waiting": waiting})

    printed = cluster.run("status", index_name).stdout
    assert f"{len(rows)} ok, 0 truncated, 1 pending, 1 unannotated" in printed
    assert f" {len(rows)} stale" in printed
    reindex(job(), index_name)

    ours = [hit["_source"]["spellout"] for hit in stored(node, index_name).values()]
    assert {(each["status"], each["model"][0]) for each in ours} == {("~spellout_ok", "~")}
    assert pairs(node, index_name)["waiting"] == KPI


def test_documents_annotated_before_setup_was_run_again_get_the_new_subfields(node, index_name, job, cluster):
    released = json.loads(RELEASED.with_name("mappings.json").read_text())
    released["_meta"]["spellout"] = Record(("title", "body"), plugin=False).to_json()
    create(node, index_name, released)
    load(node, index_name, PAGES)
    reindex(job(), index_name)
    cluster.run("setup", index_name, "--no-plugin")

    assert reindex(job(), index_name).written == 3

    assert cluster.ids(index_name, {"term": {"spellout.acronyms.any_case": "kpi"}}) == ["goals"]
    assert reindex(job(), index_name).written == 0
