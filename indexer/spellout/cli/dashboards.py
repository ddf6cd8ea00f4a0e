"""`spellout dashboards`: the usage dashboard, as a file or installed."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from spellout.cli import options
from spellout.errors import InputError
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.dashboards.description import Dashboard

app = typer.Typer(help="Chart acronym usage in Kibana or OpenSearch Dashboards.", no_args_is_help=True)

SPLITS_FROM_MODEL = 3
LOCAL_GLOSSARY = "http://127.0.0.1:8750"

Index = Annotated[
    str,
    typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream.", show_default="all"),
]
TimeField = Annotated[
    str | None,
    typer.Option(metavar="FIELD", help="A date field. Adds use over time, and what is new or rising."),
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
GlossaryUrl = Annotated[
    str, typer.Option(metavar="URL", help="Where readers of the dashboard reach the glossary page.")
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
    glossary_url: GlossaryUrl = LOCAL_GLOSSARY,
    program: Annotated[
        Literal["kibana", "opensearch"], typer.Option("--for", help="The program that will import the file.")
    ] = "kibana",
    model: options.Model = None,
    url: CheckingUrl = None,
) -> None:
    """Write the dashboard and its data view to standard output, as saved objects (.ndjson)."""
    from spellout.dashboards.install import export

    dashboard = _dashboard(index, time_field, by or [], split or [], glossary_url, model, url)
    sys.stdout.write(export(dashboard, program))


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
    glossary_url: GlossaryUrl = LOCAL_GLOSSARY,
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

    dashboard = _dashboard(index, time_field, by or [], split or [], glossary_url, model, url)
    print(install(dashboard, dashboards_url, program=program, tenant=tenant))


def _dashboard(
    index: str,
    time_field: str | None,
    by: list[str],
    split: list[str],
    glossary_url: str,
    model: Path | None,
    url: str | None,
) -> "Dashboard":
    from spellout.dashboards.choices import chartable_field, identifiers, most_ambiguous
    from spellout.dashboards.description import Dashboard
    from spellout.engine.connection import connect
    from spellout.glossary.entries import Glossary, glossary_entries
    from spellout.inference.annotator import Annotator
    from spellout.model.folder import read_evidence

    folder = options.model_to_read(model)
    title, section, ignored = DEFAULT_FIELDS[0], None, []
    if folder:
        annotator = Annotator.load(folder)
        split = split or most_ambiguous(glossary_entries(annotator), SPLITS_FROM_MODEL)
        title, section = (annotator.fields or DEFAULT_FIELDS)[0], None if by else annotator.section_field
        ignored = identifiers(Glossary(annotator), read_evidence(folder))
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
    return Dashboard(index, glossary_url, title, time_field, by, split, ignored)
