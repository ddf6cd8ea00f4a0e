"""The calls for applications. Every answer here is checked against the OpenAPI file."""

import asyncio
import json
import shutil
import threading

import httpx
import jsonschema
import pytest

from spellout import Annotator, InputError, learn
from spellout.model.decisions import Decision, record_decisions
from spellout.model.refreshes import Refresh, record
from spellout.service import annotating
from spellout.service.access import Access
from spellout.service.app import create_app
from spellout.service.live_model import LiveModel
from spellout.service.questions import OPENAPI
from tests.support.service import Service, wait_until
from tests.support.wiki import write_rows

SPEC = json.loads(OPENAPI.read_text())
CALLS = {path: item["post"] for path, item in SPEC["paths"].items()}
REQUESTS = {path: call["requestBody"]["content"]["application/json"] for path, call in CALLS.items()}
ELSEWHERE = {"X-Forwarded-For": "192.0.2.1"}


def closed(schema):
    """So that a property which the file lacks fails the test, though clients must allow for new ones."""
    if not isinstance(schema, dict):
        return schema
    own = {key: closed(value) for key, value in schema.items()}
    return own | {"additionalProperties": False} if "properties" in schema else own


def checked(response):
    described = CALLS[response.url.path]["responses"][str(response.status_code)]
    if "$ref" in described:
        described = SPEC["components"]["responses"][described["$ref"].rpartition("/")[2]]
    schema = described["content"][response.headers["content-type"]]["schema"]
    jsonschema.validate(response.json(), closed(schema | {"components": SPEC["components"]}))
    return response


@pytest.fixture(scope="module")
def service(wiki_model):
    with Service(wiki_model, token="node", curator_token="curator", read_token="reader") as running:
        yield running


def post(service, path, message, token="reader"):
    headers = ELSEWHERE | {"Authorization": f"Bearer {token}"}
    response = service.http.post(path, content=json.dumps(message), headers=headers)
    return checked(response) if path in CALLS else response


def test_the_file_is_served_and_its_examples_are_answered(service):
    assert service.http.get("/v1/openapi.json").json() == SPEC
    for path, request in REQUESTS.items():
        jsonschema.validate(request["example"], request["schema"])
        assert post(service, path, request["example"]).status_code == 200


def test_resolve_gives_the_text_and_the_candidates(service):
    answer = post(service, "/v1/resolve", {"text": "install the latest sp \ud83d"}).json()
    assert answer["text"] == "install the latest sp (service pack) \ufffd"
    (acronym,) = answer["acronyms"]
    assert [each["meaning"] for each in acronym["candidates"][:2]] == ["service pack", "SharePoint"]


def test_only_curators_see_where_a_meaning_was_defined(service):
    def citation(token):
        answer = post(service, "/v1/resolve", {"text": "kpi"}, token).json()
        return answer["acronyms"][0]["candidates"][0]["defined_in"]

    assert citation("reader") is citation("node") is None
    assert citation("curator")["document_id"] == "goals"


def test_rewrite_is_the_librarys_and_keeps_what_it_does_not_know(service, wiki_model):
    odd = {"term": {"count": 2**70, "name": "\ud83d"}}
    query = {"bool": {"must": {"match": {"text": "service pack"}}, "filter": odd}}
    assert post(service, "/v1/rewrite", {"query": query}).json() == {"query": query}
    rewritten = post(service, "/v1/rewrite", {"query": query, "fields": ["text"]}).json()["query"]
    assert query != rewritten == Annotator.load(wiki_model).rewrite(query, fields=["text"])


@pytest.mark.parametrize(
    ("path", "message", "status"),
    [
        ("/v1/resolve", {}, 400),
        ("/v1/resolve", ["SP"], 400),
        ("/v1/resolve", {"text": 7}, 400),
        ("/v1/resolve", {"text": "SP", "section": ["it"]}, 400),
        ("/v1/resolve", {"text": "SP", "secton": "it"}, 400),
        ("/v1/resolve", {"text": "SP", "section": 7}, 200),
        ("/v1/resolve", {"text": "a" * 4096}, 200),
        ("/v1/resolve", {"text": "a" * 4097}, 413),
        ("/v1/rewrite", {"query": "SP"}, 400),
        ("/v1/rewrite", {"query": {}, "fields": "body"}, 400),
        ("/v1/rewrite", {"query": {}, "size": 3}, 400),
    ],
)
def test_the_service_and_the_file_refuse_the_same_requests(service, path, message, status):
    assert post(service, path, message).status_code == status
    assert jsonschema.Draft202012Validator(REQUESTS[path]["schema"]).is_valid(message) == (status == 200)


