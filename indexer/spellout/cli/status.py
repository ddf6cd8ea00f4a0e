"""`spellout status`."""

import json
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spellout.cli import options

if TYPE_CHECKING:
    from spellout.status import Counts, Status

app = typer.Typer()

JSON_FORMAT = 1
MODES = {
    "pipeline": "annotated at ingest",
    "paused": "paused",
    "no plugin": "annotated by `spellout run`, without the plugin",
}


@app.command()
def status(
    index: Annotated[
        str | None,
        typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream. Default: all set up."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if there is any problem.")] = False,
    model: options.Model = None,
    min_confidence: options.MinConfidence = None,
    url: options.Url = None,
) -> None:
    """Show the engine, plugin, annotator, model and document counts, and how to fix each problem."""
    from spellout.inference.annotator import Annotator
    from spellout.model.refreshes import read_refreshes
    from spellout.status import read_status

    engine = options.engine_for(url)
    folder, learned = model or options.DEFAULT_MODEL, options.model_to_read(model)
    annotator = Annotator.load(learned, min_confidence=min_confidence) if learned else None
    found = read_status(engine, index, annotator=annotator, folder=folder)
    refreshes = read_refreshes(folder)[:1]
    if as_json:
        about = {"engine": str(engine), "model": annotator and annotator.model_id}
        last = {"last_refresh": asdict(refreshes[0]) if refreshes else None}
        print(
            json.dumps({"format": JSON_FORMAT, "ok": not found.problems, **about, **_as_json(found), **last})
        )
    else:
        here = f"{annotator.model_id} in {folder}" if annotator else "none here (--model names a folder)"
        rows = [("Engine", engine), *_cluster_rows(found), ("Model", here)]
        rows += (("Refresh", f"{time.ctime(each.time)}: {each.outcome}") for each in refreshes)
        for label, value in [*rows, *_index_rows(found)]:
            print(f"{label:<11}{value}")
        problems = [f"Problem: {problem.what}.\n    Fix: {problem.fix}" for problem in found.problems]
        print("", *(problems or ["No problems."]), sep="\n")
    if check and found.problems:
        raise typer.Exit(1)


def _as_json(found: "Status") -> dict[str, Any]:
    def documents(counts: "Counts") -> dict[str, int]:
        names = ("total", "ok", "truncated", "pending", "unannotated")
        return {name: getattr(counts, name) for name in names} | {"stale": counts.staleness.estimate}

    return {
        "plugin": dict(found.nodes.plugin_versions),
        "annotator": found.served and {"model": found.served.id, "fault": found.served.fault},
        "search_table": found.table and asdict(found.table),
        "targets": [
            {
                "name": t.name,
                "mode": t.mode,
                "fields": t.fields,
                "documents": t.counts and documents(t.counts),
            }
            for t in found.targets
        ],
        "problems": [asdict(problem) for problem in found.problems],
    }


def _cluster_rows(found: "Status") -> Iterator[tuple[str, str]]:
    versions = [version for _, version in found.nodes.plugin_versions if version]
    installed = f"{', '.join(sorted(set(versions)))} on {len(versions)} of {found.nodes.total} nodes"
    yield "Plugin", installed if versions else "not installed"
    if not (served := found.served):
        yield "Annotator", "not asked, as that takes this release's plugin on every node"
    else:
        yield "Annotator", f"up, with model {served.id}" if served.id else f"no meanings: {served.fault}"
    if table := found.table:
        yield "Searches", f"use the table of model {table.model}" if table.model else "have no table"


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
