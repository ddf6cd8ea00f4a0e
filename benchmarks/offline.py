"""Benchmarks of the commands that need no server."""

import filecmp
from collections.abc import Iterator
from functools import partial

from benchmarks import baselines
from benchmarks.commands import BenchmarkError, spellout, without_start_up
from benchmarks.report import Row, alternate
from benchmarks.workload import Documents, Workload

MEMORY_MEGABYTES = 2000


def learn(work: Workload) -> Iterator[Row]:
    cost, tokenizer = work.learning, baselines.cpu_seconds("tokenizer", work.corpus.path)
    # Neither a second core nor waiting for the disk may hide any of the cost.
    seconds = max(cost.seconds, cost.cpu_seconds)
    yield Row("`learn` from files", "s", seconds, tokenizer, "spaCy's tokenizer", at_most=3)
    yield Row("`learn`, peak memory", "MB", cost.peak_megabytes, at_most=MEMORY_MEGABYTES)


def annotate(work: Workload) -> Iterator[Row]:
    def cpu_seconds(documents: Documents) -> float:
        return spellout("annotate", documents.path, "--model", work.model).cpu_seconds

    sample = work.sample
    start_up, whole, scispacy = alternate(
        work.rounds,
        partial(cpu_seconds, work.one_line),
        partial(cpu_seconds, sample),
        partial(baselines.cpu_seconds, "scispacy", sample.path),
    )
    speeds = (sample.megabytes / seconds for seconds in (without_start_up(whole, start_up), scispacy))
    yield Row("`annotate`, one core, CPU time", "MB/s", *speeds, "scispaCy", at_least=10)


def workers(work: Workload) -> Iterator[Row]:
    outputs = {count: work.scratch / f"workers-{count}.out" for count in (2, 1)}

    def speed(count: int) -> float:
        arguments = (work.corpus.path, "--model", work.model, "--workers", count)
        return work.corpus.megabytes / spellout("annotate", *arguments, output=outputs[count]).seconds

    speeds = alternate(2 * work.rounds - 1, *(partial(speed, count) for count in outputs))
    if not filecmp.cmp(*outputs.values(), shallow=False):
        raise BenchmarkError("Two workers wrote other output than one.")
    yield Row("`annotate --workers 2`, same output", "MB/s", *speeds, "one worker", at_least=1.7)


def start_up(work: Workload) -> Iterator[Row]:
    text = next(iter(work.one_line)).fields["body"]
    helping, explaining = alternate(
        2 * work.rounds + 1,
        lambda: spellout("--help").seconds,
        lambda: spellout("explain", text, "--model", work.model).seconds,
    )
    yield Row("`spellout --help`", "s", helping, at_most=0.3)
    yield Row("`explain` with the model", "s", explaining, at_most=1.5)
