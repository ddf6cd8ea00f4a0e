"""Measures how time and memory grow with the corpus and with awkward input, and prints a Markdown table."""

import json
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain
from pathlib import Path

from benchmarks import servers
from benchmarks.commands import BenchmarkError, Cost, spellout
from benchmarks.growing import grown
from benchmarks.offline import MEMORY_MEGABYTES
from benchmarks.pathological import pathological
from benchmarks.report import Row
from benchmarks.runner import option_parser, run
from benchmarks.workload import Documents, Workload, progress
from spellout.records import Document

INDEX = "scale"
# Each is measured once, and a larger glossary is a larger model.
LINEAR_SLACK = 1.1
FLAT_MEMORY = 1.5
RARE_ACRONYM, RARE_MEANING = "QVLR", "quarterly vendor ledger review"


def files(work: Workload, times: int) -> Iterator[Row]:
    learning, annotating, meanings = [], [], []
    for corpus in _corpora(work, times):
        model = work.scratch / f"{corpus.path.stem}-model"
        with progress.step(f"Learning from {corpus}"):
            learning.append(spellout("learn", corpus.path, "--model", model))
        with progress.step(f"Annotating {corpus}"):
            annotating.append(spellout("annotate", corpus.path, "--model", model))
        meanings.append(len(_printed(work, "glossary", "list", "--json", "--model", model).splitlines()))
    yield Row(f"Glossary at {times}x", "meanings", *reversed(meanings), "at 1x")
    yield from _growth("`learn`", times, *learning, flat=False)
    yield from _growth("`annotate`", times, *annotating, flat=True)
    # Tells the cost of more text from that of a larger glossary.
    small = spellout("annotate", _corpora(work, times)[0].path, "--model", model)
    yield from _growth("`annotate` with the larger model,", times, small, annotating[-1], flat=True)


def index(work: Workload, times: int) -> Iterator[Row]:
    """Loads without a model, learns from the index, and rewrites it with that model. Needs no plugin."""
    loading, learning, rewriting = [], [], []
    corpora, tally = _corpora(work, times), work.scratch / "tally.out"
    with servers.node() as node:
        for corpus in corpora:
            model = work.scratch / f"{corpus.path.stem}-index-model"
            node.create_index(INDEX)
            node.spellout("setup", INDEX, "--no-plugin")
            with progress.step(f"Indexing {corpus}"):
                loading.append(node.spellout("index", INDEX, corpus.path))
            node.require_annotated(INDEX)
            with progress.step("Learning from the index"):
                learning.append(node.spellout("learn", "--index", INDEX, "--all-readable", "--model", model))
            with progress.step("Reindexing"):
                rewriting.append(node.spellout("reindex", INDEX, "--model", model, output=tally))
            if not tally.read_text().startswith(f"Read {corpus.count:,} documents"):
                raise BenchmarkError(f"`reindex` did not go through all {corpus}.")
    yield from _growth("`index`", times, *loading, flat=True)
    yield from _growth("`reindex`", times, *rewriting, flat=True)
    yield from _growth("`learn --index`", times, *learning, flat=False)
    found = _knows_rare_meaning(work, model)
    yield Row(f"A definition in 1 of {corpus.count:,} documents", "found", found, at_least=1)


@cache
def _corpora(work: Workload, times: int) -> list[Documents]:
    """The rare definition comes last, when every bounded table is as full as it gets."""
    rare = Document("", {"body": f"Finance signs off the {RARE_MEANING} ({RARE_ACRONYM}) before the audit."})
    corpora = []
    for each in (1, times):
        documents = progress.track(grown(work.corpus, each), f"Making {each}x", each * work.corpus.count)
        corpora.append(Documents.write(f"documents at {each}x", work.scratch, chain(documents, [rare])))
    return corpora


def _growth(command: str, times: int, small: Cost, large: Cost, *, flat: bool) -> Iterator[Row]:
    name = f"{command} at {times}x"
    seconds = large.cpu_seconds, small.cpu_seconds
    yield Row(f"{name}, CPU time", "s", *seconds, "at 1x", at_most=times * LINEAR_SLACK)
    peaks = (large.peak_megabytes, small.peak_megabytes)
    yield Row(f"{name}, peak memory", "MB", *peaks, "at 1x", at_most=FLAT_MEMORY if flat else None)
    if not flat:
        yield Row("The same, against the limit", "MB", large.peak_megabytes, at_most=MEMORY_MEGABYTES)


def _knows_rare_meaning(work: Workload, model: Path) -> bool:
    text = f"Finance has postponed the {RARE_ACRONYM} again."
    explanations = json.loads(_printed(work, "explain", text, "--json", "--model", model))
    return [each["meaning"] for each in explanations] == [RARE_MEANING]


def _printed(work: Workload, *arguments: object) -> bytes:
    output = work.scratch / "printed.out"
    spellout(*arguments, output=output)
    return output.read_bytes()


if __name__ == "__main__":
    parser = option_parser("benchmarks.scale", __doc__, ["pathological", "files", "index"])
    parser.add_argument("--times", type=int, default=10, metavar="N", help="how much larger; default: 10")
    options = parser.parse_args()
    if options.times < 2:
        parser.error("--times must be at least 2")
    growing = {part.__name__: partial(part, times=options.times) for part in (files, index)}
    run(options, growing | {"pathological": pathological})
