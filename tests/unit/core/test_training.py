import os
import random
import subprocess
import sys

import lightgbm
import numpy as np
import pytest

import spellout
from spellout.inference.scores import confidence_features
from spellout.learning.crossfit import cross_fit
from spellout.learning.examples import collect_examples, read_examples
from spellout.learning.training import train_ranker, train_scorers
from spellout.model.folder import load
from spellout.model.public import PublicMeaning, write_public
from spellout.model.scorer import DEPTH, Scorers, Trees
from spellout.progress import SILENT
from tests.unit.core.corpora import RIVALS, company_rows, meaning_in, mined, sentence

LONER = "Polish the quince flask (QF) with xylol. Keep xylol near the QF."
# Only this page, and its copy, have these words. Its meaning is known from other pages.
HERMIT = "Aardvark bassoon quartz filter (QF) cumquat. Aardvark QF cumquat dirigible."


@pytest.fixture(scope="module")
def lessons(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    write_public(folder / "public", (PublicMeaning(a, pair[0], 0.5, {}) for a, pair in RIVALS.items()))
    odd = [{"id": "loner", "body": LONER}, {"id": "hermit", "body": HERMIT}, {"id": "copy", "body": HERMIT}]
    result = mined(folder, [*company_rows(), *odd], public_files=[folder / "public"])
    return result, cross_fit(result, collect_examples(result), SILENT)


def rows_from(page_id, result, training):
    pages = [result.tokens.pages[example.page].id for example in training.examples]
    return np.flatnonzero(training.candidates.question == pages.index(page_id))


def test_an_example_has_its_definition_erased(lessons):
    result, training = lessons
    example = next(e for e in training.examples if result.tokens.pages[e.page].id == "loner")
    words = read_examples([example], result)
    assert example.meaning == "quince flask"
    assert " ".join(words.spelled(*words.bounds[:2])).startswith(
        "polish the qf with xylol . keep xylol near the qf"
    )
    assert [words.spelled(start, end) for start, end in zip(words.start, words.end, strict=True)] == [
        ["qf"],
        ["qf"],
    ]


def test_a_meaning_from_one_document_is_unknown_to_that_documents_example(lessons):
    result, training = lessons
    assert result.lexicon().sense_for("QF", "quince flask") is not None
    rows = rows_from("loner", result, training)
    assert {result.senses[sense].meaning for sense in training.candidates.sense[rows]} == set(RIVALS["QF"])
    assert not training.is_right[rows].any()


def test_an_example_sees_neither_its_own_words_nor_those_of_its_copy(lessons):
    result, training = lessons
    whole = result.lexicon()
    sense = whole.sense_for("QF", "quartz filter")
    assert "aardvark" in whole.context_words(sense)
    rows = rows_from("hermit", result, training)
    [row] = rows[training.is_right[rows]]
    columns = training.candidates.features
    assert columns["context_similarity"][row] == columns["document_similarity"][row] == 0
    assert columns["definitions"][row] <= whole.facts.definitions[sense] - 2


def test_confidence_is_learned_on_answers_by_a_ranker_that_never_saw_their_documents(lessons, monkeypatch):
    """Each row carries its document's number as a feature."""
    result, training = lessons
    numbers = np.array(
        [result.tokens.pages[example.page].key % 1_000_003 for example in training.examples], float
    )
    monkeypatch.setitem(training.candidates.features, "document", numbers[training.candidates.question])
    taught, judged = [], []

    def teaching(own, start):
        taught.append(set(own.candidates.features["document"]))
        return train_ranker(own, start)

    def judging(candidates, scores, ranker):
        judged.append(set(candidates.features["document"]))
        return confidence_features(candidates, scores, ranker)

    monkeypatch.setattr("spellout.learning.training.train_ranker", teaching)
    monkeypatch.setattr("spellout.learning.training.confidence_features", judging)
    train_scorers(training, Scorers())
    assert min(map(len, judged)) > 100
    assert taught == [judged[1], judged[0], judged[0] | judged[1]]
    assert judged[0].isdisjoint(judged[1])


@pytest.mark.parametrize("leaves", [2, 5, 2**DEPTH])
def test_our_trees_predict_what_lightgbm_does(leaves):
    draw = np.random.default_rng(0)
    rows = np.column_stack([draw.normal(size=700), draw.integers(-2, 3, 700), draw.random(700) > 0.7])
    rows = rows.astype(np.float32)
    labels = rows[:, 0] * rows[:, 1] + rows[:, 2] + draw.normal(size=700) > 0
    settings = {"objective": "binary", "max_depth": DEPTH, "num_leaves": leaves, "use_missing": False}
    data = lightgbm.Dataset(rows, labels, feature_name=["a", "b", "c"])
    booster = lightgbm.train(settings | {"verbosity": -1, "num_threads": 1}, data, 20)
    trees = Trees.from_lightgbm(booster.dump_model())
    # Values at the thresholds, where a wrong comparison or a lost digit would show.
    edges = trees.thresholds[abs(trees.thresholds) > 1e-30]  # LightGBM reads anything smaller as 0.
    rows = np.vstack([rows, np.repeat(edges[:, None], 3, axis=1).astype(np.float32)])
    ours = trees.predict(dict(zip("cba", rows.T[::-1], strict=True)))
    np.testing.assert_allclose(ours, booster.predict(rows, raw_score=True, num_threads=1), atol=1e-9)


def test_a_trained_model_tells_rivals_apart_in_new_text(company, trained):
    scorers = load(company / "model")[1].scorers
    assert None not in (scorers.ranker.trees, scorers.estimator.trees, scorers.selector.trees)
    draw = random.Random(2)
    cases = [(acronym, meaning) for acronym, meanings in RIVALS.items() for meaning in meanings] * 4
    given = [(meaning_in(trained, sentence(draw, m, a) + sentence(draw, m, "rest")), m) for a, m in cases]
    assert all(answer in (right, None) for answer, right in given)
    assert sum(answer == right for answer, right in given) >= 0.9 * len(cases)


def test_the_same_files_give_the_same_model_in_any_order_and_process(company, trained, tmp_path):
    files = sorted(company.glob("*.jsonl"), reverse=True)
    command = [sys.executable, "-m", "spellout", "learn", *files, "--public", company / "public"]
    seed = "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"
    done = subprocess.run(
        [*command, "--model", tmp_path], env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert b"thin" not in done.stderr
    assert spellout.Annotator.load(tmp_path).model_id == trained.model_id
