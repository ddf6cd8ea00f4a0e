"""Measures how time and memory grow with the corpus and with awkward input, and prints a Markdown table."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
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
from spellout.engine.scan import count
from spellout.keeper.state import read_state, state_path
from spellout.model.decisions import DECISIONS_FILE, Decision, record_decisions
from spellout.records import Document

INDEX = "scale"
# Each is measured once, and a larger glossary is a larger model.
LINEAR_SLACK = 1.1
FLAT_MEMORY = 1.5
# Long enough for every kind of look that an idle keeper takes.
IDLE_SECONDS = 30
PATIENCE_SECONDS = 3600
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


def keeper(work: Workload, times: int) -> Iterator[Row]:
    """`run` beside the plugin: idle, and then after a decision that changes one document."""
    model = shutil.copytree(work.model, work.scratch / "kept-model")
    with servers.annotator(model) as served, servers.node(served) as node:
        # The larger first, so that a node which has warmed up does not flatter it.
        measured = [_keep(node, model, corpus) for corpus in reversed(_corpora(work, times))]
    names = f"Idle keeper for {IDLE_SECONDS} s at {times}x", f"One decision at {times}x"
    for name, large, small, most in zip(names, *measured, (0, 10), strict=True):
        yield Row(f"{name}, read", "documents", large.read, at_most=most)
        yield Row(f"{name}, its CPU time", "s", large.own_seconds, small.own_seconds, "at 1x")
        yield Row(f"{name}, the node's CPU time", "s", large.node_seconds, small.node_seconds, "at 1x")
    yield Row(f"{name}, until it is stored", "s", large.seconds, small.seconds, "at 1x")


@dataclass(frozen=True)
class _Keeping:
    seconds: float
    own_seconds: float
    node_seconds: float
    read: float


def _keep(node: servers.Node, model: Path, corpus: Documents) -> list[_Keeping]:
    for left in (model / DECISIONS_FILE, state_path(model, INDEX)):
        left.unlink(missing_ok=True)
    rare = {"term": {"spellout.pairs": f"{RARE_ACRONYM}: {RARE_MEANING}"}}

    def has_caught_up() -> bool:
        state = read_state(model, INDEX)
        is_at_rest = bool(state and state.checked and not (state.problem or state.pending or state.stale))
        return is_at_rest and so_far()[-1] >= corpus.count

    def decide() -> None:
        record_decisions(model, [Decision(RARE_ACRONYM, "", "rejected")])
        _wait_until(lambda: not count(node.engine, INDEX, rare))

    def so_far() -> tuple[float, ...]:
        own = sum(sum(child.cpu_times()[:2]) for child in running.process.children())
        read = node.engine.request("GET", f"/{INDEX}/_stats/get")["_all"]["total"]["get"]["total"]
        return time.monotonic(), own, node.cpu_seconds(), read

    def measure(step: Callable[[], None]) -> _Keeping:
        before = so_far()
        step()
        return _Keeping(*(end - start for start, end in zip(before, so_far(), strict=True)))

    node.create_index(INDEX)
    node.spellout("setup", INDEX, "--model", model)
    with progress.step(f"Indexing {corpus}"):
        node.spellout("index", INDEX, corpus.path, "--model", model)
    node.require_annotated(INDEX)
    with servers.annotator(model, "run", INDEX, "--url", node.url, "--rate=100000") as running:
        _wait_until(has_caught_up)
        if not count(node.engine, INDEX, rare):
            raise BenchmarkError("There is nothing to decide.")
        return [measure(lambda: time.sleep(IDLE_SECONDS)), measure(decide)]


def _wait_until(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise BenchmarkError("The keeper did not finish; its own messages are above.")
        time.sleep(0.25)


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
    parser = option_parser("benchmarks.scale", __doc__, ["pathological", "files", "index", "keeper"])
    parser.add_argument("--times", type=int, default=10, metavar="N", help="how much larger; default: 10")
    options = parser.parse_args()
    if options.times < 2:
        parser.error("--times must be at least 2")
    growing = {part.__name__: partial(part, times=options.times) for part in (files, index, keeper)}
    run(options, growing | {"pathological": pathological})
