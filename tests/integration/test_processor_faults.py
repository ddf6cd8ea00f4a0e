"""The processor against an annotator that misbehaves, over TLS with a token, and with security on."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import trustme

from spellout.local.server import TOKEN_SETTING
from spellout.resources import bundled
from spellout.setup.pipelines import definition
from spellout.setup.record import Record
from tests.support.cluster import Cluster
from tests.support.documents import NDJSON, script
from tests.support.fake_annotator import FakeAnnotator, answer_for, answer_well, result_for
from tests.support.nodes import ADMIN, Node
from tests.support.service import wait_until

INDEX = "faults"
TOKEN = "a-token-for-this-test"
PENDING = {
    **{name: [] for name in ("meanings", "acronyms", "pairs", "unresolved", "mentions")},
    "status": "~spellout_pending",
    "model": None,
    "digest": None,
}
CA = trustme.CA()
CERTIFICATE = CA.issue_cert("127.0.0.1")


@pytest.fixture(scope="module")
def served():
    with FakeAnnotator(CERTIFICATE) as annotator:
        yield annotator


@pytest.fixture(scope="module")
def guarded(distribution, served):
    settings = {"spellout.annotator.url": served.url, "spellout.annotator.ca_file": "ca.pem"}
    files = {"ca.pem": CA.cert_pem.bytes()}
    with Node(distribution, settings, token=TOKEN, config_files=files, secured=True) as node:
        node.call("PUT", f"/_ingest/pipeline/{INDEX}", {"processors": [{"spellout": {"fields": ["body"]}}]})
        mapping = json.loads((bundled("es_templates") / "mapping.json").read_text())
        index = {
            "settings": {"final_pipeline": INDEX, "number_of_replicas": 0},
            "mappings": {"properties": {"spellout": mapping, "body": {"type": "text"}}},
        }
        node.call("PUT", f"/{INDEX}", index)
        yield node


@pytest.fixture
def annotator(guarded, served):
    """Each test begins with a healthy annotator, and so shows that the node recovers from the last."""
    served.released.clear()
    wait_until(lambda: write(guarded) != PENDING)
    served.requests.clear()
    yield served
    served.behaviour = answer_well
    served.released.set()
    served.present(CERTIFICATE)


def write(node, body="text"):
    """Writes a document that carries old meanings, and returns what is stored in their place."""
    node.call("PUT", f"/{INDEX}/_doc/1", {"body": body, "spellout": result_for({"body": "stale"})})
    return node.sources(INDEX, "1")["1"]["spellout"]


def load(node, count, prefix="n"):
    sources = {f"{prefix}{n}": {"body": f"{prefix}{n}"} for n in range(count)}
    node.bulk(INDEX, sources)
    return {id: source["spellout"] for id, source in node.sources(INDEX, sources).items()}


def update(node, index, change, action=None, **request):
    lines = f"{json.dumps(action or {'update': {'_id': '1'}})}\n{json.dumps(change)}\n"
    answer = node.http.post(f"/{index}/_bulk", content=lines, **{"headers": NDJSON} | request).json()
    return next(iter(answer["items"][0].values()))


def hang(exchange):
    exchange.server.released.wait(120)
    exchange.close_connection = True


def trickle(exchange):
    exchange.send_response(200)
    exchange.send_header("Content-Length", 10_000)
    exchange.end_headers()
    while not exchange.server.released.wait(0.1):
        exchange.wfile.write(b" ")
    exchange.close_connection = True


def hang_up(exchange):
    exchange.close_connection = True


def replying(*reply):
    return lambda exchange: exchange.reply(*reply)


def answering(**changes):
    return lambda exchange: exchange.reply(answer_for(exchange.documents) | changes)


def giving(**changes):
    return answering(results=[result_for({"body": "text"}) | changes])


NONSENSE = {
    "hangs up": hang_up,
    "server error": replying(b"<h1>Bad gateway</h1>", 502),
    "redirect": replying(b"", 307, {"Location": "/v1/annotate"}),
    "empty": replying(b""),
    "not JSON": replying(b"\xff\xfe{{"),
    "not an object": replying([1]),
    "bottomless": replying(b'{"a":' + b"[" * 200_000),
    "too long": replying(b" " * (33 << 20)),
    "newer protocol": answering(protocol=2),
    "too few results": answering(results=[]),
    "too many results": answering(results=[result_for({"body": "text"})] * 2),
    "null result": answering(results=[None]),
    "missing keys": answering(results=[{"status": "~spellout_ok"}]),
    "unknown key": giving(extra=1),
    "object for a keyword": giving(acronyms=[{"a": 1}]),
    "term too long for Lucene": giving(acronyms=["€" * 11_000]),
    "malformed mention": giving(mentions=[{"field": "body"}]),
    "unknown status": giving(status="fine"),
}


def test_a_bulk_travels_in_batches(guarded, annotator):
    stored = load(guarded, 2000)
    assert stored == {id: result_for({"body": id}) for id in stored}
    sizes = [len(request.documents) for request in annotator.requests]
    assert sum(sizes) == 2000
    assert len(sizes) <= 100
    assert max(sizes) <= 250


def test_a_bulk_stays_together_behind_the_users_own_final_pipeline(guarded, annotator):
    steps = [{"append": {"field": "seen", "value": 1}}]
    guarded.call("PUT", "/_ingest/pipeline/theirs", {"processors": steps})
    guarded.call("PUT", "/_ingest/pipeline/both", definition(Record(("body",), True, "theirs")))
    guarded.call("PUT", "/chained", {"settings": {"final_pipeline": "both"}, "mappings": {"dynamic": False}})
    sources = {str(n): {"body": str(n)} for n in range(2000)}
    guarded.bulk("chained", sources)
    expected = {id: row | {"seen": [1], "spellout": result_for(row)} for id, row in sources.items()}
    assert guarded.sources("chained", sources) == expected
    assert len(annotator.requests) <= 200


def test_concurrent_writers_each_get_their_own_results(guarded, annotator):
    with ThreadPoolExecutor(6) as writers:
        for stored in writers.map(lambda writer: load(guarded, 40, f"w{writer}-"), range(24)):
            assert stored == {id: result_for({"body": id}) for id in stored}


def test_connections_are_kept_alive(guarded, annotator):
    for _ in range(20):
        write(guarded)
    assert len(annotator.requests) == 20
    assert len({request.connection for request in annotator.requests}) <= 8


def test_large_documents_travel_alone_and_cut(guarded, annotator):
    guarded.bulk(INDEX, {str(n): {"body": "😀" + " " * 1_100_000} for n in range(3)})
    assert [[len(document["body"]) for document in r.documents] for r in annotator.requests] == [
        [1_000_001]
    ] * 3


def test_a_document_past_the_request_limit_is_pending_and_never_sent(guarded, annotator):
    fields = [f"f{n}" for n in range(6)]
    trial = {
        "pipeline": {"processors": [{"spellout": {"fields": fields}}]},
        "docs": [{"_source": dict.fromkeys(fields, "\1" * 1_000_000)}],
    }
    result = guarded.call("POST", "/_ingest/pipeline/_simulate", trial, filter_path="**.spellout")
    assert result["docs"][0]["doc"]["_source"]["spellout"] == PENDING
    assert annotator.requests == []


def test_nonsense_leaves_the_write_pending(guarded, annotator):
    for name, behaviour in NONSENSE.items():
        annotator.requests.clear()
        annotator.behaviour = behaviour
        assert write(guarded) == PENDING, name
        assert annotator.requests, name
        annotator.behaviour = giving()
        wait_until(lambda: write(guarded) != PENDING)


@pytest.mark.parametrize("behaviour", [hang, trickle])
def test_an_annotator_that_never_finishes_is_given_up_on_and_then_left_alone(guarded, annotator, behaviour):
    annotator.behaviour = behaviour
    assert list(load(guarded, 3000).values()) == [PENDING] * 3000
    # The probe shows that the node has backed off, and it hangs too.
    wait_until(lambda: annotator.requests[-1].documents == [{"body": ""}])
    assert [write(guarded, "later") for _ in range(5)] == [PENDING] * 5
    assert [{"body": "later"}] not in [request.documents for request in annotator.requests]


@pytest.mark.parametrize("path", ["_doc/1", "_update/1"])
def test_a_write_to_a_hung_annotator_is_answered_before_the_usual_client_gives_up(guarded, annotator, path):
    annotator.behaviour = hang
    source = {"body": "new"}
    body = {"doc": source} if "update" in path else source
    assert guarded.http.post(f"/{INDEX}/{path}", json=body, timeout=10).is_success
    assert guarded.sources(INDEX, "1")["1"] == source | {"spellout": PENDING}


def test_a_slow_answer_within_the_timeout_is_used(guarded, annotator):
    annotator.behaviour = lambda exchange: (time.sleep(0.5), answer_well(exchange))
    assert write(guarded) == result_for({"body": "text"})


def test_slow_documents_cost_only_themselves(guarded, annotator):
    def slow_on_long_text(exchange):
        is_long = any(len(document["body"]) > 1000 for document in exchange.documents)
        (hang if is_long else answer_well)(exchange)

    annotator.behaviour = slow_on_long_text
    # More of them than there are connections, and short enough for a batch.
    slow = {f"slow{n}": {"body": "(SP) " * 20_000} for n in range(10)}
    quick = {f"quick{n}": {"body": f"quick{n}"} for n in range(100)}
    guarded.bulk(INDEX, slow | quick)
    stored = {id: source["spellout"] for id, source in guarded.sources(INDEX, slow | quick).items()}
    assert stored == dict.fromkeys(slow, PENDING) | {id: result_for(source) for id, source in quick.items()}
    assert PENDING not in [write(guarded) for _ in range(20)]


def test_without_an_annotator_only_changed_text_loses_its_meanings(guarded, annotator):
    meanings = write(guarded)
    annotator.behaviour = hang_up
    guarded.call("POST", f"/{INDEX}/_update/1", script({"views": 1}))
    update(guarded, INDEX, {"doc": {"body": "text", "views": 2}, "doc_as_upsert": True})
    assert guarded.sources(INDEX, "1")["1"] == {"body": "text", "views": 2, "spellout": meanings}
    update(guarded, INDEX, script({"body": "other"}), params={"refresh": "true"})
    assert guarded.sources(INDEX, "1")["1"]["spellout"] == PENDING


def test_the_annotator_is_not_asked_what_the_document_already_says(guarded, annotator):
    def calls_for(path, body):
        write(guarded, "other")
        annotator.requests.clear()
        guarded.call("POST", f"/{INDEX}/{path}/2", body)
        return len(annotator.requests)

    source = {"body": "text", "spellout": (ours := result_for({"body": "text"}))}
    assert calls_for("_doc", source) == 0
    assert calls_for("_update", script({"views": 1})) == 0
    assert calls_for("_update", {"doc": {"body": "text", "spellout": {"mentions": "spoilt"}}}) == 0
    assert guarded.sources(INDEX, "2")["2"]["spellout"] == ours
    assert calls_for("_update", {"doc": {"body": "changed"}}) == 1
    assert calls_for("_doc", source | {"spellout": ours | {"mentions": "spoilt"}}) == 1
    assert calls_for("_doc", source | {"spellout": ours | {"model": "older"}}) == 1


def test_an_update_in_a_data_stream_is_annotated_in_its_backing_index(guarded, annotator):
    template = {"settings": {"final_pipeline": INDEX}, "mappings": {"dynamic": False}}
    stream = {"index_patterns": ["stream"], "data_stream": {}, "template": template}
    guarded.call("PUT", "/_index_template/stream", stream)
    backing = guarded.call("PUT", "/stream/_create/1", {"@timestamp": 1, "body": "old"})["_index"]
    update(guarded, backing, {"doc": {"body": "new"}})
    stored = guarded.call("GET", f"/{backing}/_doc/1")
    assert (stored["_source"]["spellout"], stored["_version"]) == (result_for({"body": "new"}), 2)


def test_a_large_bulk_waits_for_as_long_as_the_annotator_goes_on_answering(guarded, annotator):
    # One worker, for whom the eighth request alone has to wait longer than the timeout.
    with ThreadPoolExecutor(1) as worker:
        annotator.behaviour = lambda exchange: (
            worker.submit(time.sleep, 0.5).result(),
            answer_well(exchange),
        )
        stored = load(guarded, 3000)
    assert stored == {id: result_for({"body": id}) for id in stored}


def test_an_overloaded_annotator_is_left_alone_and_its_reason_logged(guarded, annotator):
    annotator.behaviour = replying({"error": "Too busy\nfor now."}, 503)
    assert [write(guarded) for _ in range(20)] == [PENDING] * 20
    assert [request.documents for request in annotator.requests].count([{"body": "text"}]) == 3
    assert guarded.log.count('status 503, "Too busy for now."') == 1


def test_an_annotator_of_the_earlier_release_is_named(guarded, annotator, monkeypatch):
    unmarked = result_for({"body": "text"}) | {"status": "spellout_ok"}
    annotator.behaviour = replying({"protocol": 1, "model": "fake", "results": [unmarked]})
    if guarded.secured:
        monkeypatch.setenv("SPELLOUT_USERNAME", ADMIN[0])
        monkeypatch.setenv("SPELLOUT_PASSWORD", ADMIN[1])
    assert write(guarded) == PENDING
    assert "of an earlier release than the plugin" in Cluster(guarded).run("status").stdout
    assert "of an earlier release than the plugin" in guarded.log


def test_the_token_is_sent_and_never_shown(guarded, annotator):
    write(guarded)
    assert annotator.requests[0].authorization == f"Bearer {TOKEN}"
    assert TOKEN not in guarded.log + guarded.http.get("/_nodes").text


@pytest.mark.parametrize(
    ("certificate", "cause"),
    [
        (trustme.CA().issue_cert("127.0.0.1"), "PKIX path"),
        (CA.issue_cert("other.test"), "No subject alternative names"),
    ],
    ids=["other authority", "other host"],
)
def test_nothing_is_sent_to_a_server_with_the_wrong_certificate(guarded, annotator, certificate, cause):
    annotator.present(certificate)
    assert write(guarded) == PENDING
    assert annotator.requests == []
    assert cause in guarded.log


def test_a_write_goes_on_as_the_user_who_sent_it(guarded, annotator):
    if not guarded.secured:
        pytest.skip("this build of the engine has no security")
    role = {"indices": [{"names": [INDEX], "privileges": ["write"]}]}
    key = guarded.call("POST", "/_security/api_key", {"name": "writer", "role_descriptors": {"writer": role}})
    lines = "".join(f'{{"index": {{"_index": "{name}"}}}}\n{{"body": "text"}}\n' for name in (INDEX, "other"))
    headers = {"Authorization": f"ApiKey {key['encoded']}", "Content-Type": "application/x-ndjson"}
    items = guarded.http.post("/_bulk", content=lines, headers=headers, auth=None).json()["items"]
    assert [item["index"]["status"] for item in items] == [201, 403]
    assert len(annotator.requests) == 1


def test_updates_and_rewrites_need_the_right_to_write_and_no_other(guarded, annotator):
    if not guarded.secured:
        pytest.skip("this build of the engine has no security")

    def holding(privilege):
        role = {"indices": [{"names": ["alias"], "privileges": [privilege]}]}
        key = guarded.call("POST", "/_security/api_key", {"name": "key", "role_descriptors": {"role": role}})
        return {"headers": NDJSON | {"Authorization": f"ApiKey {key['encoded']}"}, "auth": None}

    guarded.call("PUT", f"/{INDEX}/_alias/alias")
    write(guarded)
    update(guarded, "alias", script({"body": "scripted"}), **holding("index"))
    wait_until(lambda: guarded.sources(INDEX, "1")["1"]["spellout"] == result_for({"body": "scripted"}))
    guarded.http.post("/alias/_update/1", json={"doc": {"body": "single"}}, **holding("index"))
    assert guarded.sources(INDEX, "1")["1"]["spellout"] == result_for({"body": "single"})
    updated = update(guarded, "alias", {"doc": {"body": "new"}}, **holding("index"))
    assert guarded.sources(INDEX, "1")["1"]["spellout"] == result_for({"body": "new"})
    condition = {"if_seq_no": updated["_seq_no"], "if_primary_term": updated["_primary_term"]}
    action = {"index": {"_id": "1", "pipeline": f"spellout@keep-version:{updated['_version']}", **condition}}
    source = {"body": "new", "spellout": PENDING}
    assert update(guarded, "alias", source, action, **holding("create_doc"))["status"] == 403
    assert update(guarded, "alias", source, action, **holding("index"))["_version"] == updated["_version"]


def test_pipelines_add_no_threads(guarded, annotator):
    def our_threads():
        java = [guarded.process, *guarded.process.children(recursive=True)]
        names = [task.read_text() for each in java for task in Path(f"/proc/{each.pid}/task").glob("*/comm")]
        return [name for name in names if name.startswith(("spellout", "HttpClient"))]

    trial = {
        "pipeline": {"processors": [{"spellout": {"fields": ["body"]}}]},
        "docs": [{"_source": {"body": "x"}}],
    }
    for _ in range(40):
        guarded.call("POST", "/_ingest/pipeline/_simulate", trial)
    assert 17 <= len(our_threads()) <= 22


@pytest.mark.one_of_each_kind
def test_the_token_can_be_changed_without_a_restart(guarded, annotator):
    def use(token):
        guarded.server.store_secret(TOKEN_SETTING, token)
        guarded.call("POST", "/_nodes/reload_secure_settings")
        write(guarded)
        return annotator.requests[-1].authorization

    assert use("another") == "Bearer another"
    assert use(TOKEN) == f"Bearer {TOKEN}"
