"""`spellout public`: meanings from Wikipedia, for `learn --public`."""

import os
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from spellout.cli.console import ConsoleProgress

app = typer.Typer(help="Get meanings from Wikipedia, for `learn --public FILE`.", no_args_is_help=True)


@app.command()
def build(
    dumps: Annotated[
        list[Path],
        typer.Argument(metavar="DUMP", help="A pages-articles dump, or its shards: .xml, .bz2 or .gz."),
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")] = Path(
        "public-built.jsonl"
    ),
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Processes to use. Default: one for each core.")
    ] = None,
) -> None:
    """Build a file of public meanings from Wikipedia dumps. Uses no network."""
    from spellout.learning.wikipedia.build import build

    count = build(dumps, output, workers=workers or os.cpu_count() or 1, progress=ConsoleProgress())
    print(f"Wrote {count:,} meanings to {output}. Pass it to `spellout learn` with --public.")


@app.command()
def fetch(
    acronyms: Annotated[list[str], typer.Argument(metavar="ACRONYM", help="The acronyms to look up.")],
    contact: Annotated[
        str,
        typer.Option(
            envvar="SPELLOUT_CONTACT",
            metavar="ADDRESS",
            help="Your e-mail address or web page. Wikimedia requires it, and it is sent in the User-Agent.",
        ),
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The file to write, or to add to.")] = Path(
        "public-fetched.jsonl"
    ),
    language: Annotated[
        str, typer.Option(metavar="CODE", help="Which Wikipedia, and its stop words.")
    ] = "en",
    api: Annotated[
        str | None, typer.Option(metavar="URL", help="The api.php of another MediaWiki site to ask instead.")
    ] = None,
    cache: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where answers are kept for 30 days. Default: spellout's cache."),
    ] = None,
) -> None:
    """Look acronyms up on Wikipedia. This sends them outside your network."""
    from spellout.learning.wikipedia.api import Wiki
    from spellout.learning.wikipedia.fetch import fetch
    from spellout.local.home import cache_folder
    from spellout.text.language import load_language

    progress = ConsoleProgress()
    stop_words = load_language(language).stop_words
    url = api or f"https://{language}.wikipedia.org/w/api.php"
    wiki = Wiki(url, contact=contact, cache=cache or cache_folder() / "wikipedia", progress=progress)
    with closing(wiki):
        found = fetch(wiki, acronyms, output, stop_words=stop_words, progress=progress)
    for meaning in found:
        print(f"{meaning.acronym}\t{meaning.popularity:.2f}\t{meaning.meaning}")
    progress.note(f"Wrote {len(found):,} meanings to {output}. Pass it to `spellout learn` with --public.")
