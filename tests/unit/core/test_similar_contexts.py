"""Acronyms that no document connects with their meaning."""

import random

import pytest

from spellout import Annotator
from tests.unit.core.corpora import COMMON_WORDS, TOPICS, learned, meaning_in, meanings_of


def chat(subjects, count=12):
    """Short messages on each (topic, subject), among others on every topic."""
    draw = random.Random(0)
    others = [(topic, draw.choice(COMMON_WORDS)) for topic in TOPICS]

    def message(topic, subject):
        before, after = (" ".join(draw.sample(TOPICS[topic], 3)) for _ in range(2))
        return f"{draw.choice(COMMON_WORDS)} {before} the {subject} for {after} {draw.choice(COMMON_WORDS)}"

    return [message(*each) for each in (*subjects, *others) for _ in range(count)]


def test_a_phrase_that_stands_among_the_same_words_as_an_acronym_is_its_meaning(tmp_path):
    subjects = [
        ("quartz filter", "QF"),
        ("quartz filter", "quartz filter"),
        ("quota forecast", "quota forecast"),
    ]
    assert meanings_of(learned(tmp_path, chat(subjects)), "QF") == {"quartz filter"}
    assert meaning_in(Annotator.load(tmp_path / "model"), chat(subjects[:1])[0]) == "quartz filter"


@pytest.mark.parametrize(
    ("phrase", "count"),
    [
        (("quota forecast", "quota forecast"), 12),
        (("quartz filter", "quartz filter"), 3),
        (("quartz filter", "quartz filter housing"), 12),
    ],
    ids=["other contexts", "too rare to tell", "part of a longer phrase"],
)
def test_initials_alone_are_not_enough(tmp_path, phrase, count):
    assert meanings_of(learned(tmp_path, chat([("quartz filter", "QF"), phrase], count)), "QF") == set()