def test_a_long_query_is_rewritten_too_and_a_longer_one_refused(service):
    def query(ids):
        return {"bool": {"must": {"match": {"body": "service pack"}}, "filter": {"ids": {"values": ids}}}}

    assert '"SP"' in post(service, "/v1/rewrite", {"query": query(["page"] * 10_000)}).text
    assert post(service, "/v1/rewrite", {"query": query(["page"] * 150_000)}).status_code == 413


def test_questions_follow_the_models_fields_and_each_edit_of_its_glossary(tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"id": "1", "text": "Install the service pack (SP)."}])
    learn(rows, tmp_path / "model", fields=["text"])
    with Service(tmp_path / "model", read_token="reader") as own:
        for field, is_rewritten in (("text", True), ("body", False)):
            message = {"query": {"match": {field: "service pack"}}}
            assert (post(own, "/v1/rewrite", message).json() != message) == is_rewritten
        (tmp_path / "model/glossary.csv").write_text(
            "acronym,meaning,state\nZQB,zonal queue board,approved\n"
        )
        wait_until(lambda: "zqb (zonal queue board)" in post(own, "/v1/resolve", {"text": "the zqb"}).text)


def test_a_query_that_is_too_deep_is_refused(service):
    deep = '{"query": {"bool": {"must": ' + "[" * 700 + "]" * 700 + "}}}"
    assert checked(service.http.post("/v1/rewrite", content=deep)).status_code == 400


@pytest.mark.parametrize("path", CALLS)
def test_other_machines_need_a_token(service, path):
    assert post(service, path, REQUESTS[path]["example"], "stale").status_code == 401
    refused = checked(httpx.post(service.url + path, json={}, headers=ELSEWHERE, trust_env=False))
    assert refused.status_code == 401 and "SPELLOUT_READ_TOKEN" in refused.text


def test_the_read_token_only_reads(service):
    assert post(service, "/page/search", {"query": "SP"}).status_code == 200
    for path in ("/v1/annotate", "/page/decide", "/page/undo"):
        assert post(service, path, {}).status_code == 401


def test_accounts_of_refreshes_show_readers_no_meaning_that_is_rejected_or_gone(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model")
    new = [["KPI", "key performance indicator"], ["SLA", "service level agreement"]]
    rows = {"new": new, "changed": [["SP", "secret plan", "SharePoint"]], "lost": [["PH", "Project Heron"]]}
    record(folder, Refresh("applied", **rows))
    record_decisions(folder, [Decision(*new[1], "rejected")])

    def shown(token):
        account = post(own, "/page/history", {}, token).json()["refreshes"][0]
        return {kind: account[kind] for kind in rows}

    with Service(folder, curator_token="curator", read_token="reader") as own:
        assert shown("curator") == rows
        assert shown("reader") == {"new": new[:1], "changed": [], "lost": []}


def test_the_read_token_must_differ_from_the_others():
    with pytest.raises(InputError, match="SPELLOUT_READ_TOKEN is the same"):
        Access(None, True, curator_token="a", read_token="a")


def test_questions_pass_a_bulk_load_that_holds_every_thread(wiki_model, monkeypatch):
    gate, index_fields = threading.Event(), annotating.index_fields
    monkeypatch.setattr(annotating, "index_fields", lambda *given: gate.wait(60) and index_fields(*given))
    app = create_app(LiveModel(wiki_model, required=True), Access(None, loopback=True))
    batch = {"protocol": 1, "documents": [{"body": "a" * 1000}] * 100}

    async def ask_under_load():
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as http:
            load = [asyncio.create_task(http.post("/v1/annotate", json=batch)) for _ in range(8)]
            try:
                answers = [await http.post(path, json=each["example"]) for path, each in REQUESTS.items()]
                answers.append(checked(await http.post("/v1/resolve", json={}, headers=ELSEWHERE)))
                assert not any(task.done() for task in load)
            finally:
                gate.set()
            return [*answers, *await asyncio.gather(*load)]

    assert [each.status_code for each in asyncio.run(ask_under_load())] == [200, 200, 403, *[200] * 8]
