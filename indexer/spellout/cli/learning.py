"""The options of `learn`, which `evaluate` takes too, and the corpus and settings that they describe."""

import json
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Learning:
    docs: Annotated[
        list[Path] | None, typer.Argument(metavar="DOCS", help="Files or folders; - is standard input.")
    ] = None
    index: Annotated[str | None, typer.Option(metavar="NAME", help="Learn from this index instead.")] = None
    url: options.Url = None
    fields: options.Fields = None
    query: Annotated[
        str | None, typer.Option(metavar="JSON", help="With --index: the documents that everyone may read.")
    ] = None
    section_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The field with a document's space, channel or publisher."),
    ] = None
    thread_field: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The field with a document's ticket, meeting or parent page."),
    ] = None
    glossary: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Known meanings, to learn the contexts of.")
    ] = None
    public: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More public meanings, from `spellout public`.")
    ] = None
    no_public: Annotated[bool, typer.Option("--no-public", help="Leave out the starter glossary.")] = False
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="Such as de, or de,en for two. By default, the documents tell."),
    ] = None
    context: Annotated[
        ContextKind, typer.Option(help="A slower context model, for the cases that tfidf is unsure of.")
    ] = ContextChoice.kind
    variant: Annotated[
        Doc2VecVariant,
        typer.Option("--doc2vec-variant", help="Distributed bag of words, or distributed memory."),
    ] = ContextChoice.variant
    encoder: Annotated[
        str, typer.Option(metavar="NAME", help="The transformer: a folder, or a Hugging Face repository.")
    ] = ContextChoice.encoder
    sample_mb: Annotated[
        float, typer.Option(metavar="MB", min=0.001, help="Most text to hold for contexts and examples.")
    ] = 100
    scan_limit: Annotated[
        int, typer.Option(metavar="N", min=1, help="With --index: most documents to read.")
    ] = 1_000_000

    @property
    def field_names(self) -> tuple[str, ...]:
        return options.field_names(self.fields) or DEFAULT_FIELDS

    def corpus(self, unreadable: Unreadable, progress: Progress) -> "Corpus":
        if bool(self.docs) == bool(self.index):
            raise InputError("Learning needs one source; give either DOCS or --index NAME.")
        if self.query is not None and not self.index:
            raise InputError("--query filters an index, not files; give --index NAME, or leave --query out.")
        names, most = self.field_names, self.scan_limit
        if not self.index:
            from spellout.corpus.base import FileCorpus

            return FileCorpus(self.docs or (), names, unreadable, self.section_field, self.thread_field)
        from spellout.corpus.index_corpus import IndexCorpus

        limit = parsed_query(self.query)
        corpus = IndexCorpus(
            options.engine_for(self.url),
            self.index,
            names,
            limit,
            section_field=self.section_field,
            thread_field=self.thread_field,
            scan_limit=most,
        )
        if (size := corpus.size()) > most:
            progress.note(f"Note: reading {most:,} of {size:,} documents; --scan-limit sets how many.")
        return corpus

    def settings(self, progress: Progress) -> "Settings":
        from spellout.glossary.files import read_glossary
        from spellout.learning.learn import Settings

        return Settings(
            fields=self.field_names,
            section_field=self.section_field,
            thread_field=self.thread_field,
            glossary=read_glossary(self.glossary, progress.note) if self.glossary else (),
            starter=not self.no_public,
            public_files=self.public or (),
            language=self.language,
            sample_megabytes=self.sample_mb,
            context=ContextChoice(self.context, self.variant, self.encoder),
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
