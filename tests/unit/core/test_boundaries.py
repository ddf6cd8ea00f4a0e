"""What one text says stays in that text, and what only looks like a definition or a tag is none."""

import pytest

from spellout import Annotator, Document, InputError
from spellout.corpus.source import document_from_source
from spellout.indexed.fields import index_fields


@pytest.fixture(scope="module")
def annotator():
    return Annotator.load()


def meanings(annotator, text):
    return [(mention.acronym, mention.meaning) for mention in annotator.annotate(text).mentions]


def test_no_phrase_runs_into_the_next_document(annotator):
    halves = [Document("", {"body": text}) for text in ("We value diversity", "Equity and inclusion matter")]
    whole = Document("", {"body": "We value diversity, equity and inclusion"})
    acronyms = [fields["acronyms"] for fields in index_fields(annotator, [*halves, whole])]
    assert acronyms[:2] == [[], []]
    assert "DEI" in acronyms[2]


@pytest.mark.parametrize("values", [["ZR", "Zinc Records", "Other"], ["<p>The zinc", "records (ZR)</p>"]])
def test_no_definition_runs_into_an_arrays_next_value(annotator, values):
    [found] = annotator.annotate_documents([document_from_source("", {"body": values}, ["body"])])
    assert [(mention.acronym, mention.meaning) for mention in found.mentions] == [("ZR", None)]


def test_a_later_value_follows_a_definition_and_has_its_fields_offsets(annotator):
    values = ["<!-- open", "The zinc records (ZR)", "", "<b>Keep</b> the ZR -->"]
    document = document_from_source("", {"body": values}, ["body"])
    [fields] = index_fields(annotator, [document])
    [mention] = fields["mentions"]
    assert fields["pairs"] == ["ZR: zinc records"]
    assert [document.fields["body"][at : at + 2] for at in mention["starts"]] == ["ZR", "ZR"]


@pytest.mark.parametrize("tag", ["`<svg>`", "<script>", "`<nav>`"])
def test_naming_a_tag_hides_no_text(annotator, tag):
    name = tag.strip("`<>")
    text = f"Use a {tag} element. The SLA applies.\n\n```\n<{name}></{name}>\n```\n\nThen the VPN."
    assert [acronym for acronym, _ in meanings(annotator, text)] == ["SLA", "VPN"]


def test_an_acronym_in_an_abbreviations_title_is_no_mention(annotator):
    text = '<p>Use <abbr title="HTTP Strict Transport Security">HSTS</abbr> here</p>'
    assert meanings(annotator, text) == [("HSTS", "HTTP Strict Transport Security")]


@pytest.mark.parametrize(
    "text",
    ["Ask the zone lead (ZL).\nZL: zero leads\nThe ZL said no.", "A zone lead (ZL), a Zone Lead (ZL). ZL!"],
)
def test_a_doubtful_or_repeated_definition_leaves_the_sound_one_in_force(annotator, text):
    assert meanings(annotator, text) == [("ZL", "zone lead")] * 3


@pytest.mark.parametrize(
    ("text", "defines"),
    [
        ("To: team\nCC: Cellar Crew\nSubject: keys", False),
        ("RE: Release Engineering sync", False),
        ("The SLA is still looking awful.", False),
        ("CC: Creative Commons", True),
        ("The SLA is the service level agreement.", True),
    ],
)
def test_a_mail_header_or_a_predicate_defines_nothing(annotator, text, defines):
    assert bool(annotator.annotate(text).definitions) == defines


def test_a_meaning_is_spelled_out_after_the_whole_word(annotator):
    assert annotator.spell_out("Run HTTP2 now") == "Run HTTP2 (Hypertext Transfer Protocol) now"


def test_explain_names_a_text_that_is_none(annotator):
    with pytest.raises(InputError, match="give a string"):
        annotator.explain(None)
