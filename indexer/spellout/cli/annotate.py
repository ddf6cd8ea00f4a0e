"""`annotate` and `explain`."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from spellout.cli import options
from spellout.cli.console import ConsoleProgress, Unreadable, note
from spellout.progress import SILENT
from spellout.records import DEFAULT_FIELDS, Explanation

app = typer.Typer()

_CANDIDATES_SHOWN = 5


@app.command()
def annotate(
    docs: options.Docs,
    model: options.Model = None,
    fields: options.Fields = None,
    min_confidence: options.MinConfidence = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, help="Processes to use, each on one core.")] = 1,
    spell_out: Annotated[
        bool, typer.Option("--spell-out", help='Add "text": each field, with first mentions spelled out.')
    ] = False,
) -> None:
    """Resolve the acronyms in documents, and print a JSON line for each.

    Needs no engine. Without a model it uses what each document defines, and the starter glossary.
    """
    from spellout.corpus.files import read_documents
    from spellout.inference.annotator import Annotator
    from spellout.inference.parallel import Workers

    unreadable = Unreadable()
    annotator = Annotator.load(options.model_to_read(model), min_confidence=min_confidence)
    names = options.field_names(fields) or annotator.fields or DEFAULT_FIELDS
    documents = read_documents(
        docs, names, annotator.section_field, annotator.thread_field, on_unreadable=unreadable
    )
    # A bar would tangle with lines on the same terminal.
    progress = SILENT if sys.stdout.isatty() else ConsoleProgress()
    with Workers(annotator, workers, spell_out=spell_out) as team, progress.step("Annotating") as advance:
        for lines in team.json_lines(documents):
            _write(lines)
            advance(lines.count(b"\n"))
    unreadable.exit_if_any()


@app.command()
def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="Text with acronyms in it.")],
    model: options.Model = None,
    min_confidence: options.MinConfidence = None,
    section: Annotated[
        str | None, typer.Option(metavar="NAME", help="The section that the text is in.")
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print one JSON array, with every feature.")] = False,
) -> None:
    """Show each acronym's meaning, its candidates and the evidence for them."""
    import orjson

    from spellout.inference.annotator import Annotator

    annotator = Annotator.load(options.model_to_read(model), min_confidence=min_confidence)
    explanations = annotator.explain(text, section=section)
    if json:
        print(orjson.dumps(explanations).decode())
    elif not explanations:
        note("The text has no acronyms.")
    else:
        print("\n\n".join("\n".join(_described(explanation)) for explanation in explanations))


def _write(lines: bytes) -> None:
    """With PYTHONUNBUFFERED, a write to a full disk takes only a part, and it is the next one that fails."""
    while lines:
        lines = lines[sys.stdout.buffer.write(lines) :]
    sys.stdout.buffer.flush()


def _described(explanation: Explanation) -> Iterator[str]:
    if explanation.meaning is None:
        yield f"{explanation.acronym}: no meaning given, because {explanation.reason}"
    else:
        yield (
            f"{explanation.acronym}: {explanation.meaning} "
            f"(confidence {explanation.confidence:.2f}), because {explanation.reason}"
        )
    shown = explanation.candidates[:_CANDIDATES_SHOWN]
    if shown:
        width = max(len("candidate"), *(len(candidate.meaning) for candidate in shown))
        yield f"  {'candidate':{width}}  source     score  defined  public  context  shared words"
    for c in shown:
        yield (
            f"  {c.meaning:{width}}  {c.source:8}  {c.score:6.2f}  {c.features['definitions']:7.0f}  "
            f"{c.features['public_popularity']:6.2f}  {c.features['context_similarity']:7.2f}  "
            f"{', '.join(c.shared_words)}"
        ).rstrip() + (f" (proposed by {c.proposed_by})" if c.proposed_by else "")
    if more := len(explanation.candidates) - len(shown):
        yield f"  and {more} more, which --json shows"
