import pytest

from spellout.evaluation.advice import Threshold, recommend


@pytest.mark.parametrize(
    ("counts", "verdict", "least"),
    [
        ({0.5: (900, 880), 0.6: (800, 790), 0.9: (500, 500)}, "adopt", 0.6),
        ({0.6: (800, 725), 0.8: (600, 580), 0.9: (500, 495)}, "adopt", 0.8),
        ({0.6: (12, 12), 0.9: (5, 5)}, "undecided", 0.6),
        ({0.6: (800, 600), 0.9: (300, 270)}, "undecided", 0.9),
        ({0.6: (800, 600), 0.9: (500, 400), 0.95: (0, 0)}, "not yet", None),
        ({0.6: (0, 0)}, "not yet", None),
    ],
    ids=["never below the default", "not by luck", "few cases", "too close", "too often wrong", "no answer"],
)
def test_the_verdict_follows_the_interval(counts, verdict, least):
    advice = recommend([Threshold(confidence, 1000, *own) for confidence, own in counts.items()])
    assert (advice.verdict, advice.min_confidence) == (verdict, least)


def test_the_sentence_has_the_flag_and_the_sample():
    assert recommend([Threshold(0.7, 1000, 800, 776)]).sentence == (
        "Switch it on with --min-confidence 0.7, where it answered 80% of 1,000 acronyms, "
        "and 97% of its answers were right (96% to 98%)."
    )
