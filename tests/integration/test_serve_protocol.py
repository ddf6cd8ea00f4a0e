"""What the processor, a monitor and a stranger get from a real `spellout serve`."""

import http.client
import json

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.indexed.fields import index_fields
from spellout.inference.annotator import Annotator
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.service.annotating import INLINE_BYTES, MAX_DOCUMENTS, MAX_REQUEST_BYTES
from tests.support.service import Service

PATCHING = "Install the latest SP and reboot the server."
SHARING = "Ask the SP site owner for permissions to the library."


@pytest.fixture(scope="module")
def service(wiki_model):
    with Service(wiki_model, token="sesame", curator_token="quill") as running:
        yield running


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def post(service, documents):
    # json.dumps escapes lone surrogates, as the processor does.
    return service.http.post("/v1/annotate", content=json.dumps({"protocol": 1, "documents": documents}))


def test_health_names_the_model(service, annotator):
    health = httpx.get(f"{service.url}/health").json()
    assert (health["status"], health["model"], health["protocol"]) == ("ok", annotator.model_id, 1)
    assert health["reload_failed"] is False


@pytest.mark.parametrize("copies", [1, INLINE_BYTES // len(PATCHING) // 2], ids=["inline", "in a thread"])
def test_results_are_the_librarys_and_in_order(service, annotator, copies):
    documents = [{"title": "KPI", "body": PATCHING}, {"body": SHARING}, {}] * copies
    answer = post(service, documents).json()
    assert answer == {
        "protocol": 1,
        "model": annotator.model_id,
        "results": index_fields(annotator, [Document("", fields) for fields in documents]),
    }
    assert "SP: service pack" in answer["results"][0]["pairs"]
    assert answer["results"][1]["pairs"] == ["SP: SharePoint"]


AWKWARD = [
    "\ud83d",
    "\x00",
    "😀",
    "SP",
    "(SP)",
    "service pack",
    "s\ud83dervice pack (SP)",
    " ",
    "\n",
    '"',
    "\\",
]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=4)).map("".join))
def test_no_text_fails_its_batch(service, annotator, text):
    odd, plain = post(service, [{"body": text}, {"body": PATCHING}]).json()["results"]
    assert odd == index_fields(annotator, [Document("", {"body": text})])[0]
    assert plain["pairs"] == ["SP: service pack"]


def test_a_lone_surrogate_counts_as_one_code_point(service):
    (result,) = post(service, [{"body": "\udc00😀 " + PATCHING}]).json()["results"]
    start = 3 + PATCHING.index("SP")
    assert result["mentions"][0]["starts"] == [start]


def test_an_over_long_field_is_annotated_up_to_the_limit(service):
    (result,) = service.annotate(PATCHING.ljust(MAX_FIELD_CHARACTERS) + " KPI")
    assert (result["status"], result["pairs"]) == ("~spellout_truncated", ["SP: service pack"])


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b'{"protocol": 1, "documents": [{"body": "\xff"}]}', "UTF-8"),
        (b"[" * 100_000, "not a JSON object"),
        (b'{"protocol": 2, "documents": []}', "protocol 1"),
        (b'{"protocol": 1}', "documents"),
        (b'{"protocol": 1, "documents": [{}, "SP"]}', "documents[1]"),
        (b'{"protocol": 1, "documents": [{"body": 7}]}', "documents[0]"),
    ],
    ids=lambda value: repr(value[:40]),
)
def test_a_malformed_request_is_told_why(service, body, cause):
    response = service.http.post("/v1/annotate", content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_the_document_limit(service):
    assert len(post(service, [{}] * MAX_DOCUMENTS).json()["results"]) == MAX_DOCUMENTS
    response = post(service, [{}] * (MAX_DOCUMENTS + 1))
    assert response.status_code == 413
    assert "1,000 documents" in response.json()["error"]


def test_a_body_declared_too_long_is_refused_before_it_is_sent(service):
    connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=30)
    connection.request("POST", "/v1/annotate", headers={"Content-Length": MAX_REQUEST_BYTES + 1})
    response = connection.getresponse()
    assert response.status == 413
    assert "32 MiB" in json.load(response)["error"]
    connection.close()


def test_a_chunked_body_is_refused_at_the_limit(service):
    chunks = (b" " * (MAX_REQUEST_BYTES // 32) for _ in range(33))
    assert service.http.post("/v1/annotate", content=chunks).status_code == 413


def test_metrics_count_the_work(service):
    before = service.metrics()
    service.annotate(PATCHING, "The QZXV is late.", "Nothing here.")
    service.http.post("/v1/annotate", content=b"?")
    after = service.metrics()
    expected = {
        "spellout_requests_total 200": 1,
        "spellout_requests_total 400": 1,
        "spellout_documents_total spellout_ok": 3,
        "spellout_acronyms_total resolved": 1,
        "spellout_acronyms_total unresolved": 1,
        "spellout_request_seconds_count": 1,
    }
    assert {name: after[name] - before.get(name, 0) for name in expected} == expected
    assert after[f"spellout_model_info {service.health()['model']}"] == 1


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8750"}, 200),
        ({"Host": "[::1]:8750"}, 200),
        ({"Authorization": "Bearer wrong"}, 401),
        ({"Authorization": b"Bearer s\xe9same"}, 401),
        ({"Host": "rebound.example"}, 401),
        ({"Host": "127.0.0.1.rebound.example"}, 401),
        ({"X-Forwarded-For": "192.0.2.1"}, 401),
        ({"Host": "rebound.example", "Authorization": "Bearer sesame"}, 200),
    ],
    ids=str,
)
def test_on_loopback_only_this_machine_reads_without_the_token(service, headers, status):
    message = {"protocol": 1, "documents": [], "query": "SP"}
    with httpx.Client(base_url=service.url, headers=headers, verify=False) as client:
        assert client.post("/v1/annotate", json=message).status_code == status
        assert client.post("/page/search", json=message).status_code == status


def test_on_loopback_a_change_needs_the_curators_token_and_not_the_nodes(service):
    change = {"acronym": "SP", "meaning": "service pack", "state": "rejected"}
    assert httpx.post(f"{service.url}/page/decide", json=change).status_code == 401
    assert service.http.post("/page/decide", json=change).status_code == 401
    assert service.annotate(PATCHING)[0]["pairs"] == ["SP: service pack"]
