from itertools import pairwise, product
from string import ascii_uppercase
from unittest.mock import Mock, patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.text import definitions as finding
from spellout.text.acronyms import dictionary_form
from spellout.text.alignment import abbreviates
from spellout.text.patterns import LINE_FIRST, LONG_FIRST, SHORT_FIRST
from spellout.text.scan import Known, scan_all
from spellout.text.texts import Texts
from spellout.text.words import fold
from tests.support.tokens import definitions_in, find_acronyms, scan

seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)

PIECES = [
    *("SP", "SPs", "S.P.", "CI/CD", "S&P", "S2", "iSP", "SP-1", "NOT", "THE", "É", "İ", "ß", "\u0301", "²"),
    *("service pack", "Service Pack", " stands for ", " or ", ", known as ", " (SP)", "SP (", "SP: ", "2"),
    *"語🙂",
    *" \n\t()[]|:-/.,'\"\\_",
]  # fmt: skip
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
patterns = st.sampled_from([*SHORT_FIRST, LINE_FIRST, *LONG_FIRST])
examples = patterns.map(lambda pattern: pattern.example) | st.just("service pack (SP)")
# Noise alone seldom holds an acronym, and hardly ever a definition.
texts_that_define = st.tuples(texts, examples, texts, examples, texts).map("\n\n;\n\n".join)
names = st.lists(
    st.sampled_from(["budget", "review", "board", "risk", "quality", "gate"]), min_size=2, max_size=6
)


def detect(text):
    return find_acronyms(text), definitions_in(text)


@seeded
@given(texts)
def test_views_keep_offsets(text):
    batch = Texts([text])
    assert len(fold(text)) == len(text)
    assert len(batch.shape) == len(batch.joined)


@seeded
@given(st.lists(st.tuples(texts, examples, texts).map("".join), min_size=2, max_size=5))
def test_what_is_found_in_a_text_does_not_depend_on_its_batch(batch):
    known = Known(acronyms=frozenset(["SP", "THE"]), lower_case=frozenset(["pack"]))
    assert list(scan_all(batch, known)) == [scan(text, known) for text in batch]


@seeded
@given(st.lists(st.tuples(texts, examples).map(" ".join), min_size=1, max_size=3).map("\n".join))
def test_trying_the_patterns_only_beside_a_cue_loses_no_definition(text):
    with patch.object(finding, "cued", lambda texts, words, spans: np.ones((2, len(spans)), bool)):
        everywhere = definitions_in(text)
    assert definitions_in(text) == everywhere


@seeded
@given(texts_that_define)
def test_spans_are_ordered_and_true_to_the_text(text):
    spans = find_acronyms(text)
    assert len(spans) >= 2
    assert all(first.end <= second.start for first, second in pairwise(spans))
    assert all(
        span.start >= 0 and span.acronym == dictionary_form(text[span.start : span.end]) for span in spans
    )


@seeded
@given(texts_that_define)
def test_both_forms_lie_apart_inside_the_construct(text):
    definitions = detect(text)[1]
    assert len(definitions) >= 2
    for d in definitions:
        first, second = sorted([(d.short_start, d.short_end), (d.long_start, d.long_end)])
        assert 0 <= d.start <= first[0] < first[1] <= second[0] < second[1] <= d.end <= len(text)
        assert d.acronym == dictionary_form(text[d.short_start : d.short_end])


@seeded
@given(texts, names, texts)
def test_definition_is_found_whatever_paragraphs_surround_it(before, words, after):
    long, short = " ".join(words), "".join(word[0] for word in words).upper()
    text = f"{before}\n\nAsk the {long} ({short}).\n\n{after}"
    assert abbreviates(short, long)
    assert (short, long) in [(d.acronym, text[d.long_start : d.long_end]) for d in detect(text)[1]]


@pytest.mark.parametrize("unit", ["A", "(", "[", "A.", "A/", "(A", " ", "NOT ", "a-"])
def test_long_runs_hold_no_definition_and_hide_none(unit):
    text = unit * 50_000 + "\n\nAsk the review board (RB)."
    assert [d.acronym for d in detect(text)[1]] == ["RB"]


def test_more_distinct_acronyms_than_the_caches_hold():
    acronyms = ["Q" + "".join(letters) for letters in product(ascii_uppercase, repeat=3)]
    acronyms = [f"{acronym}{digit}" for acronym in acronyms for digit in range(1, 5)]
    assert [span.acronym for span in find_acronyms(" and ".join(acronyms))] == acronyms


def test_a_text_that_is_all_cues_costs_few_tries_and_hides_no_new_definition(monkeypatch):
    tries = []
    for name in ("phrase_before", "phrase_after"):
        monkeypatch.setattr(finding, name, Mock(wraps=getattr(finding, name)))
        tries.append(getattr(finding, name))
    text = "some words (SP) SP (more words) " * 5000 + "and the review board (RB)"
    assert [d.acronym for d in detect(text)[1]] == ["RB"]
    assert sum(mock.call_count for mock in tries) < len(text) / 50
