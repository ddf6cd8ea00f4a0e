"""The wordings of a meaning, and which phrases count as an acronym."""

import pytest

from spellout import Annotator
from spellout.corpus.source import document_from_source
from spellout.indexed.fields import index_fields
from spellout.inference.wordings import wordings
from tests.unit.core.corpora import learned

MFA = "multi-factor authentication"


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def fields_of(annotator, body):
    return index_fields(annotator, [document_from_source("", {"body": body}, ["body"])])[0]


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
    assert fields_of(annotator, body)["acronyms"] == []


def test_the_corpus_decides_whether_a_phrase_is_a_long_form(tmp_path):
    shortened = [f"Give dose {n} as needed, or PRN." for n in range(3)]
    plain = [f"Room {n} is in another time zone, and has {MFA}." for n in range(30)]
    learned(tmp_path, [*shortened, *plain], starter=True)
    fields = fields_of(Annotator.load(tmp_path / "model"), f"Set the time zone and {MFA} as needed.")
    assert fields["acronyms"] == ["MFA", "PRN"]
