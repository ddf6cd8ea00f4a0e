import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.text.hashed_words import HashedWords, PhraseTable, word_hashes
from spellout.text.spellings import are_variants, both_numbers, meaning_key, singular, spelling_of
from spellout.text.texts import Texts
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


def found(spellings, text):
    texts = Texts([text])
    hashed = HashedWords(texts)
    phrase, first, limit = PhraseTable(spellings).find(hashed.hashes)
    return sorted(
        zip(phrase.tolist(), texts.between(hashed.start[first], hashed.end[limit - 1]), strict=True)
    )


PIECES = [
    "ab",
    "AB",
    "ba",
    "é",
    "É",
    "è",
    "Σ",
    "漢",
    "字",
    "デー",
    "の",
    "😀",
    "abcdefgh",
    "7",
    *" -&_.\n\xa0’",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), min_size=3).map("".join))
def test_hashes_are_equal_just_where_the_words_are(text):
    plain = [word.replace("ς", "σ") for word in split_words(text.lower())]
    hashes = HashedWords(Texts([text])).hashes.tolist()[1:-1]
    assert hashes == word_hashes(plain).tolist()
    assert len(set(hashes)) == len({word[:64] for word in plain})


@seeded
@given(texts)
def test_a_spelling_is_stable_and_is_found_in_its_own_text(text):
    spelling = spelling_of(f"x {text}")
    assert spelling_of(spelling) == spelling
    assert found([spelling], f"see x {text.lower()} here")


@seeded
@given(st.lists(phrases, min_size=1, unique=True), st.lists(words, min_size=5))
def test_the_phrase_table_agrees_with_a_plain_search(spellings, text):
    runs = [" ".join(text[start:end]) for end in range(len(text) + 1) for start in range(end)]
    expected = sorted((spellings.index(run), run) for run in runs if run in spellings)
    assert found(spellings, " ".join(text)) == expected


def test_a_phrase_is_found_whatever_its_case_and_hyphens_but_not_across_a_stop():
    text = "Health & Safety; health-and  safety. Health. And safety"
    assert found(["", "health and safety", "Health&Safety"], text) == [
        (1, "Health & Safety"),
        (1, "health-and  safety"),
    ]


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
