"""An evaluation from start to end: learn once, then put the same cases to every method."""

from collections.abc import Sequence
from importlib.util import find_spec

from spellout.errors import InputError
from spellout.evaluation.ablations import ablations
from spellout.evaluation.advice import THRESHOLDS, Threshold, recommend
from spellout.evaluation.cases import Asked, Guess, ask, calibration, cutoffs, guessed, is_right, score
from spellout.evaluation.held_out import HeldOut
from spellout.evaluation.labelled import Labelled
from spellout.evaluation.results import SPELLOUT, Mistake, Results, Row
from spellout.extras import install_command
from spellout.inference.pipeline import DEFAULT_MIN_CONFIDENCE, Pipeline
from spellout.learning.learn import Fitted, Settings, fit
from spellout.model.lexicon import Lexicon
from spellout.progress import SILENT, Progress

MISTAKES_SHOWN = 12
EXCERPT_REACH = 70
# With fewer, chance alone moves a figure by five points or more.
FEW_CASES = 100


def evaluate(
    corpus: HeldOut | Labelled,
    settings: Settings | None = None,
    *,
    min_confidence: float | None = None,
    acronym: str | None = None,
    progress: Progress = SILENT,
) -> Results:
    """At `min_confidence`, or else at the recommended one. No model folder is read or written.

    `acronym` is the one whose contexts are to be plotted.
    """
    fitted = fit(corpus, settings or Settings(), progress)
    tried = sorted({*THRESHOLDS} if min_confidence is None else {*THRESHOLDS, min_confidence})
    thresholds = [
        _threshold(least, ask(Pipeline(fitted.model, (), least), corpus.probes))
        for least in progress.track(tried, "Trying each threshold")
    ]
    recommended = recommend(thresholds).min_confidence or DEFAULT_MIN_CONFIDENCE
    threshold = recommended if min_confidence is None else min_confidence
    lexicon, pipeline = fitted.model.lexicon, Pipeline(fitted.model, (), threshold)
    asked = ask(pipeline, corpus.probes, progress)
    cases = [each.case for each in asked]
    is_ambiguous = [_is_ambiguous(each, lexicon) for each in asked]
    results = Results(
        is_held_out=isinstance(corpus, HeldOut),
        documents_learned=fitted.documents,
        documents_asked=len(corpus.probes),
        cases=len(cases),
        ambiguous_cases=sum(is_ambiguous),
        unknown=sum(_is_unknown(each, lexicon) for each in asked),
        min_confidence=threshold,
        mistakes=_surest_mistakes(asked),
        thresholds=thresholds,
    )
    if len(cases) < FEW_CASES:
        results.notes.append(f"The figures are rough: they rest on fewer than {FEW_CASES} cases.")

    def record(method: str, guesses: Sequence[Guess]) -> None:
        pairs = list(zip(cases, guesses, strict=True))
        ambiguous = (pair for pair, counts in zip(pairs, is_ambiguous, strict=True) if counts)
        results.rows[method] = Row(score(pairs), score(ambiguous))

    record(SPELLOUT, [each.guess for each in asked])
    with progress.step("Resolving without abstaining"):
        unfiltered = guessed(ask(Pipeline(fitted.model, (), 0), corpus.probes))
    results.curves[SPELLOUT], results.calibration = cutoffs(unfiltered), calibration(unfiltered)

    if fitted.training is not None:
        for ablation in progress.track(ablations(fitted.training, pipeline, asked), "Training ablations"):
            record(ablation.name, ablation.guesses)
            if ablation.name == "AD":
                results.curves["AD"] = cutoffs(list(zip(cases, ablation.unfiltered, strict=True)))
    if "AD" not in results.rows:
        results.notes.append(
            "Li et al.'s methods are left out: too few acronyms have rival meanings to train them on."
        )
    if (nearest := _nearest_contexts(fitted, asked, acronym, results, progress)) is not None:
        record("Doc2Vec", nearest)
    record("synonyms", every_defined(lexicon, asked))
    record("most defined", most_defined(lexicon, asked))
    return results


