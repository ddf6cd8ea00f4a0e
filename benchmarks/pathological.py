"""Inputs that make careless text handling quadratic, each at two sizes."""

import random
import string
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from typing import NamedTuple

from benchmarks.commands import spellout
from benchmarks.report import Row, alternate
from benchmarks.workload import Documents, Workload
from spellout.indexed.fields import STATUS_TRUNCATED, index_fields
from spellout.inference.annotator import Annotator
from spellout.records import Document

STEP = 4
# Linear work grows 4 times, and quadratic work 16 times.
MOST_GROWTH = 6
MEGABYTE = 1_000_000


class Case(NamedTuple):
    name: str
    size: int
    make: Callable[[int], str]


def pathological(work: Workload) -> Iterator[Row]:
    annotator = Annotator.load(work.model)
    index_fields(annotator, list(work.one_line))
    cases = _cases(work)
    dense, prose = (
        partial(_annotate, annotator, case.make, MEGABYTE, set()) for case in (cases[-1], cases[0])
    )
    yield Row(cases[-1].name, "s", *alternate(work.rounds, dense, prose), "1 MB of prose", at_most=10)
    for name, size, make in cases:
        sizes, statuses = (size, size // STEP), set()
        sides = (partial(_annotate, annotator, make, each, statuses) for each in sizes)
        seconds = alternate(work.rounds, *sides)
        cut = ", marked truncated" if STATUS_TRUNCATED in statuses else ""
        yield Row(f"{name}: annotating{cut}", "s", *seconds, "a quarter of it", at_most=MOST_GROWTH)
        seconds = [_learn(work, make(each)) for each in sizes]
        yield Row(f"{name}: `learn`", "s", *seconds, "a quarter of it", at_most=MOST_GROWTH)


def _cases(work: Workload) -> list[Case]:
    # Never the same text twice, so that no cache has seen it.
    rng, texts = random.Random(0), cycle(text for d in work.sample for text in d.fields.values())

    def prose(size: int) -> str:
        text = ""
        while len(text) < size:
            text += next(texts) + "\n\n"
        return text[:size]

    def acronyms(count: int) -> str:
        distinct: dict[str, None] = {}
        while len(distinct) < count:
            distinct["".join(rng.choices(string.ascii_uppercase, k=5))] = None
        return " or ".join(distinct)

    def drawn_from(*pieces: str) -> Callable[[int], str]:
        return lambda size: "".join(rng.choices(pieces, k=size))[:size]

    return [
        Case("A 10 MB document", 10 * MEGABYTE, prose),
        Case("100,000 distinct acronyms", 100_000, acronyms),
        Case("1 MB of capitals, unbroken", MEGABYTE, drawn_from(*string.ascii_uppercase)),
        Case("1 MB of capitals, as words", MEGABYTE, drawn_from(*string.ascii_uppercase, *" " * 6)),
        Case("1 MB of capitals and hyphens", MEGABYTE, drawn_from("A-", "C-")),
        Case("1 MB of brackets", MEGABYTE, drawn_from(*"(([)]")),
        Case("1 MB of brackets and acronyms", MEGABYTE, drawn_from("(", ")", " (SP)", " SP (", " some part")),
    ]


def _annotate(annotator: Annotator, make: Callable[[int], str], size: int, statuses: set[str]) -> float:
    documents = [Document("", {"body": make(size)})]
    started = time.process_time()
    (fields,) = index_fields(annotator, documents)
    statuses.add(fields["status"])
    return time.process_time() - started


def _learn(work: Workload, text: str) -> float:
    documents = Documents.write("pathological", work.scratch, [Document("", {"body": text})])
    return spellout("learn", documents.path, "--model", work.scratch / "pathological-model").cpu_seconds
