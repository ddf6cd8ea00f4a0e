from pathlib import Path

from benchmarks.growing import grown
from spellout.corpus.files import read_documents
from spellout.inference.annotator import Annotator

WIKI = Path(__file__).parents[2] / "examples/wiki"


def test_a_grown_corpus_has_more_words_acronyms_and_meanings():
    small = list(read_documents([WIKI]))
    large = list(grown(small, 5))

    def words(documents):
        return {word for document in documents for word in document.fields["body"].split()}

    def glossary(documents):
        annotations = Annotator.load().annotate_documents(documents)
        return {(d.acronym, d.meaning) for annotation in annotations for d in annotation.definitions}

    assert large[: len(small)] == small
    assert len({document.id for document in large}) == 5 * len(small)
    assert large == list(grown(small, 5))
    assert len(words(large)) > 1.3 * len(words(small))
    known = glossary(small)
    old_acronyms = {acronym for acronym, _ in known}
    acronyms_with_new_meanings = {acronym for acronym, _ in glossary(large) - known}
    assert acronyms_with_new_meanings & old_acronyms
    assert len(acronyms_with_new_meanings - old_acronyms) >= 4
