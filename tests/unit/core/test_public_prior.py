"""A public meaning is only a prior: the company's own use of an acronym overrides it."""

import random

import pytest

import spellout
from spellout import Annotator
from spellout.model.folder import read_evidence
from spellout.model.public import PublicMeaning, write_public
from tests.unit.core.corpora import COMMON_WORDS, TOPICS, documents, meaning_in, sentence

QUOTAS = dict.fromkeys(TOPICS["quota forecast"], 1.0)


def annotator_of(folder, texts, popularity=0.9):
    write_public(folder / "public", [PublicMeaning("QFX", "quota forecast export", popularity, QUOTAS)])
    draw = random.Random(0)
    others = [" ".join(draw.sample(COMMON_WORDS, 12)) for _ in range(200)]
    spellout.learn(documents([*texts, *others]), folder / "model", starter=False, public=[folder / "public"])
    return Annotator.load(folder / "model")


def uses(topic, count=40):
    draw = random.Random(1)
    return [sentence(draw, topic, "QFX") for _ in range(count)]


def test_a_public_meaning_that_the_uses_look_like_needs_no_context(tmp_path):
    annotator = annotator_of(tmp_path, uses("quota forecast"), popularity=0.7)
    assert meaning_in(annotator, "What about the QFX?") == "quota forecast export"


def test_an_acronym_whose_uses_fit_no_meaning_gets_none_and_awaits_review(tmp_path):
    annotator = annotator_of(tmp_path, uses("zinc bracket"))
    assert [meaning_in(annotator, text) for text in (*uses("zinc bracket", 2), "The QFX.")] == [None] * 3
    assert read_evidence(tmp_path / "model").acronyms["QFX"].unresolved == 40


def test_one_definition_beats_a_public_meaning_however_much_the_acronym_is_used(tmp_path):
    annotator = annotator_of(tmp_path, ["Order the quick fix xylol (QFX) early.", *uses("zinc bracket", 300)])
    assert {meaning_in(annotator, text) for text in (*uses("zinc bracket", 5), "The QFX.")} == {
        "quick fix xylol"
    }


def test_with_no_context_the_companys_one_definition_leads_and_context_can_still_turn_it(tmp_path):
    annotator = annotator_of(tmp_path, ["Order the quick fix xylol (QFX) early."])
    assert meaning_in(annotator, "What about the QFX?") == "quick fix xylol"
    assert meaning_in(annotator, uses("quota forecast", 1)[0]) == "quota forecast export"


def test_an_acronym_that_is_often_defined_in_one_way_needs_no_context(tmp_path):
    defined = [sentence(random.Random(n), "valve kit", "valve kit order (VKO)") for n in range(12)]
    used = [sentence(random.Random(n), "zone budget", "VKO") for n in range(300)]
    annotator = annotator_of(tmp_path, [*defined, "A very kind offer (VKO) came.", *used])
    assert {meaning_in(annotator, text) for text in used[:20]} == {"valve kit order"}


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ("Quay Frame Export", "Quay Frame Export"),
        ("Quota Forecasting Exports", "Quota Forecasting Exports"),
        ("Quota Forecast Exports", "quota forecast export"),
    ],
)
def test_an_authors_definition_gets_the_usual_name_only_if_it_has_the_same_words(tmp_path, written, given):
    public = PublicMeaning("QFX", "quota forecast export", 0.9, QUOTAS, ("quay frame export",))
    write_public(tmp_path / "public", [public])
    spellout.learn(documents(["A QFX."]), tmp_path / "model", starter=False, public=[tmp_path / "public"])
    assert meaning_in(Annotator.load(tmp_path / "model"), f"Run the {written} (QFX).") == given
