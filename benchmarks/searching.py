"""Searches through the search filter, beside the same searches of the same index without `--expand`."""

import random
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPConnection
from itertools import islice
from statistics import median

import orjson

from benchmarks.commands import BenchmarkError
from benchmarks.report import Row
from benchmarks.workload import Workload, progress
from spellout import Annotator
from spellout.demo.ports import HOST
from spellout.setup.commands import set_up

INDEX = "searched"
FIELDS = ("title", "body")
QUERIES = 500
# The two sides take many short turns, since they differ by less than one minute does from the next.
TURNS_PER_ROUND = 8
WARM_UP_TURNS = 8
TARGETS = {"untouched": 1.05, "rewritten": 2}


def search(work: Workload) -> Iterator[Row]:
    node, requests = work.node, _requests(work)
    node.create_index(INDEX)
    set_up(node.engine, INDEX, FIELDS)
    node.spellout("index", INDEX, work.sample.path, "--model", work.model)
    node.require_annotated(INDEX)
    node.engine.request("POST", f"/{INDEX}/_forcemerge", params={"max_num_segments": 1})
    node.engine.request("POST", f"/{INDEX}/_refresh")

    def turn(*, expand: bool) -> dict[str, tuple[float, float]]:
        set_up(node.engine, INDEX, expand=expand)
        return {kind: _milliseconds(work, bodies) for kind, bodies in requests.items()}

    count = WARM_UP_TURNS + TURNS_PER_ROUND * work.rounds
    turns = [
        (turn(expand=True), turn(expand=False)) for _ in progress.track(range(count), "Searching", count)
    ]
    for kind, target in TARGETS.items():
        ours, plain = ([each[kind] for each in side] for side in zip(*turns[WARM_UP_TURNS:], strict=True))
        elapsed, cpu = (
            [median(spent[clock] for spent in side) for side in (ours, plain)] for clock in (0, 1)
        )
        rival = "without `--expand`"
        yield Row(f"A search, {kind}: mean time", "ms", elapsed[0], elapsed[1], rival, at_most=target)
        yield Row("The same, node's CPU", "ms", cpu[0], cpu[1], rival)


def _requests(work: Workload) -> dict[str, list[bytes]]:
    """Of each kind. A query is two to six words in a row from a passage."""
    annotator, chance = Annotator.load(work.model), random.Random(0)
    requests: dict[str, list[bytes]] = {kind: [] for kind in TARGETS}
    for passage in islice(work.passages, 20 * QUERIES):
        words = [word for word in passage.fields["body"].split() if word.isalnum()]
        start = chance.randint(0, max(0, len(words) - 6))
        text = " ".join(words[start : start + chance.randint(2, 6)])
        query = {"multi_match": {"query": text, "fields": ["title^2", "body"]}}
        kind = "untouched" if annotator.rewrite(query, fields=FIELDS) == query else "rewritten"
        requests[kind].append(orjson.dumps({"query": query, "_source": ["title"]}))
    if not all(requests.values()):
        raise BenchmarkError("DATA yields no query with an acronym, or none without; give more documents.")
    return {kind: bodies[:QUERIES] for kind, bodies in requests.items()}


def _milliseconds(work: Workload, bodies: list[bytes]) -> tuple[float, float]:
    """Elapsed and of the node's CPU, for each search."""
    clocks = (time.perf_counter, work.node.cpu_seconds)
    # The plainest client: its own time is on both sides, and so flatters the ratio.
    with closing(HTTPConnection(HOST, work.node.port)) as connection:
        before = [clock() for clock in clocks]
        for body in bodies:
            connection.request("POST", f"/{INDEX}/_search", body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            response.read()
            if response.status != 200:
                raise BenchmarkError(f"The node answered a search with status {response.status}.")
        elapsed, cpu = (
            1000 * (clock() - start) / len(bodies) for clock, start in zip(clocks, before, strict=True)
        )
    return elapsed, cpu
