"""One passage through `spellout serve`, beside a request that does nothing; and questions under load."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, islice
from statistics import quantiles
from threading import Event

import orjson

from benchmarks.commands import BenchmarkError
from benchmarks.report import Row
from benchmarks.workload import Workload
from spellout.demo.ports import HOST
from spellout.service.annotating import PROTOCOL

WARM_UP_REQUESTS = 200
REQUESTS_PER_ROUND = 1000
QUESTIONS_PER_ROUND = 300
QUESTION_WORDS = 12
# More batches at once than the annotator has threads for, each as large as a node's.
LOADERS, BATCH = 4, 250


def serve(work: Workload) -> Iterator[Row]:
    passages = islice(cycle(work.passages), WARM_UP_REQUESTS + REQUESTS_PER_ROUND * work.rounds)
    bodies = [orjson.dumps({"protocol": PROTOCOL, "documents": [passage.fields]}) for passage in passages]
    # The plainest client: its own time is on both sides, and so flatters the ratio.
    with closing(HTTPConnection(HOST, work.annotator.port)) as connection:
        pairs = [
            (_milliseconds(connection, "/v1/annotate", body), _milliseconds(connection, "/health"))
            for body in bodies
        ]
    ours, health = (quantiles(side, n=100) for side in zip(*pairs[WARM_UP_REQUESTS:], strict=True))
    yield Row("One 1 KB passage through `serve`, p99", "ms", ours[98], health[98], "/health", at_most=5)
    yield Row("The same, median", "ms", ours[49], health[49], "/health")


def questions(work: Workload) -> Iterator[Row]:
    """Each question is the first words of a passage, in lower case, and has an acronym."""
    passages = [passage.fields for passage in islice(work.passages, 8 * BATCH)]
    beginnings = (fields["body"].split()[:QUESTION_WORDS] for fields in passages)
    texts = [" ".join(words).lower() for words in beginnings if any(w.isupper() and w[1:] for w in words)]
    if not texts:
        raise BenchmarkError("No passage of DATA begins with an acronym; give more documents.")
    texts = list(islice(cycle(texts), QUESTIONS_PER_ROUND * work.rounds))
    calls = {
        "/v1/resolve": [orjson.dumps({"text": text}) for text in texts],
        "/v1/rewrite": [orjson.dumps({"query": {"match": {"body": text}}}) for text in texts],
    }
    with closing(HTTPConnection(HOST, work.annotator.port)) as connection:

        def p99(path: str) -> float:
            return quantiles([_milliseconds(connection, path, body) for body in calls[path]], n=100)[98]

        _milliseconds(connection, "/v1/resolve", calls["/v1/resolve"][0])
        for path in calls:
            yield Row(f"A question to `{path}`, p99", "ms", p99(path))
            with _bulk_load(work.annotator.port, passages[:BATCH]):
                loaded = p99(path)
            yield Row("The same while bulk loads fill the annotator", "ms", loaded, at_most=50)


@contextmanager
def _bulk_load(port: int, documents: list[dict[str, str]]) -> Iterator[None]:
    body, begun, done = orjson.dumps({"protocol": PROTOCOL, "documents": documents}), Event(), Event()

    def load() -> None:
        with closing(HTTPConnection(HOST, port)) as connection:
            while not done.is_set():
                try:
                    _milliseconds(connection, "/v1/annotate", body)
                finally:
                    begun.set()

    with ThreadPoolExecutor(LOADERS) as threads:
        loaders = [threads.submit(load) for _ in range(LOADERS)]
        try:
            begun.wait()
            yield
        finally:
            done.set()
    for loader in loaders:
        loader.result()


def _milliseconds(connection: HTTPConnection, path: str, body: bytes | None = None) -> float:
    started = time.perf_counter()
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    response.read()
    if response.status != 200:
        raise BenchmarkError(f"The annotator answered {path} with status {response.status}.")
    return 1000 * (time.perf_counter() - started)
