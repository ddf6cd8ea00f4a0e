"""Erasing definitions, and keeping the documents that are asked about out of the model."""

from dataclasses import replace

import pytest

from spellout import Document
from spellout.corpus.base import ContextRequest, FileCorpus, Pair, PairCount
from spellout.errors import InputError
from spellout.evaluation.held_out import HeldOut, erase_definitions
from spellout.learning.learn import Settings, fit
from spellout.model.folder import save
from spellout.progress import SILENT
from tests.support.wiki import write_rows
from tests.unit.core.corpora import company_rows


def held_out(tmp_path, rows, share=0.5):
    return HeldOut(FileCorpus([write_rows(tmp_path / "rows.jsonl", rows)]), share)


def asked_ids(corpus):
    return {probe.document.id for probe in corpus.probes}


def test_definitions_of_both_forms_are_erased_and_cases_point_at_what_is_left():
    body = "🙂 Get a service pack (SP) under the SLA (service level agreement) today."
    probe = erase_definitions(Document("7", {"title": "Notes", "body": body}))
    text = probe.document.fields["body"]
    assert text == "🙂 Get a SP under the SLA today."
    assert {text[case.start : case.end]: case.meanings for case in probe.cases} == {
        "SP": ("service pack",),
        "SLA": ("service level agreement",),
    }


def test_an_acronym_defined_in_two_ways_gives_no_case():
    body = "Get a service pack (SP). Then call a stored procedure (SP)."
    assert erase_definitions(Document("7", {"body": body})).cases == []


def test_a_document_and_its_copy_are_on_the_same_side_in_any_order(tmp_path):
    rows = company_rows(60)
    rows += [{**row, "id": f"copy {row['id']}"} for row in rows]
    corpus = held_out(tmp_path, rows)
    learned = {document.id for document in corpus.scan()}
    assert learned.isdisjoint(asked_ids(corpus))
    assert len(learned) + 2 * len(corpus.probes) == len(rows)
    assert {document.id for document in held_out(tmp_path, rows[::-1]).scan()} == learned


@pytest.mark.parametrize("sample_megabytes", [100, 0.02], ids=["whole", "sampled and counted"])
def test_the_model_is_that_of_a_corpus_that_never_had_the_documents(tmp_path, sample_megabytes):
    rows, settings = company_rows(200), Settings(starter=False, sample_megabytes=sample_megabytes)
    corpus = held_out(tmp_path, rows, 0.3)
    tested = fit(corpus, settings, SILENT).model
    rest = write_rows(tmp_path / "rest.jsonl", [row for row in rows if row["id"] not in asked_ids(corpus)])
    innocent = fit(FileCorpus([rest]), settings, SILENT).model
    assert save(tested, tmp_path / "tested") == save(innocent, tmp_path / "innocent")


def quartz_rows():
    return [{"id": str(n), "body": f"Clean the quartz filter (QF) on day {n}."} for n in range(60)]


def test_counts_over_the_whole_corpus_leave_them_out(tmp_path):
    corpus = held_out(tmp_path, quartz_rows())
    learned = len(list(corpus.scan()))
    assert corpus.count([Pair("QF", ("quartz filter",))], SILENT) == [PairCount(learned, learned, learned)]


def test_requests_for_context_leave_them_out(tmp_path, monkeypatch):
    sent = []
    monkeypatch.setattr(FileCorpus, "context_terms", lambda self, requests, progress: sent.extend(requests))
    corpus = held_out(tmp_path, quartz_rows())
    list(corpus.scan())
    request = ContextRequest(("quartz filter",), ("own",))
    corpus.context_terms([request], SILENT)
    assert sent == [replace(request, without_ids=("own", *sorted(asked_ids(corpus))))]


def test_too_few_definitions_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"Too few definitions.*--labelled"):
        list(held_out(tmp_path, quartz_rows()[:5]).scan())
