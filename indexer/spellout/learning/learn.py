"""Learning: sample, mine, train, save."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path

from spellout.corpus.base import Corpus
from spellout.errors import InputError, ModelError
from spellout.learning.asking.answers import read_transcripts
from spellout.learning.asking.interview import Ask, Interview, with_proposals
from spellout.learning.context_choice import ContextChoice
from spellout.learning.context_model import ContextLearner
from spellout.learning.crossfit import TrainingSet, cross_fit
from spellout.learning.examples import collect_examples
from spellout.learning.mining.miner import Mined, mine
from spellout.learning.mining.sample import Sample, draw_sample
from spellout.learning.review import gather_evidence
from spellout.learning.training import train_scorers
from spellout.learning.undefined_uses import count_usual_meanings
from spellout.model import folder as model_folder
from spellout.model.decisions import Decision
from spellout.model.model import Model
from spellout.model.public import PublicMeaning, read_public
from spellout.model.refreshes import promote
from spellout.model.scorer import Scorers
from spellout.model.starter import starter_meanings
from spellout.progress import SILENT, Progress
from spellout.text.language import detect_languages, load_language


@dataclass(frozen=True, kw_only=True)
class Settings:
    fields: tuple[str, ...] | None = None
    section_field: str | None = None
    thread_field: str | None = None
    glossary: Sequence[Decision] = ()
    starter: bool = True
    public_files: Sequence[Path] = ()
    # One code, or two with a comma between them. By default the documents tell.
    language: str | None = None
    sample_megabytes: float = 100
    context: ContextChoice = field(default_factory=ContextChoice)


@dataclass(frozen=True)
class Summary:
    """What `learn` made. `is_thin`: there were too few examples to train on, so fixed weights rank."""

    model_id: str
    documents: int
    acronyms: int
    meanings: int
    is_thin: bool


@dataclass(frozen=True)
class Fitted:
    """A model, and the stages that led to it."""

    documents: int
    mined: Mined
    training: TrainingSet | None
    model: Model


def learn(
    corpus: Corpus,
    folder: Path,
    settings: Settings | None = None,
    *,
    readable: model_folder.Readable | None = None,
    force: bool = False,
    ask: Ask | None = None,
    progress: Progress = SILENT,
) -> Summary:
    """Holds the sample in memory, about twelve bytes for each of its characters, however large the corpus.

    `readable` is kept in the folder for the next time. `force` overrides the gate. Without `ask` no language
    model is called, but the answers that the folder has kept are used.
    """
    model_folder.check_writable(folder)
    read_transcripts(folder)  # A damaged file is refused before the long read.
    readable_at_start = model_folder.read_readable(folder)
    fitted = fit(corpus, settings or Settings(), progress)
    documents, model = fitted.documents, fitted.model
    evidence = gather_evidence(fitted.mined, model, progress)
    if ask:
        Interview(ask, folder, model.lexicon, evidence, progress).hold()
    model = with_proposals(model, evidence, read_transcripts(folder))
    model_folder.create_closed(folder)
    with progress.step("Saving"), model_folder.locked(folder):
        if readable and model_folder.read_readable(folder) not in (readable_at_start, readable):
            raise ModelError(
                f"Another `learn` has changed who may read what in {folder}, so this model "
                "was not saved; learn again, without --query or --all-readable."
            )
        model_id = promote(model, folder, evidence, readable, force=force)
    lexicon = model.lexicon
    attested = compress(lexicon.senses, lexicon.facts.is_attested)
    learned = [sense.acronym for sense in attested if sense.source == "corpus"]
    summary = Summary(
        model_id, documents, len(set(learned)), len(learned), model.scorers.ranker.trees is None
    )
    if summary.is_thin:
        progress.note(
            "Note: this model is thin. It works, but its documents define too few acronyms to train the "
            "ranker, so fixed weights decide; learn again when you have more."
        )
    return summary


def plan_interview(
    corpus: Corpus, folder: Path, settings: Settings, ask: Ask, progress: Progress
) -> Interview:
    """What `learn` would ask. It sends nothing and saves nothing."""
    fitted = fit(corpus, settings, progress)
    evidence = gather_evidence(fitted.mined, fitted.model, progress)
    return Interview(ask, folder, fitted.model.lexicon, evidence, progress)


def fit(corpus: Corpus, settings: Settings, progress: Progress) -> Fitted:
    context = None if settings.context.kind == "tfidf" else ContextLearner(settings.context, progress)
    documents, mined = mine_corpus(corpus, settings, progress)
    mined.statistics.uses = count_usual_meanings(mined)
    training = cross_fit(mined, collect_examples(mined), progress)
    with progress.step("Training"):
        model = Model(mined.lexicon(), train_scorers(training, Scorers()) if training else Scorers())
    model.fields, model.languages = settings.fields, mined.tokens.language.codes
    model.section_field, model.thread_field = settings.section_field, settings.thread_field
    if context:
        model.context_model = context.learn(mined, training, model)
    return Fitted(documents, mined, training, model)


def mine_corpus(corpus: Corpus, settings: Settings, progress: Progress) -> tuple[int, Mined]:
    """The number of documents read, and what they yield."""
    codes = [] if settings.language is None else [code.strip() for code in settings.language.split(",")]
    load_language(*codes)  # A wrong code is refused before the long read.
    documents = progress.track(corpus.scan(), "Reading documents", corpus.size())
    sample = draw_sample(documents, int(settings.sample_megabytes * 1_000_000))
    if not any(page.text.strip() for page in sample.pages):
        raise InputError("There is no text to learn from; check the documents, --fields and --query.")
    _note_unused_fields(settings, sample, progress)
    shares = {code: 1 / len(codes) for code in codes} or detect_languages(page.text for page in sample.pages)
    language = load_language(*shares)
    public = list(_public_meanings(settings, sample, shares))
    return sample.documents_read, mine(corpus, sample, language, public, settings.glossary, progress)


def _note_unused_fields(settings: Settings, sample: Sample, progress: Progress) -> None:
    for option, name, values in (
        ("--section-field", settings.section_field, (page.section for page in sample.pages)),
        ("--thread-field", settings.thread_field, (page.thread for page in sample.pages)),
    ):
        if name and not any(values):
            progress.note(f"Warning: no document has a value in {name!r}; check {option}.")


def _public_meanings(settings: Settings, sample: Sample, shares: dict[str, float]) -> Iterator[PublicMeaning]:
    """A file may hold all of Wikipedia's, so it gives only those of acronyms that the sample uses."""
    if settings.starter:
        yield from starter_meanings(shares)
    used = {span.acronym for page in sample.pages for span in page.spans}
    for path in settings.public_files:
        yield from (meaning for meaning in read_public(path) if meaning.acronym in used)
