"""The optional parts of the protocol: separate values, section and thread."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.corpus.source import document_from_source
from spellout.engine.connection import connect
from spellout.indexed.fields import index_fields
from spellout.inference.annotator import Annotator
from spellout.records import MAX_FIELD_CHARACTERS
from spellout.setup.nodes import ServedModel, served_model
from tests.support.cluster import Cluster
from tests.support.documents import load

TEXT = "Install the latest SP and reboot."
OPTIONS = {"fields": ["body"], "section_field": "at.space", "thread_field": "ticket"}


@pytest.fixture(scope="module")
def annotator(annotator_service):
    return Annotator.load(annotator_service.model)


def ask(service, documents, **more):
    message = {"protocol": 1, "documents": documents, **more}
    return service.http.post("/v1/annotate", content=json.dumps(message))


def simulate(node, options, sources):
    trial = {"pipeline": {"processors": [{"spellout": options}]}, "docs": [{"_source": s} for s in sources]}
    headers = {"Content-Type": "application/json"}
    return node.http.post("/_ingest/pipeline/_simulate", content=json.dumps(trial), headers=headers)


def assert_as_in_process(node, annotator, sources):
    documents = [document_from_source("", source, ["body"], "at.space", "ticket") for source in sources]
    results = [each["doc"]["_source"]["spellout"] for each in simulate(node, OPTIONS, sources).json()["docs"]]
    assert results == index_fields(annotator, documents)


def test_options_apply_to_their_own_document(annotator_service):
    options = [{}, {"unknown": True}, {"section": 7}, {"section": "7"}, {"thread": 7.0}]
    answer = ask(annotator_service, [{"body": TEXT}] * 5, options=options).json()
    plain, with_unknown, by_number, by_name, in_thread = answer["results"]
    assert plain == ask(annotator_service, [{"body": [TEXT]}]).json()["results"][0]
    assert with_unknown == plain
    assert by_number == by_name
    assert len({each["digest"] for each in (plain, by_number, in_thread)}) == 3


@pytest.mark.parametrize("options", [{}, [], [7], [{"describe": 1}], [{"section": ["a"]}]])
def test_malformed_options_are_refused(annotator_service, options):
    response = ask(annotator_service, [{"body": TEXT}], options=options)
    assert (response.status_code, "options" in response.json()["error"]) == (400, True)


def test_a_lone_surrogate_may_stand_anywhere(annotator_service):
    text = "The zeta\ud83d Quality Board (ZQB) met. " + TEXT
    response = ask(annotator_service, [{"b\udc00": text}], options=[{"section": "\ud800"}])
    assert {mention["field"] for mention in response.json()["results"][0]["mentions"]} == {"b\ufffd"}


def test_the_processor_reads_values_and_labels_as_the_library_does(node, annotator):
    label = st.sampled_from(
        [None, True, "", "ops", "é😀" * 600, 0, -0.0, 7, 7.0, 1e21, 1e-7, 1712345678.123456]
    )
    labels = label | st.lists(label, max_size=2)
    value = st.sampled_from(["", "😀 ", TEXT, "The service pack.", 3])
    source = st.builds(
        lambda body, space, ticket: {"body": [TEXT, *body], "at": {"space": space}, "ticket": ticket},
        st.lists(value, max_size=3),
        labels,
        labels,
    )

    @settings(max_examples=15, derandomize=True, deadline=None, database=None)
    @given(st.lists(source, min_size=4, max_size=8))
    def check(sources):
        assert_as_in_process(node, annotator, sources)

    check()


def test_values_past_the_limit_are_cut_as_the_library_cuts_them(node, annotator):
    firsts = (TEXT.ljust(MAX_FIELD_CHARACTERS + more) for more in (-50, -2, 0, 1))
    assert_as_in_process(node, annotator, [{"body": [first, TEXT * 3, TEXT]} for first in firsts])


@pytest.mark.parametrize("option", [{"section_field": 3}, {"thread_field": "spellout.x"}])
def test_a_pipeline_refuses_a_bad_option(node, option):
    response = simulate(node, {"fields": ["body"], **option}, [{"body": TEXT}])
    assert (response.status_code, f"[{next(iter(option))}] holds" in response.text) == (400, True)


def test_setup_can_ask_what_model_is_served(node, annotator):
    assert served_model(connect(node.url)) == ServedModel(annotator.model_id, None, None)


def test_a_lone_surrogate_in_a_definition_does_not_stop_learning(node, index_name, tmp_path):
    body = "The Zeta\ud83d Quality Board (ZQB) and the Yard Safety Group (YSG) met on day {}."
    load(node, index_name, {str(day): {"body": body.format(day)} for day in range(3)})
    Cluster(node).run(
        "learn", "--index", index_name, "--fields", "body", "--all-readable", "--model", tmp_path / "model"
    )
    (mention,) = Annotator.load(tmp_path / "model").annotate("Ask the YSG.").mentions
    assert mention.meaning == "Yard Safety Group"
