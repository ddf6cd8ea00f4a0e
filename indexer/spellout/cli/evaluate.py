"""`evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress, Unreadable, harmless
from spellout.cli.learning import Learning
from spellout.errors import InputError

app = typer.Typer()

DEFAULT_REPORT = Path("spellout-evaluation.html")


@app.command()
@options.grouped
def evaluate(
    how: Learning,
    labelled: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Ask these cases (JSON Lines), and hold nothing out.")
    ] = None,
    queries: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --index: compare these searches without and with spellout."),
    ] = None,
    template: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="With --queries: your query as JSON, with {{query}} for the text."),
    ] = None,
    synonyms: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="With --queries: your Solr synonym file. Default: one of the index's meanings.",
        ),
    ] = None,
    hold_out: Annotated[
        float | None, typer.Option(metavar="SHARE", help="The share of documents to ask about. Default: 0.1.")
    ] = None,
    report: Annotated[Path, typer.Option(metavar="FILE", help="The HTML report.")] = DEFAULT_REPORT,
    acronym: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Whose contexts to plot. Default: an ambiguous one.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, not a table.")] = False,
    min_confidence: Annotated[
        float | None,
        typer.Option(metavar="P", help="Report at this threshold. Default: the recommended one."),
    ] = None,
) -> None:
    """Measure accuracy on your own documents, beside published methods and simple baselines.

    With no labels, it erases the definitions in some documents and asks for them back. It learns a
    model of its own for that, and touches no model folder.

    With --queries it measures search instead: the hits gained and lost on an index that is set up, and
    nDCG. FILE has one query a line, or JSON Lines with "text" and "relevant". Each runs without
    spellout, with it, and with a synonym file. Nothing is written to the cluster.
    """
    if queries or template or synonyms:
        if not (queries and how.index) or how.docs or labelled or hold_out or how.query:
            raise InputError(
                "To compare searches, give --index NAME and --queries FILE, and no other source."
            )
        _compare_searches(how, how.index, queries, template, synonyms, as_json)
        return
    if labelled and hold_out is not None:
        raise InputError("With --labelled nothing is held out; leave out --hold-out or --labelled.")
    if hold_out is not None and not 0 < hold_out < 1:
        raise InputError(f"--hold-out cannot be {hold_out}; give a share between 0 and 1, such as 0.2.")
    if min_confidence is not None and not 0 <= min_confidence <= 1:
        raise InputError(f"--min-confidence cannot be {min_confidence}; give a number from 0 to 1.")
    from spellout.evaluation import report as reporting
    from spellout.evaluation import results as output
    from spellout.evaluation.evaluate import evaluate
    from spellout.evaluation.held_out import DEFAULT_SHARE, HeldOut
    from spellout.evaluation.labelled import Labelled, read_labels

    progress, unreadable = ConsoleProgress(), Unreadable()
    reporting.check_writable(report)
    labels = read_labels(labelled, how.field_names) if labelled else None
    corpus, settings = how.corpus(unreadable, progress), how.settings(progress)
    if not reporting.can_plot():
        progress.note(f"Note: {reporting.NO_PLOTS}")
    results = evaluate(
        Labelled(corpus, labels) if labels else HeldOut(corpus, hold_out or DEFAULT_SHARE),
        settings,
        min_confidence=min_confidence,
        acronym=acronym,
        progress=progress,
    )
    for note in results.notes:
        progress.note(f"Note: {note}")
    print(json.dumps(output.as_json(results)) if as_json else output.as_text(results))
    # Only last names, since a report gets passed around.
    source = how.index or ", ".join(path.resolve().name for path in how.docs or ())
    reporting.write_report(results, source, report)
    progress.note(f"The report is in {report}.")
    unreadable.exit_if_any()


def _compare_searches(
    how: Learning, index: str, queries: Path, template: Path | None, synonyms: Path | None, as_json: bool
) -> None:
    from spellout.evaluation import search_comparison
    from spellout.evaluation.queries import read_queries, read_synonyms, read_template

    asked, request = read_queries(queries), read_template(template) if template else None
    progress = ConsoleProgress()
    rules = read_synonyms(synonyms, progress) if synonyms else None
    comparisons = search_comparison.compare_searches(
        options.engine_for(how.url),
        index,
        asked,
        fields=options.field_names(how.fields),
        template=request,
        rules=rules,
        progress=progress,
    )
    if as_json:
        print(json.dumps(search_comparison.as_json(comparisons)))
    else:
        print("\n".join(map(harmless, search_comparison.as_lines(comparisons))))
