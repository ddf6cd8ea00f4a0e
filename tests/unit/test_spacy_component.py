import pickle
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import DocBin

from spellout.errors import ModelError
from spellout.inference.annotator import Annotator
from spellout.records import Definition

TEXTS = [
    "Install the latest SP update and reboot.",
    "Nothing short here.",
    "",
    "🚲 Ask the owner of the SP site for permissions to the library.",
]
MEANINGS = [[("SP", "service pack")], [], [], [("SP", "SharePoint")]]


def make_pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("spellout", config=config)
    return nlp


def meanings(docs):
    return [[(span.text, span.label_) for span in doc.spans["spellout"]] for doc in docs]


@pytest.fixture(scope="module")
def nlp(wiki_model):
    return make_pipeline(model=str(wiki_model))


def test_spans_are_labelled_with_their_meaning(nlp):
    assert meanings(map(nlp, TEXTS)) == MEANINGS


def test_the_record_is_the_annotators_own(nlp, wiki_model):
    assert nlp(TEXTS[3])._.spellout.mentions == Annotator.load(wiki_model).annotate(TEXTS[3]).mentions


def test_a_plural_has_its_dictionary_form_as_id(nlp):
    doc = nlp("We keep wheel truing logs (WTLs). File the WTLs weekly.")
    assert [(span.text, span.id_) for span in doc.spans["spellout"]] == [("WTLs", "WTL")] * 2
    assert doc._.spellout.definitions == [Definition("WTLs", "wheel truing logs")]


def test_an_unknown_acronym_has_no_label(nlp):
    assert meanings([nlp("Ask about the QZXV tomorrow.")]) == [[("QZXV", "")]]


def test_an_acronym_inside_a_token_gets_the_whole_token(nlp):
    doc = nlp(spacy.tokens.Doc(nlp.vocab, words=["One", "KPI-driven", "goal"]))
    (mention,) = doc._.spellout.mentions
    assert doc.text[mention.start : mention.end] == "KPI"
    assert meanings([doc]) == [[("KPI-driven", "key performance indicator")]]


def test_results_survive_worker_processes(nlp):
    docs = list(nlp.pipe(TEXTS, n_process=2, batch_size=1))
    assert meanings(docs) == MEANINGS
    assert [doc._.spellout for doc in docs] == [nlp(text)._.spellout for text in TEXTS]


def test_results_survive_a_docbin_read_with_another_vocabulary(nlp):
    docs = list(nlp.pipe(TEXTS))
    restored = list(DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.Vocab()))
    assert meanings(restored) == MEANINGS
    assert restored[0].spans["spellout"][0].id_ == "SP"
    assert [doc._.spellout for doc in restored] == [doc._.spellout for doc in docs]


def test_the_pipeline_can_be_pickled_and_saved(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    assert meanings(spacy.load(tmp_path).pipe(TEXTS)) == MEANINGS
    assert meanings(pickle.loads(pickle.dumps(nlp)).pipe(TEXTS)) == MEANINGS


def test_a_doc_that_skipped_the_component_has_no_record(nlp):
    assert nlp.make_doc("SP")._.spellout is None


def test_an_absent_model_is_reported_when_the_pipe_is_added(tmp_path):
    with pytest.raises(ModelError, match="no model"):
        make_pipeline(model=str(tmp_path))


def test_spacy_finds_the_component_by_its_entry_point():
    program = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('spellout');"
        "doc = nlp('Our CEO spoke.'); print(doc.spans['spellout'][0].label_)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "chief executive officer\n"
