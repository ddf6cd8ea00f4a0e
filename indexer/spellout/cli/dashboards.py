"""`spellout dashboards`: the usage dashboard, as a file or installed."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import options
from spellout.cli.console import note
from spellout.errors import InputError
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.dashboards.description import Dashboard

app = typer.Typer(help="Chart acronym usage in Kibana or OpenSearch Dashboards.", no_args_is_help=True)

SPLITS = 2


@dataclass(frozen=True)
class Panels:
    index: Annotated[
        str,
        typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream.", show_default="all"),
    ] = "*"
    time_field: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="A date field. Adds use over time, and what is new or rising."),
    ] = None
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FIELD",
            help="A keyword field to chart use by. May be repeated. Default: the model's section field.",
        ),
    ] = None
    split: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ACRONYM",
            help=f"Chart its meanings. May be repeated. Default: the model's {SPLITS} most ambiguous.",
        ),
    ] = None
    glossary_url: Annotated[
        str, typer.Option(metavar="URL", help="Where readers of the dashboard reach the glossary page.")
    ] = "http://127.0.0.1:8750"
    model: options.Model = None
    url: Annotated[
        str | None,
        typer.Option(
            envvar="SPELLOUT_URL", metavar="URL", help="An engine on which to check --time-field and --by."
        ),
    ] = None


@app.command()
@options.grouped
def export(
    panels: Panels,
    program: Annotated[
        Literal["kibana", "opensearch"], typer.Option("--for", help="The program that will import the file.")
    ] = "kibana",
) -> None:
    """Write the dashboard and its data view to standard output, as saved objects (.ndjson)."""
    from spellout.dashboards.install import export

    sys.stdout.write(export(_dashboard(panels), program))


@app.command()
@options.grouped
def install(
    panels: Panels,
    dashboards_url: Annotated[
        str,
        typer.Option(
            envvar="SPELLOUT_DASHBOARDS_URL",
            metavar="URL",
            help="Kibana or OpenSearch Dashboards. For a Kibana space, end it in /s/SPACE.",
        ),
    ] = "http://127.0.0.1:5601",
    program: Annotated[
        Literal["kibana", "opensearch"] | None, typer.Option("--for", help="Which it is. Default: ask it.")
    ] = None,
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="An OpenSearch Dashboards tenant.")
    ] = None,
) -> None:
    """Import the dashboard, replacing an earlier one for the same index, and print its address."""
    from spellout.dashboards.install import install

    print(install(_dashboard(panels), dashboards_url, program=program, tenant=tenant))


def _dashboard(panels: Panels) -> "Dashboard":
    from spellout.dashboards.choices import chartable_field, identifiers, most_ambiguous
    from spellout.dashboards.description import Dashboard
    from spellout.engine.connection import connect
    from spellout.glossary.entries import Glossary, glossary_entries
    from spellout.inference.annotator import Annotator
    from spellout.model.folder import read_evidence

    index, time_field, split = panels.index, panels.time_field, panels.split or []
    by = {name.removesuffix(".keyword"): name for name in panels.by or []}
    title, section, ignored = DEFAULT_FIELDS[0], None, []
    if folder := options.model_to_read(panels.model):
        annotator = Annotator.load(folder)
        split = split or most_ambiguous(glossary_entries(annotator), SPLITS)
        title, section = (annotator.fields or DEFAULT_FIELDS)[0], None if by else annotator.section_field
        ignored = identifiers(Glossary(annotator), read_evidence(folder))
    if panels.url and (time_field or by or section):
        engine = connect(panels.url)
        time_field = time_field and chartable_field(engine, index, time_field, dates=True)
        by = {name: chartable_field(engine, index, field) for name, field in by.items()}
        # Nobody asked for this panel, so an index that cannot show it goes without.
        with suppress(InputError):
            by |= {section: chartable_field(engine, index, section)} if section else {}
    elif by := by or ({section: section} if section else {}):
        first = next(iter(by.values()))
        note(f"Note: {first} must be a keyword field, such as team.keyword; add --url to have it checked.")
    return Dashboard(index, panels.glossary_url, title, time_field, by, split, ignored)
