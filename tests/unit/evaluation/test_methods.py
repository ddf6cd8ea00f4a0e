"""Each method that spellout is compared with uses what its name says, and nothing more."""

from dataclasses import replace

import numpy as np
import pytest

from spellout import Document
from spellout.evaluation.ablations import RANKERS, ablations
from spellout.evaluation.cases import Case, Probe, ask, score
from spellout.evaluation.evaluate import every_defined, most_defined
from spellout.evaluation.nearest import NearestContext, best_to_plot, gather_contexts
from spellout.inference.pipeline import Pipeline
from spellout.model.model import Model
from spellout.model.scorer import Scorers
from tests.unit.core.corpora import filler, learned, meanings_of

PAPER_FEATURES = {feature for features in RANKERS.values() for feature in features}


@pytest.fixture(scope="module")
def trial(fitted_and_probes):
    fitted, probes = fitted_and_probes
    pipeline = Pipeline(fitted.model, (), 0.5)
    return fitted, pipeline, ask(pipeline, probes)


def recall(asked, guesses):
    return score(zip((each.case for each in asked), guesses, strict=True)).recall


def guesses_of(training, pipeline, asked):
    return {ablation.name: ablation.guesses for ablation in ablations(training, pipeline, asked)}


def test_popularity_cannot_tell_documents_apart_and_context_can(trial):
    fitted, pipeline, asked = trial
    guesses = guesses_of(fitted.training, pipeline, asked)
    assert list(guesses) == ["IP", "P", "P+C", "P+C+N", "CR", "CR+CE", "AD"]
    for name in ("IP", "P"):
        answers = {(each.acronym, guess) for each, guess in zip(asked, guesses[name], strict=True)}
        assert len(answers) == len({each.acronym for each in asked})
    assert recall(asked, guesses["P+C"]) > recall(asked, guesses["P"]) + 0.2


def test_no_ablation_is_swayed_by_features_that_the_paper_lacks(trial):
    fitted, pipeline, asked = trial
    training = fitted.training
    # The lead is in the paper's candidates 2, and the last two only shift all scores alike.
    kept = PAPER_FEATURES | {"context_lead", "constant", "unknown_prior"}
    giveaway = training.is_right.astype(np.float32)
    columns = {name: own if name in kept else giveaway for name, own in training.candidates.features.items()}
    rigged = replace(training, candidates=replace(training.candidates, features=columns))
    assert guesses_of(rigged, pipeline, asked) == guesses_of(training, pipeline, asked)


def test_the_nearest_context_beats_the_commonest_meaning(trial):
    fitted, pipeline, asked = trial
    nearest = NearestContext(gather_contexts(fitted, {each.acronym for each in asked}, None))
    commonest = most_defined(pipeline.model.lexicon, asked)
    assert recall(asked, map(nearest.guess, asked)) > recall(asked, commonest) + 0.1


def test_baselines_and_the_plot_know_only_defined_meanings(tmp_path):
    texts = [
        *(f"Send the zone budget (ZB) to room {n}." for n in range(2)),
        "Fit the zinc bracket (ZB) first.",
        "Ask the quota forecast group (QFG) first.",
        *(f"The quota forecast group sits in room {n}." for n in range(6)),
        *(f"We met the Quiet Friday Guild on day {n}." for n in range(6)),
        *filler(40),
    ]
    lexicon = learned(tmp_path, texts)
    assert "Quiet Friday Guild" in meanings_of(lexicon, "QFG")
    cases = [Case("body", 4, 7, "QFG", ()), Case("body", 16, 18, "ZB", ())]
    probe = Probe(Document("", {"body": "The QFG has the ZB now."}), cases)
    asked = ask(Pipeline(Model(lexicon, Scorers()), (), 0.5), [probe])
    every, most = every_defined(lexicon, asked), most_defined(lexicon, asked)
    assert [guess.meanings for guess in every] == [("quota forecast group",), ("zone budget", "zinc bracket")]
    assert [guess.meanings for guess in most] == [("quota forecast group",), ("zone budget",)]
    assert best_to_plot(lexicon) is None
