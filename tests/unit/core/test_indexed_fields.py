import json
from hashlib import sha256
from itertools import islice, product

import pytest

from spellout import Annotator, Document
from spellout.indexed.digest import digest
from spellout.indexed.fields import MAX_STARTS, MAX_VALUES, index_fields, same_annotation
from spellout.records import MAX_FIELD_CHARACTERS
from tests.unit.core.corpora import learned


@pytest.fixture(scope="module")
def annotator(wiki_model):
    return Annotator.load(wiki_model)


def fields_of(annotator, body, **others):
    return index_fields(annotator, [Document("", {"body": body, **others})])[0]


def test_every_field_of_a_document(annotator):
    fields = fields_of(
        annotator, "😀 Install the latest SP, reboot the ZZQX, and check the SP.", title="Patch"
    )
    [mention] = fields.pop("mentions")
    assert 0.5 <= mention.pop("confidence") <= 1
    assert mention == {"pair": 0, "field": "body", "starts": [21, 56]}
    assert len(fields.pop("digest")) == 12
    assert fields == {
        "meanings": ["service pack", "service pack"],
        "acronyms": ["SP", "ZZQX"],
        "pairs": ["SP: service pack"],
        "unresolved": ["ZZQX"],
        "status": "~spellout_ok",
        "model": f"~{annotator.model_id}",
    }


def test_a_document_without_text_still_has_every_key(annotator):
    [fields] = index_fields(annotator, [Document("", {})])
    assert fields.keys() == fields_of(annotator, "An SLA.").keys()
    assert [fields[key] for key in ("meanings", "acronyms", "pairs", "unresolved", "mentions")] == [[]] * 5


def test_a_meaning_that_is_only_spelled_out_adds_its_acronym(annotator):
    fields = fields_of(annotator, "Our Key Performance Indicators rose.")
    assert (fields["acronyms"], fields["meanings"], fields["pairs"]) == (["KPI"], [], [])
    assert fields_of(annotator, "Turn the key. Performance indicators rose.")["acronyms"] == []
    assert fields_of(annotator, "our key", title="performance indicators")["acronyms"] == []


def test_a_lone_word_adds_its_acronym_only_where_the_company_shortens_it(tmp_path):
    learned(tmp_path, ["Please restart the DB.", "The database is full, so please wait."], starter=True)
    fields = fields_of(Annotator.load(tmp_path / "model"), "Please copy the database.")
    assert fields["acronyms"] == ["DB"]


def test_common_variants_are_searchable_but_plurals_are_not_repeated(tmp_path):
    forms = ["Certificate Authority", "Certificate Authority", "Cert Auth", "certificate authorities"]
    learned(tmp_path, [f"On day {day}, ask the {form} (CA)." for day, form in enumerate(forms)])
    fields = fields_of(Annotator.load(tmp_path / "model"), "Ask the CA.")
    assert fields["meanings"] == ["Cert Auth", "Certificate Authority"]
    assert fields["pairs"] == ["CA: Certificate Authority"]


def test_no_document_can_swell_a_list_without_bound(annotator):
    acronyms = ("Q" + "".join(letters) for letters in product("GHJKLMNPQRTVWXZ", repeat=4))
    fields = fields_of(annotator, " and ".join(islice(acronyms, MAX_VALUES + 50)) + " the SLA" * MAX_VALUES)
    assert fields["status"] == "~spellout_truncated"
    assert len(fields["acronyms"]) == len(fields["unresolved"]) == MAX_VALUES
    assert len(fields["mentions"][0]["starts"]) == MAX_STARTS


def test_the_digest_follows_the_text_that_was_seen():
    def of(**fields):
        return digest(Document("", fields))

    full = "x" * MAX_FIELD_CHARACTERS
    assert len({of(a="xy"), of(b="xy"), of(a="x", b="y"), of(a="xy", b=""), of(a="x\ud800"), of(a="x?")}) == 6
    assert of(a=full) != of(a=full + "yy") == of(a=full + "yz")


def test_the_digest_of_a_document_without_section_and_thread_is_that_of_format_1():
    expected = sha256("body\x002\x00SPtitle\x001\x00é".encode()).hexdigest()[:12]
    assert digest(Document("", {"title": "é", "body": "SP"})) == expected


def test_only_a_change_of_substance_needs_a_rewrite(annotator):
    fresh = fields_of(annotator, "The SLA promises a response.")
    stored = json.loads(json.dumps(fresh)) | {"model": "older"}
    stored["mentions"][0]["confidence"] = 0.123
    assert same_annotation(stored, fresh)
    others = [None, {"status": "~spellout_pending"}, stored | {"pairs": []}, stored | {"mentions": "odd"}]
    assert not any(same_annotation(other, fresh) for other in others)
