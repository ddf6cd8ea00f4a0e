"""Starting, reloading and stopping a real `spellout serve`."""

import http.client
import json
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
import trustme

from spellout.corpus.base import FileCorpus
from spellout.indexed.bookkeeping import unmarked
from spellout.inference.annotator import Annotator
from spellout.learning.learn import learn
from spellout.model.decisions import DECISIONS_FILE, Decision, record_decisions
from tests.support.service import Service, wait_until

PROBE = "The QZR is due."


@pytest.fixture
def model(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


def spellout(*arguments, token=""):
    command = [sys.executable, "-m", "spellout", *map(str, arguments)]
    environment = os.environ | {"SPELLOUT_TOKEN": token}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def refusal(*arguments, token=""):
    finished = spellout("serve", "--port", 0, *arguments, token=token)
    assert finished.returncode == 1
    (sentence,) = finished.stderr.splitlines()
    return sentence


def learn_qzr(folder):
    pages = folder.parent / "pages.jsonl"
    bodies = [f"The quarterly zone review (QZR) is due in week {week}. Attend the QZR." for week in range(10)]
    pages.write_text("".join(json.dumps({"id": body, "body": body}) + "\n" for body in bodies))
    learn(FileCorpus([pages]), folder, force=True)


def wait_for_pairs(service, pairs):
    wait_until(lambda: service.annotate(PROBE)[0]["pairs"] == pairs)


@contextmanager
def steady_traffic(service):
    """Fails if any request does. Yields the models that have answered, in order."""
    stop, models = threading.Event(), {}

    def send():
        while not stop.wait(0.002):
            (only,) = {unmarked(result["model"]) for result in service.annotate(PROBE, PROBE)}
            models[only] = None

    with ThreadPoolExecutor(1) as pool:
        sending = pool.submit(send)
        try:
            wait_until(lambda: models or sending.done())
            yield models
        finally:
            stop.set()
            sending.result()


def is_refusing(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_a_new_model_a_rollback_and_a_decision_drop_no_request(model):
    with Service(model) as service, steady_traffic(service) as models:
        first = service.health()["model"]
        learn_qzr(model)
        wait_for_pairs(service, ["QZR: quarterly zone review"])
        wait_until(lambda: len(models) == 2)

        assert spellout("rollback", "--model", model).returncode == 0
        wait_for_pairs(service, [])
        assert service.health()["model"] == first

        record_decisions(model, [Decision("QZR", "quiet zone rule", "approved")])
        wait_for_pairs(service, ["QZR: quiet zone rule"])
        wait_until(lambda: len(models) == 3)


def test_a_broken_folder_leaves_the_old_model_serving_until_it_is_mended(model, tmp_path):
    newer = shutil.copytree(model, tmp_path / "newer")
    learn_qzr(newer)

    def wait_for_failure(failed):
        wait_until(lambda: service.health()["reload_failed"] is failed)
        assert service.metrics()["spellout_reload_failed"] == failed

    def cut_short(source, target):
        shutil.copy(source, target)
        if (size := Path(target).stat().st_size) > 500:
            os.truncate(target, size // 2)

    with Service(model) as service, steady_traffic(service) as models:
        (model / DECISIONS_FILE).write_text("acronym,meaning,state\nQZR,quiet zone rule,perhaps\n")
        wait_for_failure(True)
        assert "line 2" in service.log
        (model / DECISIONS_FILE).unlink()
        wait_for_failure(False)

        shutil.rmtree(model)
        wait_for_failure(True)
        record_decisions(model, [Decision("QZR", "quiet zone rule", "approved")])
        wait_until(lambda: "learned model is gone" in service.log)

        shutil.rmtree(model)
        shutil.copytree(newer, tmp_path / "half", copy_function=cut_short).rename(model)
        wait_until(lambda: "damaged" in service.log)
        wait_for_failure(True)
        assert len(models) == 1

        shutil.copytree(newer, model, dirs_exist_ok=True)
        wait_for_pairs(service, ["QZR: quarterly zone review"])
        wait_for_failure(False)
        assert "Traceback" not in service.log


def test_without_a_model_it_serves_the_starter_glossary_until_one_is_learned(tmp_path):
    with Service(None, cwd=tmp_path) as service:
        assert service.annotate("Call the API.")[0]["pairs"] == ["API: application programming interface"]
        assert service.health()["reload_failed"] is False
        learn_qzr(tmp_path / "spellout-model")
        wait_for_pairs(service, ["QZR: quarterly zone review"])


@pytest.mark.parametrize("workers", ["1", "2"])
def test_sigterm_finishes_the_request_in_progress(wiki_model, workers):
    body = json.dumps({"protocol": 1, "documents": [{"body": "Install the latest SP. " * 10}] * 200}).encode()
    with Service(wiki_model, "--workers", workers) as service:
        connection = http.client.HTTPConnection("127.0.0.1", service.port, timeout=60)
        headers = {"Content-Length": len(body), "Expect": "100-continue"}
        connection.request("POST", "/v1/annotate", headers=headers)
        assert b"100 Continue" in connection.sock.recv(100)

        service.process.terminate()
        wait_until(lambda: is_refusing(service.port))
        connection.send(body)
        results = json.load(connection.getresponse())["results"]
        connection.close()
        assert [result["pairs"] for result in results] == [["SP: service pack"]] * 200
        assert service.process.wait(60) == 0
        assert "Traceback" not in service.log


def test_workers_add_up_their_metrics_and_end_with_their_supervisor(wiki_model):
    with Service(wiki_model, "--workers", "2") as service:
        service.http.headers["Connection"] = "close"
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(service.annotate, [PROBE] * 200))
        assert {service.metrics()["spellout_documents_total spellout_ok"] for _ in range(10)} == {200}

        service.process.kill()
        wait_until(lambda: is_refusing(service.port))


def test_beyond_loopback_everything_but_health_needs_the_token_and_tls_works(wiki_model, tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(tmp_path / "key.pem")
    trust = ssl.create_default_context()
    authority.configure_trust(trust)
    arguments = ("--host", "0.0.0.0", "--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")

    with (
        Service(wiki_model, *arguments, token="sesame", curator_token="quill", verify=trust) as service,
        httpx.Client(base_url=service.url, verify=trust) as stranger,
    ):
        assert service.url.startswith("https:")
        assert service.annotate("Install the latest SP.")[0]["pairs"] == ["SP: service pack"]
        assert stranger.get("/health").status_code == 200
        assert stranger.get("/metrics").status_code == 401
        calls = [f"/page/{name}" for name in ("status", "search", "queue", "explain", "decide", "history")]
        assert {stranger.post(path, json={}).status_code for path in ["/v1/annotate", *calls]} == {401}
        assert "sesame" not in service.log


def test_it_will_not_listen_beyond_loopback_without_a_token():
    assert "SPELLOUT_TOKEN" in refusal("--host", "0.0.0.0")


def test_it_will_not_listen_beyond_loopback_without_tls_unless_told_to():
    assert "--allow-http" in refusal("--host", "0.0.0.0", token="sesame")


def test_the_curators_token_must_not_be_the_nodes(monkeypatch):
    monkeypatch.setenv("SPELLOUT_CURATOR_TOKEN", "sesame")
    assert "a secret of their own" in refusal(token="sesame")


def test_open_reading_opens_nothing_else(wiki_model):
    arguments = ("--host", "0.0.0.0", "--allow-http", "--open-reading")
    with Service(wiki_model, *arguments, token="sesame", curator_token="quill") as service:
        del service.http.headers["Authorization"]
        assert "service pack" in service.http.post("/page/search", json={"query": "SP"}).text
        assert service.http.get("/metrics").status_code == 401
        for path in ("/v1/annotate", "/page/decide"):
            assert service.http.post(path, json={}).status_code == 401


def test_a_slow_worker_is_waited_for_and_a_dead_one_replaced_with_the_same_threshold(wiki_model):
    with Service(wiki_model, "--workers", "2", "--min-confidence", "1") as service:

        def workers():
            children = psutil.Process(service.process.pid).children()
            with suppress(psutil.Error):
                return [child for child in children if "--multiprocessing-fork" in child.cmdline()]
            return []

        slow, dead = sorted(wait_until(lambda: len(found := workers()) == 2 and found), key=lambda w: w.pid)
        slow.suspend()
        dead.kill()
        wait_until(lambda: set(workers()) - {slow, dead})
        assert slow in workers()
        slow.resume()
        assert service.annotate("Ask about the SP.")[0]["unresolved"] == ["SP"]
        assert service.health()["model"] == Annotator.load(wiki_model, min_confidence=1).model_id


def test_a_port_in_use_gets_one_sentence():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} on 127.0.0.1 is in use" in refusal("--port", port)


def test_an_absent_model_gets_one_sentence(tmp_path):
    assert "nowhere" in refusal("--model", tmp_path / "nowhere", "--workers", 2)


def test_unusable_tls_files_get_one_sentence(tmp_path):
    junk = tmp_path / "junk.pem"
    junk.write_text("not a certificate")
    assert "go together" in refusal("--tls-cert", junk)
    assert "not a certificate and its key" in refusal("--tls-cert", junk, "--tls-key", junk)
