"""`spellout run` as it is deployed: real processes beside a real node, and nobody to tend them."""

import threading
from itertools import count

import httpx
import psutil
import pytest

from spellout.model.decisions import record_decisions
from spellout.model.refreshes import read_refreshes
from tests.support.cluster import Cluster
from tests.support.documents import create, load, stored, write
from tests.support.nodes import Node, free_port
from tests.support.reindexing import GOALS, NO_KPI, PATCHING, SERVICE_PACK
from tests.support.service import Service, wait_until
from tests.support.wiki import WIKI

PENDING = {"term": {"spellout.status": "~spellout_pending"}}
PATIENCE = 300


class Traffic(threading.Thread):
    """Writes and searches until it is stopped. `written` has what the engine acknowledged."""

    def __init__(self, node):
        super().__init__()
        self.node, self.written, self.faults = node, {}, []
        self.is_engine_down, self._done = False, threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()

    def run(self):
        for number in count():
            if self._done.wait(0.5):
                return
            id, source, was_down = f"traffic-{number}", (PATCHING, GOALS)[number % 2], self.is_engine_down
            try:
                (result,) = write(self.node, "wiki", {"index": {"_id": id}}, source)
                assert "error" not in result, result
                self.written[id] = source
                assert Cluster(self.node).ids("wiki", {"match": {"body": "canteen"}}) == ["lunch"]
            except (httpx.HTTPError, AssertionError) as error:
                if not (was_down or self.is_engine_down):
                    self.faults.append(error)


def keeper_of(service):
    children = psutil.Process(service.process.pid).children()
    return next((child for child in children if "spawn_main" in " ".join(child.cmdline())), None)


@pytest.mark.one_of_each_kind
def test_soak(distribution, tmp_path):
    port, model = free_port(), tmp_path / "model"
    with Node(distribution, {"spellout.annotator.url": f"http://127.0.0.1:{port}"}) as node:
        cluster = Cluster(node)

        def pairs(id):
            return stored(node, "wiki")[id]["_source"]["spellout"]["pairs"]

        def finds(phrase, id):
            """By the application's own query."""
            query = {"must": {"match_phrase": {"body": phrase}}, "filter": {"ids": {"values": [id]}}}
            return cluster.ids("wiki", {"bool": query}) == [id]

        def until(condition):
            return wait_until(condition, PATIENCE, pause=1)

        def run(*options, port=0):
            return Service(model, "wiki", "--url", node.url, *options, command="run", port=port)

        create(node, "wiki-000001", aliases={"wiki": {"is_write_index": True}})
        load(node, "wiki", {row["id"]: row for row in WIKI} | {"asks": {"body": "Ask the ZQB today."}})
        cluster.run("setup", "wiki", "--expand", "--model", model)
        with run("--all-readable", port=port) as service, Traffic(node) as traffic:
            # Cut off while it learns the first model, it starts again, and annotates what was there.
            until(lambda: "Learning from wiki" in service.log)
            service.kill()
            service.start()
            until(lambda: "Applied: Model" in service.log)
            assert pairs("patching") == SERVICE_PACK and pairs("asks") == []
            until(lambda: finds("key performance indicator", "traffic-1"))

            # The keeper dies, and the annotator does not.
            (first := keeper_of(service)).kill()
            assert service.annotate("An SLA.")[0]["pairs"]
            until(lambda: service.log.count("Keeping wiki") == 2)

            # The annotator dies, and takes its keeper along. What is written meanwhile is pending.
            second = keeper_of(service)
            assert second != first
            service.process.kill()
            until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)
            until(lambda: cluster.ids("wiki", PENDING))
            told = cluster.run("status", "--model", model).stdout
            assert "wiki has documents that are pending" in told and "search table is behind" in told
            service.kill()
            service.start()
            until(lambda: not cluster.ids("wiki", PENDING))

            traffic.is_engine_down = True
            node.stop()
            until(lambda: "will try again" in service.log)
            node.launch()
            node.wait()
            node.call("GET", "/_cluster/health/wiki", wait_for_status="yellow", timeout="2m")
            traffic.is_engine_down = False
            assert "Traceback" not in service.log

            node.call("POST", "/wiki/_rollover")
            record_decisions(model, [NO_KPI])
            until(lambda: pairs("goals") == [] and not finds("key performance indicator", "traffic-1"))

            # A second one waits its turn, and then finds that learning is due.
            load(node, "wiki", {"defines": {"body": "The zonal queue board (ZQB) meets. Ask the ZQB."}})
            with run("--learn-every", "1s") as other:
                until(lambda: "Another keeper has wiki" in other.log)
                assert "Learning from wiki" not in other.log
                service.kill()
                until(lambda: len(read_refreshes(model)) > 1)
            service.start()
            until(lambda: pairs("asks") == ["ZQB: zonal queue board"] and finds("zonal queue board", "asks"))

        # The writes have stopped, and so has the keeper: the next picks up where it was.
        with run(port=port) as service:
            until(lambda: "No problems" in cluster.run("status", "wiki", "--model", model).stdout)
            until(lambda: read_refreshes(model)[0].documents is not None)
            gauges = ("spellout_pending_documents", "spellout_stale_documents")
            until(lambda: [service.metrics()[name] for name in gauges] == [0, 0])
            assert service.metrics()["spellout_last_refresh applied"] == 1
            assert "spellout_search_table_age_seconds" in service.metrics()
        assert ["ZQB", "zonal queue board"] in read_refreshes(model)[0].new
        assert traffic.faults == []
        found = stored(node, "wiki")
        assert {found[id]["_index"] for id in traffic.written} == {"wiki-000001", "wiki-000002"}
        for id, source in traffic.written.items():
            ours = found[id]["_source"].pop("spellout")
            assert (found[id]["_source"], found[id]["_version"]) == (source, 1)
            assert ours["pairs"] == (SERVICE_PACK if source == PATCHING else [])
