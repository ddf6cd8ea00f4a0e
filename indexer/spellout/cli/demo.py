"""`spellout demo`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress, Unreadable, harmless
from spellout.cli.search import styled_snippet
from spellout.errors import EngineError

if TYPE_CHECKING:
    from spellout.demo.searches import Comparison
    from spellout.demo.stage import Stage
    from spellout.search.hits import Hit

app = typer.Typer()


@app.command()
def demo(
    docs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="DOCS", help="Files or folders. Default: a small invented wiki."),
    ] = None,
    fields: options.Fields = None,
) -> None:
    """Learn from documents, index them on the local node, and search them without and with spellout.

    The first run downloads OpenSearch. Each run replaces the demo's own index (spellout-demo) and model
    (under SPELLOUT_HOME), and uses no other. The node keeps running until `spellout local stop`.
    """
    from spellout.demo.searches import WIKI_SEARCHES, compare, matching, telling_searches
    from spellout.demo.stage import INDEX, set_stage
    from spellout.records import DEFAULT_FIELDS
    from spellout.resources import bundled

    progress, unreadable = ConsoleProgress(), Unreadable()
    stage = set_stage(
        docs or [bundled("examples") / "wiki"],
        options.field_names(fields) or DEFAULT_FIELDS,
        on_unreadable=unreadable,
        progress=progress,
    )
    comparisons = telling_searches(stage) if docs else [compare(stage, text) for text in WIKI_SEARCHES]
    print(f"\nIndexed {_documents(stage.loaded.indexed)} into {INDEX}, on {stage.engine}.")
    if comparisons:
        by = "the node's search filter" if stage.is_expanded else "Annotator.rewrite"
        print(f"Each search below is the same plain query, sent as it is and through {by}:")
        query = json.dumps(matching(stage, comparisons[0].query), ensure_ascii=False)
        typer.secho(f"    {harmless(query)}", fg="cyan")
    for comparison in comparisons:
        _print_comparison(comparison)
    if not comparisons:
        print("\nNo search gains here: no document uses an acronym of known meaning without spelling it out.")
    _print_next_steps(stage, comparisons)
    if missed := stage.loaded.failed + stage.loaded.pending:
        raise EngineError(
            f"{_documents(missed)} could not be indexed with meanings; "
            "mend any that are named above, and run the demo again."
        )
    unreadable.exit_if_any()


def _print_comparison(comparison: "Comparison") -> None:
    literal, gained = comparison.literal, comparison.gained
    typer.secho(f'\nSearch for "{harmless(comparison.query)}"', bold=True, underline=True)
    print(f"  Without spellout: {_documents(literal.count)}{_the_best(literal.count, len(literal.best))}")
    for hit in literal.best:
        typer.secho(f"      {harmless(hit.title or hit.id)}", dim=True)
    typer.secho(
        f"  With spellout: {gained.count:,} more{_the_best(gained.count, len(gained.best))}", fg="green"
    )
    for hit in gained.best:
        _print_gain(hit)


def _print_gain(hit: "Hit") -> None:
    title = typer.style(harmless(hit.title or hit.id), bold=True)
    pairs = "; ".join(f"{match.acronym} = {match.meaning}" for match in hit.matches if match.meaning)
    typer.echo(f"    + {title}  {typer.style(harmless(f'[{pairs}]'), fg='cyan') if pairs else ''}".rstrip())
    typer.echo(f"        {styled_snippet(hit)}")


def _print_next_steps(stage: "Stage", comparisons: list["Comparison"]) -> None:
    from spellout.demo.suggestions import suggest

    query, text = "chief executive officer", "The CEO has approved the plan."
    if comparisons and comparisons[0].gained.best:
        query, text = comparisons[0].query, comparisons[0].gained.best[0].snippet.strip("…")
    typer.secho("\nWhat to try next", bold=True, underline=True)
    print("The search node is still running.")
    for purpose, command in suggest(stage, harmless(query), harmless(text)).items():
        print(f"\n{purpose}:")
        typer.secho(f"    {command}", fg="cyan")


def _documents(count: int) -> str:
    return f"{count:,} document{'' if count == 1 else 's'}"


def _the_best(count: int, shown: int) -> str:
    return f"; the best {shown}" if count > shown else ""
