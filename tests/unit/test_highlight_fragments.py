import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout import InputError, highlight


def source(body, starts):
    mentions = [{"pair": 0, "field": "body", "starts": starts}]
    annotation = {"meanings": ["service pack"], "acronyms": ["SP"], "pairs": ["SP: service pack"]}
    return {"body": body, "spellout": annotation | {"mentions": mentions}}


def test_the_acronym_and_the_other_words_are_marked_and_the_text_is_escaped():
    found = highlight("install the service packs", source("<b>Install</b> the SPs", [19]), ["body^2"])
    assert found == {"body": ["&lt;b&gt;<em>Install</em>&lt;/b&gt; the <em>SPs</em>"]}


def test_a_part_of_a_meaning_does_not_mark_its_acronym():
    assert highlight("service desk", source("Install the SP", [12])) == {}


def test_mentions_beyond_the_stored_ones_are_marked():
    found = highlight("service pack", source("SP " * 7, [0, 3, 6, 9, 12]), pre_tag="[", post_tag="]")
    assert found == {"body": [" ".join(["[SP]"] * 7)]}


def test_offsets_that_a_partial_update_left_behind_mark_nothing():
    assert highlight("service pack", source("An SP, rewritten", [0])) == {}


def test_a_long_form_is_marked_for_its_acronym():
    spelled = {"body": "The return on investment is high.", "spellout": {"acronyms": ["ROI"]}}
    assert highlight("roi", spelled) == {"body": ["The <em>return on investment</em> is high."]}


def test_a_fragment_never_joins_two_values():
    found = highlight("soup", {"body": ["Soup today.", "No soup tomorrow."]})
    assert found == {"body": ["<em>Soup</em> today.", "No <em>soup</em> tomorrow."]}


def test_the_fragments_with_most_of_the_query_are_kept_in_their_order():
    body = "Soup one. Soup and bread. Soup three. Bread and soup."
    found = highlight("soup bread", {"body": body}, fragment_size=16, number_of_fragments=2, escape=False)
    assert [re.sub("</?em>", "", each) for each in found["body"]] == ["Soup and bread.", "Bread and soup."]


def test_a_size_below_one_is_refused():
    with pytest.raises(InputError, match="fragment_size"):
        highlight("soup", {}, fragment_size=0)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(["soup", "Tea", ". ", " ", "\n\n", "<", "数", "x" * 30])), st.integers(1, 60))
def test_fragments_are_short_pieces_of_the_text_that_hold_every_mark(pieces, size):
    body = "".join(pieces)
    whole = highlight("soup 数", {"body": body}, number_of_fragments=0).get("body", [""])[0]
    fragments = highlight("soup 数", {"body": body}, fragment_size=size, number_of_fragments=999).get(
        "body", []
    )
    assert sum(each.count("<em>") for each in fragments) == whole.count("<em>")
    for fragment in fragments:
        plain = html.unescape(re.sub("</?em>", "", fragment))
        assert plain in body
        assert len(plain) <= size + len("soup")


def test_later_look_alikes_are_not_marked():
    annotation = source("", [0])["spellout"] | {
        "meanings": ["product manager"],
        "pairs": ["PM: product manager"],
    }
    hit = {"body": "PM at 3 PM, see PM-12, ask a PM", "spellout": annotation}
    assert highlight("product manager", hit, pre_tag="[", post_tag="]") == {
        "body": ["[PM] at 3 PM, see PM-12, ask a [PM]"]
    }


def test_a_word_is_marked_whole_with_its_vowel_signs():
    assert highlight("किताब", {"body": "किताब कुत्ता"}) == {"body": ["<em>किताब</em> कुत्ता"]}


def test_one_field_must_be_in_a_list_too():
    with pytest.raises(InputError, match="list of names"):
        highlight("x", {"body": "x"}, "body")
