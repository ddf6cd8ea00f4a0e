import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.text.phrase_finder import PhraseFinder, padded
from spellout.text.spellings import are_variants, both_numbers, meaning_key, singular, spelling_of
from spellout.text.words import BREAK, append_words, split_words

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
texts = st.text(st.characters(exclude_categories=()) | st.sampled_from(" .-&'aB\r\n\ud800😀İΣ\xa0"))
words = st.sampled_from(
    ["service", "services", "pack", "policy", "cert", "certificate", "of", "box", "größe"]
)
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Point-of-sale, R&D", "Point of sale . R and D"),
        ("read/write\r\nnext", "read write . . next"),
        ("user’s\xa0guide™ — Größe 漢字", "user s guide . Größe 漢 字"),
        ("one😀two\ud800three", "one . two . three"),
    ],
)
def test_punctuation_separates_words_or_stops_a_phrase(text, expected):
    assert split_words(text) == expected.split()


@seeded
@given(texts)
def test_words_are_clean_and_split_no_further(text):
    found = split_words(text)
    assert all(word == BREAK or BREAK not in word for word in found)
    assert split_words(" ".join(found).encode().decode()) == found


@seeded
@given(texts, texts)
def test_an_offset_between_words_maps_to_its_place(before, after):
    found = ["earlier"]
    start = len(before) + 1
    places = append_words(found, f"{before} SP {after}", [start + 2, start], lower=False)
    assert found == ["earlier", *split_words(before), "SP", *split_words(after), BREAK]
    assert found[places[start] : places[start + 2]] == ["SP"]


@seeded
@given(texts)
def test_a_spelling_is_stable_and_is_found_in_its_own_text(text):
    spelling = spelling_of(text)
    assert spelling_of(spelling) == spelling
    if spelling:
        assert PhraseFinder([spelling]).present(split_words(f"see {text} here".lower())) == {0}


@seeded
@given(st.lists(phrases, min_size=1, unique=True), st.lists(words))
def test_the_phrase_finder_agrees_with_a_plain_search(spellings, text):
    expected = {number for number, spelling in enumerate(spellings) if f" {spelling} " in padded(text)}
    assert PhraseFinder(spellings).present(text) == expected


@seeded
@given(phrases)
def test_case_hyphens_and_number_do_not_change_a_meaning(phrase):
    assert meaning_key(phrase.title().replace(" ", "-")) == meaning_key(phrase)
    assert all(are_variants(phrase, form) for form in both_numbers(phrase) if not phrase.endswith("of"))


@seeded
@given(phrases, phrases)
def test_being_variants_is_mutual(first, second):
    assert are_variants(first, second) == are_variants(second, first)


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("pack", "packs"),
        ("policy", "policies"),
        ("key", "keys"),
        ("address", "addresses"),
        ("switch", "switches"),
        ("license", "licenses"),
        ("cache", "caches"),
        ("cookie", "cookies"),
        ("bus", "buses"),
        ("status", "statuses"),
        ("analysis", "analyses"),
    ],
)
def test_each_number_leads_to_the_other(one, many):
    assert singular(many) == singular(one) == one
    assert set(both_numbers(f"a {one}")) == set(both_numbers(f"a {many}")) == {f"a {one}", f"a {many}"}


@pytest.mark.parametrize("word", ["series", "analytics", "access", "bias"])
def test_a_final_s_is_not_always_a_plural(word):
    assert singular(word) == word


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Certificate Authority", "Cert Auth", True),
        ("Certificate Authority", "certification authorities", True),
        ("Certificate Authority", "Certificate Autority", True),
        ("SharePoint", "Share Point", True),
        ("wireless LAN", "wireless local area network", True),
        ("project manager", "product manager", False),
        ("service pack", "service provider", False),
        ("Internet Protocol", "intellectual property", False),
    ],
)
def test_variants_are_told_from_rivals(first, second, is_same):
    assert are_variants(first, second) == is_same
