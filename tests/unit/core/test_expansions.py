"""What is indexed for a term: its wordings, its places, and which phrases count as an acronym."""

from itertools import accumulate

import pytest

from spellout import Annotator, Document
from spellout.corpus.source import document_from_source
from spellout.indexed.digest import digest, text_digest
from spellout.indexed.expansions import MAX_PLACES_OF_A_TERM
from spellout.indexed.fields import index_fields, same_annotation
from spellout.indexed.wordings import wordings
from tests.unit.core.corpora import learned

MFA = "multi-factor authentication"


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def fields_of(annotator, body):
    return index_fields(annotator, [document_from_source("", {"body": body}, ["body"])], expand=True)[0]


def written_at(entry, value):
    gaps, lengths = entry["places"][::3], entry["places"][1::3]
    return [value[start : start + length] for start, length in zip(accumulate(gaps), lengths, strict=True)]


def test_each_value_has_its_own_entry_and_offsets(annotator):
    values = ["😀 Use MFA, or **Multi-Factor  Authentication**.", "Nothing.", "", "Our KPIs rose."]
    entries = fields_of(annotator, [*values, values[0]])["expansions"]
    assert [entry["digest"] for entry in entries] == [text_digest(values[0]), text_digest(values[3])]
    assert written_at(entries[0], values[0]) == ["MFA", "Multi-Factor  Authentication"]
    assert entries[0]["forms"] == [[MFA, "multifactor authentication", "MFA"]]
    assert written_at(entries[1], values[3]) == ["KPIs"]


def test_a_definition_is_one_place_and_a_repeat_is_another(annotator):
    body = f"Use {MFA} (MFA). Always use MFA, MFA."
    assert written_at(fields_of(annotator, body)["expansions"][0], body) == [f"{MFA} (MFA", "MFA", "MFA"]


def test_repeats_are_bounded(annotator):
    (entry,) = fields_of(annotator, "the KPI and " * 1000)["expansions"]
    assert len(entry["places"]) == 3 * MAX_PLACES_OF_A_TERM


def test_turning_expansion_on_or_off_needs_a_rewrite(annotator):
    expanded, (plain,) = fields_of(annotator, "Hi."), index_fields(annotator, [Document("", {"body": "Hi."})])
    assert not same_annotation(plain, expanded) and not same_annotation(expanded, plain)


def test_the_digest_of_a_document_without_section_and_thread_is_that_of_format_1():
    assert digest(Document("", {"title": "é", "body": "SP"})) == text_digest("body\x002\x00SPtitle\x001\x00é")


@pytest.mark.parametrize(
    ("acronym", "meaning", "others"),
    [
        ("MFA", MFA, ["multifactor authentication"]),
        ("MFA", "Multifactor Authentication", ["Multi-factor Authentication"]),
        ("SSO", "single sign-on", ["single signon"]),
        ("HSC", "Health & Safety Committee", ["Health and Safety Committee"]),
        ("GTM", "go-to-market", []),
        ("ISO", "International Standards Office", []),
        ("CM", "content management", []),
    ],
)
def test_wordings(acronym, meaning, others):
    assert wordings(acronym, (meaning,)) == (meaning, *others)


@pytest.mark.parametrize(
    "body", ["Take it as needed.", "We control the budget.", "On behalf of us all, thank you."]
)
def test_an_ordinary_phrase_is_no_acronyms_long_form(annotator, body):
    fields = fields_of(annotator, body)
    assert (fields["acronyms"], fields["expansions"]) == ([], [])


def test_the_corpus_decides_whether_a_phrase_is_a_long_form(tmp_path):
    shortened = [f"Give dose {n} as needed, or PRN." for n in range(3)]
    plain = [f"Room {n} is in another time zone, and has {MFA}." for n in range(30)]
    learned(tmp_path, [*shortened, *plain], starter=True)
    fields = fields_of(Annotator.load(tmp_path / "model"), f"Set the time zone and {MFA} as needed.")
    assert fields["acronyms"] == ["MFA", "PRN"]
