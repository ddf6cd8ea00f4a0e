"""Measures each of spellout's costs beside what it is compared with, and prints a Markdown table."""

from benchmarks import indexing, latency, offline, searching
from benchmarks.runner import Benchmark, option_parser, run

# Those without a node come first, since an idle node still takes some of the machine.
BENCHMARKS: dict[str, Benchmark] = {
    "learn": offline.learn,
    "annotate": offline.annotate,
    "workers": offline.workers,
    "start-up": offline.start_up,
    "serve": latency.serve,
    "questions": latency.questions,
    "size": indexing.size,
    # Before any other index is expanded, so that its plain side does not pass through the filter.
    "search": searching.search,
    "pipeline": indexing.pipeline,
    "expand": indexing.expand,
    "reindex": indexing.reindex,
}

if __name__ == "__main__":
    run(option_parser("benchmarks", __doc__, list(BENCHMARKS)).parse_args(), BENCHMARKS)
