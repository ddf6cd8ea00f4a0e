"""`learn` and `rollback`."""

import typer

from spellout.cli import learning, options
from spellout.cli.console import ConsoleProgress
from spellout.cli.reading import Unreadable
from spellout.learning.context_choice import ContextChoice

app = typer.Typer()


@app.command()
def learn(
    docs: learning.Docs = None,
    index: learning.Index = None,
    model: options.Model = None,
    url: options.Url = None,
    fields: options.Fields = None,
    query: learning.Query = None,
    glossary: learning.Glossary = None,
    public: learning.Public = None,
    no_public: learning.NoPublic = False,
    language: learning.Language = learning.DEFAULT_LANGUAGE,
    context: learning.Context = ContextChoice.kind,
    variant: learning.Variant = ContextChoice.variant,
    encoder: learning.Encoder = ContextChoice.encoder,
    sample_mb: learning.SampleMb = learning.DEFAULT_SAMPLE_MB,
    scan_limit: learning.ScanLimit = learning.DEFAULT_SCAN_LIMIT,
) -> None:
    """Learn what the acronyms in documents mean, with no labels.

    The model in the folder is replaced only on success, and kept for `spellout rollback`.
    """
    from spellout.learning.learn import learn

    progress, unreadable = ConsoleProgress(), Unreadable()
    corpus = learning.corpus_for(
        docs=docs,
        index=index,
        url=url,
        fields=fields,
        query=query,
        scan_limit=scan_limit,
        unreadable=unreadable,
        progress=progress,
    )
    settings = learning.settings_for(
        glossary=glossary,
        public=public,
        no_public=no_public,
        language=language,
        sample_mb=sample_mb,
        context=ContextChoice(context, variant, encoder),
        progress=progress,
    )
    folder = model or options.DEFAULT_MODEL
    summary = learn(corpus, folder, settings, progress=progress)
    print(
        f"Learned {summary.meanings:,} meanings of {summary.acronyms:,} acronyms from {summary.documents:,} "
        f"documents. Model {summary.model_id} is in {folder}."
    )
    unreadable.exit_if_any()


@app.command()
def rollback(model: options.Model = None) -> None:
    """Go back to the model that the last `learn` replaced. Run it again to undo that.

    Running annotators switch by themselves; `reindex` then updates the documents.
    """
    from spellout.model.folder import roll_back

    folder = model or options.DEFAULT_MODEL
    print(f"Model {roll_back(folder)} is now current in {folder}.")
