"""`search`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from spellout.cli import options
from spellout.cli.console import harmless, note
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.search.hits import Hit
    from spellout.search.matches import Match

app = typer.Typer()


@app.command()
def search(
    index: options.Index,
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Plain words; no character is an operator.")],
    exact: Annotated[
        bool, typer.Option("--exact", help="Match only the author's words, not what they stand for.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one hit a line, as JSON.")] = False,
    size: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="The most hits to show.")] = 10,
    fields: Annotated[
        str | None,
        typer.Option(metavar="NAMES", help="Text fields, as in title^2,body. Default: those of `setup`."),
    ] = None,
    url: options.Url = None,
) -> None:
    """Search by words and by meanings: "service pack" finds SP, and "KPI" finds its long form."""
    from spellout.search.searching import search
    from spellout.setup import installed_fields

    engine = options.engine_for(url)
    searched = options.field_names(fields) or installed_fields(engine, index) or DEFAULT_FIELDS
    hits = search(engine, index, query, searched, exact=exact, size=size)
    if as_json:
        for hit in hits:
            print(json.dumps(asdict(hit)))
    elif hits:
        print_hits(hits)
    else:
        note("No document matches.")


def print_hits(hits: Sequence["Hit"]) -> None:
    """Styled on a terminal, plain elsewhere."""
    for rank, hit in enumerate(hits, 1):
        name = typer.style(harmless(hit.title or hit.id), bold=True)
        details = f"{harmless(hit.id)}, " if hit.title else ""
        typer.echo(f"{rank:>2}. {name}  {typer.style(f'({details}score {hit.score:.2f})', dim=True)}")
        if hit.matches:
            typer.secho(f"    {harmless('; '.join(map(_describe, hit.matches)))}", fg="cyan")
        typer.echo(f"    {styled_snippet(hit)}")


def styled_snippet(hit: "Hit") -> str:
    text, (start, end) = harmless(hit.snippet), hit.highlight or (0, 0)
    return text[:start] + typer.style(text[start:end], fg="yellow", bold=True) + text[end:]


def _describe(match: "Match") -> str:
    meaning = f"{match.acronym} = {match.meaning}" if match.meaning else match.acronym
    return f"{meaning} (spelled out)" if match.spelled_out else meaning
