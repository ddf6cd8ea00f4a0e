"""`spellout status`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.annotate import MinConfidence

if TYPE_CHECKING:
    from spellout.status import Counts, Status

app = typer.Typer()

MODES = {
    "pipeline": "annotated at ingest",
    "paused": "paused",
    "no plugin": "annotated by `spellout index` and `spellout reindex`",
}


@app.command()
def status(
    index: Annotated[
        str | None,
        typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream. Default: all set up."),
    ] = None,
    model: options.Model = None,
    min_confidence: MinConfidence = None,
    url: options.Url = None,
) -> None:
    """Show the engine, plugin, annotator, model and document counts, and how to fix each problem."""
    from spellout.cli.connecting import engine_for
    from spellout.inference.annotator import Annotator
    from spellout.status import read_status

    engine = engine_for(url)
    folder = options.model_to_read(model)
    annotator = Annotator.load(folder, min_confidence=min_confidence) if folder else None
    found = read_status(engine, index, annotator=annotator)
    here = f"{annotator.model_id} in {folder}" if annotator else "none here (--model names a folder)"
    for label, value in [("Engine", engine), *_cluster_rows(found), ("Model", here), *_index_rows(found)]:
        print(f"{label:<11}{value}")
    print()
    for problem in found.problems:
        print(f"Problem: {problem.what}.\n    Fix: {problem.fix}")
    if not found.problems:
        print("No problems.")


def _cluster_rows(found: "Status") -> Iterator[tuple[str, str]]:
    versions = [version for _, version in found.nodes.plugin_versions if version]
    installed = f"{', '.join(sorted(set(versions)))} on {len(versions)} of {found.nodes.total} nodes"
    yield "Plugin", installed if versions else "not installed"
    if not (served := found.served):
        yield "Annotator", "not asked, as that takes this release's plugin on every node"
    else:
        yield "Annotator", f"up, with model {served.id}" if served.id else f"no meanings: {served.fault}"


def _index_rows(found: "Status") -> Iterator[tuple[str, str]]:
    if not found.targets:
        yield "Index", "none is set up; `spellout setup INDEX` does that"
    for target in found.targets:
        state = f"{', '.join(target.fields)}; {MODES[target.mode]}" if target.fields else target.mode
        yield "Index", f"{target.name}: {state}"
        if target.counts:
            yield from _count_rows(target.counts)


def _count_rows(counts: "Counts") -> Iterator[tuple[str, str]]:
    yield (
        "",
        f"{counts.total:,} documents: {counts.ok:,} ok, {counts.truncated:,} truncated, "
        f"{counts.pending:,} pending, {counts.unannotated:,} unannotated",
    )
    if (sample := counts.staleness).sampled:
        basis = "" if sample.is_exact else f" ({sample.stale:,} in a sample of {sample.sampled:,})"
        yield "", f"{'' if sample.is_exact else 'about '}{sample.estimate:,} stale{basis}"
    if counts.models:
        yield "", "last written by model " + ", ".join(f"{id} ({n:,})" for id, n in counts.models.items())
