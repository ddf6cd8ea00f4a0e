"""`spellout dashboards`: the usage dashboard, as a file or installed."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import options
from spellout.errors import InputError

if TYPE_CHECKING:
    from spellout.dashboards.description import Dashboard

app = typer.Typer(help="Chart acronym usage in Kibana or OpenSearch Dashboards.", no_args_is_help=True)

SPLITS_FROM_MODEL = 3

Index = Annotated[
    str,
    typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream.", show_default="all"),
]
TimeField = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="A date field. Adds use over time, and hides documents that lack it."),
]
By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FIELD",
        help="A keyword field to chart use by. May be repeated. Default: the model's section field.",
    ),
]
Split = Annotated[
    list[str] | None,
    typer.Option(
        metavar="ACRONYM",
        help=f"Chart its meanings. May be repeated. Default: the model's {SPLITS_FROM_MODEL} most ambiguous.",
    ),
]
CheckingUrl = Annotated[
    str | None,
    typer.Option(
        "--url",
        envvar="SPELLOUT_URL",
        metavar="URL",
        help="An engine on which to check --time-field and --by.",
    ),
]


@app.command()
def export(
    index: Index = "*",
    time_field: TimeField = None,
    by: By = None,
    split: Split = None,
    program: Annotated[
        Literal["kibana", "opensearch"], typer.Option("--for", help="The program that will import the file.")
    ] = "kibana",
    model: options.Model = None,
    url: CheckingUrl = None,
) -> None:
    """Write the dashboard and its data view to standard output, as saved objects (.ndjson)."""
    from spellout.dashboards.export import export

    sys.stdout.write(export(_dashboard(index, time_field, by or [], split or [], model, url), program))


@app.command()
def install(
    index: Index = "*",
    dashboards_url: Annotated[
        str,
        typer.Option(
            envvar="SPELLOUT_DASHBOARDS_URL",
            metavar="URL",
            help="Kibana or OpenSearch Dashboards. For a Kibana space, end it in /s/SPACE.",
        ),
    ] = "http://127.0.0.1:5601",
    time_field: TimeField = None,
    by: By = None,
    split: Split = None,
    program: Annotated[
        Literal["kibana", "opensearch"] | None, typer.Option("--for", help="Which it is. Default: ask it.")
    ] = None,
    tenant: Annotated[
        str | None, typer.Option(metavar="NAME", help="An OpenSearch Dashboards tenant.")
    ] = None,
    model: options.Model = None,
    url: CheckingUrl = None,
) -> None:
    """Import the dashboard, replacing an earlier one for the same index, and print its address."""
    from spellout.dashboards.install import install

    dashboard = _dashboard(index, time_field, by or [], split or [], model, url)
    print(install(dashboard, dashboards_url, program=program, tenant=tenant))


def _dashboard(
    index: str, time_field: str | None, by: list[str], split: list[str], model: Path | None, url: str | None
) -> "Dashboard":
    from spellout.dashboards.choices import chartable_field, most_ambiguous
    from spellout.dashboards.description import describe
    from spellout.engine.connection import connect
    from spellout.glossary.entries import glossary_entries
    from spellout.inference.annotator import Annotator

    folder = options.model_to_read(model)
    annotator = Annotator.load(folder) if folder and not (by and split) else None
    if annotator:
        split = split or most_ambiguous(glossary_entries(annotator), SPLITS_FROM_MODEL)
    section = annotator.section_field if annotator and not by else None
    if url and (time_field or by or section):
        engine = connect(url)
        time_field = time_field and chartable_field(engine, index, time_field, dates=True)
        by = [chartable_field(engine, index, field) for field in by]
        # Nobody asked for this panel, so an index that cannot show it goes without.
        with suppress(InputError):
            by += [chartable_field(engine, index, section)] if section else []
    elif by := by or ([section] if section else []):
        print(
            f"Note: {by[0]} must be a keyword field, such as team.keyword; add --url to have it checked.",
            file=sys.stderr,
        )
    return describe(index, time_field=time_field, by=by, acronyms=split)
