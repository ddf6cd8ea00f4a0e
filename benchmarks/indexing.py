"""Benchmarks on a node: the pipeline, reindexing, and the size of the index."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import NamedTuple

import orjson

from benchmarks.commands import BenchmarkError, without_start_up
from benchmarks.report import Row, alternate
from benchmarks.servers import Node
from benchmarks.workload import Documents, Workload, progress
from spellout.setup.commands import set_up

BULK_DOCUMENTS = 500
PLAIN, ANNOTATED, EXPANDED, COPIED = "plain", "annotated", "expanded", "copied"


class Spent(NamedTuple):
    """Elapsed time, and the CPU time of each server."""

    seconds: float
    node: float
    annotator: float


def pipeline(work: Workload) -> Iterator[Row]:
    passages = work.passages
    for index in (PLAIN, ANNOTATED):
        _load(work, index, passages, clients=2)  # Warms up the node's compiler.
    for clients, name in ((1, "one client"), (2, "two clients")):
        rounds = progress.track(range(work.rounds), f"Loading with {name}", work.rounds)
        runs = [[_load(work, index, passages, clients) for index in (ANNOTATED, PLAIN)] for _ in rounds]
        ours, plain = (Spent(*map(median, zip(*side, strict=True))) for side in zip(*runs, strict=True))
        speeds = (passages.count / spent.seconds for spent in (ours, plain))
        yield Row(f"`_bulk` of 1 KB passages, {name}", "docs/s", *speeds, "no pipeline", at_least=0.25)
    size = passages.megabytes
    cpu = ours.annotator / size, plain.node / size
    yield Row("The same, annotator's CPU", "s/MB", *cpu, "the node's with no pipeline", at_most=1.5)
    yield Row("The same, annotator's memory", "MB", work.annotator.process.memory_info().rss / 1e6)
    yield Row("The same, node's CPU", "s/MB", ours.node / size, plain.node / size, "no pipeline")


def reindex(work: Workload) -> Iterator[Row]:
    node = work.node

    def copy() -> float:
        node.create_index(COPIED)
        body = {"source": {"index": PLAIN}, "dest": {"index": COPIED}}
        request = partial(node.engine.request, "POST", "/_reindex", params={"refresh": True}, body=body)
        return _spent(work, request).seconds

    def annotate_the_copy() -> float:
        set_up(node.engine, COPIED)
        seconds = node.spellout("reindex", COPIED, "--model", work.model).seconds
        node.require_annotated(COPIED)
        return seconds

    def find_nothing_to_do() -> float:
        seconds = node.spellout("reindex", COPIED, "--model", work.model).seconds
        # Or the plugin would cover the next copy, and annotate it on its way in.
        node.spellout("teardown", COPIED, "--keep-fields")
        return seconds

    for documents in (work.sample, work.passages):
        _load(work, PLAIN, documents)
        copy()  # Warms up the node's compiler.
        engine, whole, start_up = alternate(work.rounds, copy, annotate_the_copy, find_nothing_to_do)
        speeds = (documents.count / seconds for seconds in (without_start_up(whole, start_up), engine))
        yield Row(f"`reindex` of {documents.name}", "docs/s", *speeds, "`_reindex`", at_least=0.3)


def size(work: Workload) -> Iterator[Row]:
    for documents in (work.sample, work.passages):
        sizes = []
        for index in (ANNOTATED, PLAIN):
            _load(work, index, documents)
            sizes.append(_merged_megabytes(work.node, index))
        yield Row(f"Index size, {documents.name}", "MB", *sizes, "without our fields", at_most=1.15)


def expand(work: Workload) -> Iterator[Row]:
    """`--expand` changes only searches, so the targets leave room for noise and no more."""
    indices, rival = (EXPANDED, ANNOTATED), "without `--expand`"
    for documents in (work.sample, work.passages):
        _load(work, EXPANDED, documents)  # Warms up the node's compiler.
        rounds = progress.track(range(work.rounds), f"Loading {documents.name}", work.rounds)
        runs = [[_load(work, index, documents) for index in indices] for _ in rounds]
        both = [Spent(*map(median, zip(*side, strict=True))) for side in zip(*runs, strict=True)]
        name, size = f"`--expand`, {documents.name}", documents.megabytes
        speeds = (documents.count / spent.seconds for spent in both)
        yield Row(f"{name}: `_bulk`", "docs/s", *speeds, rival, at_least=0.95)
        yield Row(f"{name}: node's CPU", "s/MB", *(spent.node / size for spent in both), rival)
        yield Row(f"{name}: annotator's CPU", "s/MB", *(spent.annotator / size for spent in both), rival)
        sizes = (_merged_megabytes(work.node, index) for index in indices)
        yield Row(f"{name}: index size", "MB", *sizes, rival, at_most=1.01)


def _load(work: Workload, index: str, documents: Documents, clients: int = 1) -> Spent:
    """Into a new index, until it is searchable. The requests are encoded before the clock starts."""
    node = work.node
    node.create_index(index)
    if index != PLAIN:
        set_up(node.engine, index, expand=index == EXPANDED)
    actions = [
        orjson.dumps({"index": {"_index": index, "_id": d.id}}) + b"\n" + orjson.dumps(d.fields)
        for d in documents
    ]
    bulks = [actions[at : at + BULK_DOCUMENTS] for at in range(0, len(actions), BULK_DOCUMENTS)]
    send = partial(node.engine.bulk, params={"filter_path": "errors"})

    def send_all() -> None:
        with ThreadPoolExecutor(clients) as pool:
            if any(answer["errors"] for answer in pool.map(send, bulks)):
                raise BenchmarkError(f"The node refused some of the {documents}.")
        node.engine.request("POST", f"/{index}/_refresh")

    spent = _spent(work, send_all)
    if index != PLAIN:
        node.require_annotated(index)
    return spent


def _spent(work: Workload, action: Callable[[], object]) -> Spent:
    clocks = (time.perf_counter, work.node.cpu_seconds, work.annotator.cpu_seconds)
    before = [clock() for clock in clocks]
    action()
    return Spent(*(clock() - start for clock, start in zip(clocks, before, strict=True)))


def _merged_megabytes(node: Node, index: str) -> float:
    """From the segments, since the store's size may still count files that the merge replaced."""
    node.engine.request("POST", f"/{index}/_forcemerge", params={"max_num_segments": 1})
    node.engine.request("POST", f"/{index}/_refresh")
    (shard,) = node.engine.request("GET", f"/{index}/_segments")["indices"][index]["shards"]["0"]
    return sum(each["size_in_bytes"] for each in shard["segments"].values() if each["search"]) / 1e6