def _threshold(least: float, asked: Sequence[Asked]) -> Threshold:
    scores = score(guessed(asked))
    non_acronyms = sum(bool(each.guess.meanings) for each in asked if not each.case.meanings)
    return Threshold(least, scores.wanted, scores.answered, scores.right, non_acronyms)


def _nearest_contexts(
    fitted: Fitted, asked: Sequence[Asked], acronym: str | None, results: Results, progress: Progress
) -> list[Guess] | None:
    """Doc2Vec's guesses, if it can make any. `results` gets the contexts to plot, or a note on why not."""
    if not find_spec("gensim"):
        results.notes.append(
            f"Doc2Vec and its plot of contexts are left out; for those, run `{install_command('doc2vec')}`."
        )
        return None
    from spellout.evaluation.nearest import NearestContext, best_to_plot, gather_contexts

    plotted = acronym or best_to_plot(fitted.model.lexicon)
    with progress.step("Training Doc2Vec"):
        contexts = gather_contexts(fitted, {each.acronym for each in asked if each.acronym}, plotted)
        try:
            nearest = NearestContext(contexts)
        except InputError:
            results.notes.append("Doc2Vec and its plot of contexts are left out: there is too little text.")
            return None
    results.context_map = nearest.map_of(plotted)
    if results.context_map is None:
        results.notes.append(
            f"No contexts are plotted: too few documents give {acronym} a meaning; check its capitals."
            if acronym
            else "No contexts are plotted: no acronym has two meanings that are both common."
        )
    return [nearest.guess(each) for each in progress.track(asked, "Finding nearest contexts", len(asked))]


def _is_ambiguous(asked: Asked, lexicon: Lexicon) -> bool:
    if asked.case.ambiguous is not None:
        return asked.case.ambiguous
    return len(defined_meanings(lexicon, asked.acronym or asked.case.acronym)) > 1


def _is_unknown(asked: Asked, lexicon: Lexicon) -> bool:
    senses = lexicon.senses_of.get(asked.acronym or asked.case.acronym, ())
    offered = Guess((*asked.guess.meanings, *(lexicon.senses[sense].meaning for sense in senses)))
    return bool(asked.case.meanings) and not is_right(asked.case, offered)


def _surest_mistakes(asked: Sequence[Asked]) -> list[Mistake]:
    """One for each wrong meaning, so that a common error does not fill the list."""
    wrong = (each for each in asked if each.guess.meanings and not is_right(each.case, each.guess))
    surest: dict[tuple[str, ...], Asked] = {}
    for each in sorted(wrong, key=lambda each: -each.guess.confidence):
        surest.setdefault(each.guess.meanings, each)
    return [_mistake(each) for each in list(surest.values())[:MISTAKES_SHOWN]]


def _mistake(asked: Asked) -> Mistake:
    text, start, end = asked.text, asked.case.start, asked.case.end
    before, after = text[max(0, start - EXCERPT_REACH) : start], text[end : end + EXCERPT_REACH]
    return Mistake(
        document=asked.document.id,
        before=before if start <= EXCERPT_REACH else "…" + before.split(" ", 1)[-1],
        written=text[start:end],
        after=after if len(text) - end <= EXCERPT_REACH else after.rsplit(" ", 1)[0] + "…",
        answer=asked.guess.meanings[0],
        confidence=asked.guess.confidence,
        expected=next(iter(asked.case.meanings), None),
    )


def defined_meanings(lexicon: Lexicon, acronym: str | None) -> list[str]:
    """Those that documents define or the glossary lists, the most often defined first."""
    facts = lexicon.facts
    senses = [
        n for n in lexicon.senses_of.get(acronym or "", ()) if facts.definitions[n] or facts.is_listed[n]
    ]
    senses.sort(key=lambda n: (-facts.definitions[n], -facts.occurrences[n]))
    return [lexicon.senses[n].meaning for n in senses]


def every_defined(lexicon: Lexicon, asked: Sequence[Asked]) -> list[Guess]:
    """A synonym file, which cannot choose."""
    return [Guess(tuple(defined_meanings(lexicon, each.acronym))) for each in asked]


def most_defined(lexicon: Lexicon, asked: Sequence[Asked]) -> list[Guess]:
    return [Guess(guess.meanings[:1]) for guess in every_defined(lexicon, asked)]
