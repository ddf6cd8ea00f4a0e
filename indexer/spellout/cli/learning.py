"""The options of `learn`, which `evaluate` takes too, and the corpus and settings that they describe."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spellout.cli import options
from spellout.cli.console import Unreadable
from spellout.errors import InputError
from spellout.learning.context_choice import ContextChoice, ContextKind, Doc2VecVariant
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS

if TYPE_CHECKING:
    from spellout.corpus.base import Corpus
    from spellout.learning.learn import Settings

DEFAULT_SAMPLE_MB = 100
DEFAULT_SCAN_LIMIT = 1_000_000

Docs = Annotated[
    list[Path] | None, typer.Argument(metavar="DOCS", help="Files or folders; - is standard input.")
]
Index = Annotated[str | None, typer.Option(metavar="NAME", help="Learn from this index instead.")]
Query = Annotated[
    str | None, typer.Option(metavar="JSON", help="With --index: the documents that everyone may read.")
]
AllReadable = Annotated[
    bool, typer.Option("--all-readable", help="With --index: everyone may read every document.")
]
SectionField = Annotated[
    str | None, typer.Option(metavar="NAME", help="The field with a document's space, channel or publisher.")
]
ThreadField = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The field with a document's ticket, meeting or parent page."),
]
Glossary = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Known meanings, to learn the contexts of.")
]
Public = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="More public meanings, from `spellout public`.")
]
NoPublic = Annotated[bool, typer.Option("--no-public", help="Leave out the starter glossary.")]
Language = Annotated[
    str | None,
    typer.Option(metavar="CODE", help="Such as de, or de,en for two. By default, the documents tell."),
]
SampleMb = Annotated[
    float, typer.Option(metavar="MB", min=0.001, help="Most text to hold for contexts and examples.")
]
ScanLimit = Annotated[int, typer.Option(metavar="N", min=1, help="With --index: most documents to read.")]
Context = Annotated[
    ContextKind, typer.Option(help="A slower context model, for the cases that tfidf is unsure of.")
]
Variant = Annotated[
    Doc2VecVariant,
    typer.Option("--doc2vec-variant", help="Distributed bag of words, or distributed memory."),
]
Encoder = Annotated[
    str, typer.Option(metavar="NAME", help="The transformer: a folder, or a Hugging Face repository.")
]


def corpus_for(
    *,
    docs: list[Path] | None,
    index: str | None,
    url: str | None,
    fields: str | None,
    query: str | None,
    section_field: str | None = None,
    thread_field: str | None = None,
    scan_limit: int,
    unreadable: Unreadable,
    progress: Progress,
) -> "Corpus":
    if bool(docs) == bool(index):
        raise InputError("Learning needs one source; give either DOCS or --index NAME.")
    if query is not None and not index:
        raise InputError("--query filters an index, not files; give --index NAME, or leave --query out.")
    names = options.field_names(fields) or DEFAULT_FIELDS
    if not index:
        from spellout.corpus.base import FileCorpus

        return FileCorpus(docs or (), names, unreadable, section_field, thread_field)
    from spellout.corpus.index_corpus import IndexCorpus

    limit = parsed_query(query)
    corpus = IndexCorpus(
        options.engine_for(url),
        index,
        names,
        limit,
        section_field=section_field,
        thread_field=thread_field,
        scan_limit=scan_limit,
    )
    if (size := corpus.size()) > scan_limit:
        progress.note(f"Note: reading {scan_limit:,} of {size:,} documents; --scan-limit sets how many.")
    return corpus


def settings_for(
    *,
    glossary: Path | None,
    public: list[Path] | None,
    no_public: bool,
    language: str | None,
    sample_mb: float,
    context: ContextChoice,
    progress: Progress,
) -> "Settings":
    from spellout.glossary.files import read_glossary
    from spellout.learning.learn import Settings

    return Settings(
        glossary=read_glossary(glossary, progress.note) if glossary else (),
        starter=not no_public,
        public_files=public or (),
        language=language,
        sample_megabytes=sample_mb,
        context=context,
    )


def parsed_query(text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    example = '{"term": {"visibility": "public"}}'
    try:
        query = json.loads(text)
    except ValueError as error:
        raise InputError(f"--query is not JSON ({error}); write it like '{example}'.") from None
    if isinstance(query, dict) and set(query) == {"query"}:
        query = query["query"]
    if not isinstance(query, dict) or not query:
        raise InputError(f"--query is not a query object; write it like '{example}'.")
    return query
