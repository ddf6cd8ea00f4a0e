import pytest

from spellout.arrays import interval
from spellout.evaluation.cases import (
    Bin,
    Case,
    Guess,
    Scores,
    calibration,
    cutoffs,
    is_right,
    score,
)

PACK = Case("body", 0, 2, "SP", ("service pack",))
WORD = Case("body", 0, 2, "OK", ())
RIGHT, WRONG = ("Service Packs",), ("stored procedure",)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Service-Level Agreements", "service level agreement", True),
        ("certification authority", "certificate authority", True),
        ("Time & Materials", "time and materials", True),
        ("user acceptance test", "user acceptance testing", True),
        ("kilobit", "kilobyte", False),
        ("kilobits per second", "kilobytes per second", False),
        ("translation management system", "transportation management system", False),
        ("service pack", "service provider", False),
        ("service level", "service level agreement", False),
    ],
)
def test_spelling_is_forgiven_and_other_words_are_not(first, second, expected):
    assert is_right(Case("body", 0, 2, "SP", (first,)), Guess((second,))) is expected


def test_abstaining_costs_recall_and_answering_for_a_word_costs_precision():
    scores = score([(PACK, Guess(RIGHT)), (PACK, Guess()), (PACK, Guess()), (WORD, Guess(WRONG))])
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((1 / 2, 1 / 3, 2 / 5))


def test_each_meaning_of_a_synonym_file_is_an_answer():
    assert score([(PACK, Guess(WRONG + RIGHT))]) == Scores(right=1, answered=2, wanted=1)


def test_a_rate_of_nothing_is_none():
    scores = score([(WORD, Guess())])
    assert (scores.precision, scores.recall, scores.f1) == (None, None, None)


GUESSED = [(PACK, Guess(WRONG, 0.92)), (PACK, Guess(RIGHT, 0.4)), *[(PACK, Guess(RIGHT, 1.0))] * 2]


def test_the_curve_takes_equal_confidences_together_and_keeps_abstentions_in_recall():
    curve = cutoffs([*GUESSED, (PACK, Guess())])
    assert curve == [(1.0, Scores(2, 2, 5)), (0.92, Scores(2, 3, 5)), (0.4, Scores(3, 4, 5))]


def test_full_confidence_falls_in_the_top_bin():
    assert calibration(GUESSED) == [Bin(pytest.approx(2.92 / 3), 3, 2), Bin(0.4, 1, 1)]


def test_the_interval_is_wilsons():
    assert interval(9, 10) == pytest.approx((0.596, 0.982), abs=0.001)
