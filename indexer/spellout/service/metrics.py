"""Prometheus metrics. They hold counts only, never an acronym or any text."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily, InfoMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from spellout.errors import SpelloutError
from spellout.indexed.bookkeeping import STATUS_OK, unmarked
from spellout.keeper.state import State, read_state
from spellout.model.folder import learned_at
from spellout.model.refreshes import Outcome, read_refreshes
from spellout.service.live_model import LiveModel

# Where it is set, prometheus_client keeps counts in files that any worker can add up.
SHARED_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
# nginx's code for a caller that left before its answer.
CALLER_LEFT = 499


class Metrics:
    def __init__(self, live: LiveModel) -> None:
        self._registry = CollectorRegistry()
        self._registry.register(_State(live))
        own: CollectorRegistry | None = self._registry
        if SHARED_FOLDER_VARIABLE in os.environ:
            MultiProcessCollector(self._registry)  # type: ignore[no-untyped-call]
            own = None

        def counter(name: str, help: str, *labels: str) -> Counter:
            return Counter(f"spellout_{name}", help, labels, registry=own)

        self._requests = counter("requests", "Annotation requests, by HTTP status.", "code")
        self._bytes = counter("request_bytes", "Bytes of the requests that were answered.")
        self._documents = counter("documents", "Documents annotated, by status.", "status")
        acronyms = counter("acronyms", "Acronyms met, once a document, by outcome.", "outcome")
        self._seconds = Histogram(
            "spellout_request_seconds",
            "Time to answer an annotation request, waiting included.",
            buckets=(0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30),
            registry=own,
        )
        self._answered = self._requests.labels("200")
        self._whole = self._documents.labels(unmarked(STATUS_OK))
        self._resolved = acronyms.labels("resolved")
        self._unresolved = acronyms.labels("unresolved")

    def answered(self, size: int, seconds: float) -> None:
        self._answered.inc()
        self._bytes.inc(size)
        self._seconds.observe(seconds)

    def failed(self, error: Exception) -> None:
        if isinstance(error, HTTPException):
            self._requests.labels(error.status_code).inc()
        else:
            self._requests.labels(CALLER_LEFT if isinstance(error, ClientDisconnect) else 500).inc()

    def annotated(self, results: Sequence[Mapping[str, Any]]) -> None:
        unusual = [result["status"] for result in results if result["status"] != STATUS_OK]
        for status in unusual:
            self._documents.labels(unmarked(status)).inc()
        self._whole.inc(len(results) - len(unusual))
        self._resolved.inc(sum(len(result["pairs"]) for result in results))
        self._unresolved.inc(sum(len(result["unresolved"]) for result in results))

    def exposition(self) -> bytes:
        return generate_latest(self._registry)


@dataclass(eq=False)
class _State(Collector):
    """But for the model in use, it comes from the folder, so every worker and replica tells the same."""

    live: LiveModel

    def collect(self) -> Iterator[Metric]:
        def gauge(name: str, help: str, value: float) -> Metric:
            return GaugeMetricFamily(f"spellout_{name}", help, value)

        live, now = self.live, time.time()
        yield InfoMetricFamily("spellout_model", "The model in use.", {"model": live.annotator.model_id})
        failed = int(live.problem is not None)
        yield gauge(
            "reload_failed", "1 while the model folder cannot be loaded, and an earlier model serves.", failed
        )
        with suppress(SpelloutError, OSError):
            if learned := learned_at(live.folder):
                yield gauge("model_age_seconds", "Since the model was last learned.", now - learned)
            if refreshes := read_refreshes(live.folder):
                last = GaugeMetricFamily("spellout_last_refresh", "1 for its outcome.", labels=["outcome"])
                for outcome in get_args(Outcome):
                    last.add_metric([outcome], int(outcome == refreshes[0].outcome))
                yield last
        if live.target:
            state = read_state(live.folder, live.target) or State(live.target)
            yield gauge("keeper_age_seconds", "Since the keeper's last good round.", now - state.checked)
            yield gauge("pending_documents", "Documents that have no annotation yet.", state.pending)
            yield gauge("stale_documents", "Documents yet to be checked against the model.", state.stale)
            if (confirmed := state.table_confirmed) is not None:
                yield gauge(
                    "search_table_age_seconds", "Since a node last checked its table.", now - confirmed
                )
