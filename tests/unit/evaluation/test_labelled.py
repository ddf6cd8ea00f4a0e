import pytest

from spellout.corpus.base import FileCorpus
from spellout.errors import InputError
from spellout.evaluation.labelled import Labelled, read_labels
from tests.support.wiki import write_rows

TEXT = "🙂 the SP now"
CASE = {"start": 6, "end": 8, "acronym": "SP", "meanings": ["service pack"]}


def probes(tmp_path, *rows):
    documents = FileCorpus([write_rows(tmp_path / "docs.jsonl", [{"id": "7", "body": TEXT}])])
    corpus = Labelled(documents, read_labels(write_rows(tmp_path / "labels.jsonl", rows)))
    assert [document.id for document in corpus.scan()] == ["7"]
    return corpus.probes


@pytest.mark.parametrize("row", [{"text": TEXT, **CASE}, {"doc": 7, **CASE}, {"body": TEXT, "cases": [CASE]}])
def test_the_three_shapes_of_row_ask_the_same(tmp_path, row):
    [probe] = probes(tmp_path, row)
    [case] = probe.cases
    assert probe.document.fields[case.field][case.start : case.end] == "SP"
    assert case.meanings == ("service pack",)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"start": 9, "end": 11}, "code points"),
        ({"start": "6"}, "no range"),
        ({"acronym": ""}, '"acronym"'),
        ({"meanings": "service pack"}, '"meanings"'),
        ({"ambiguous": "yes"}, '"ambiguous"'),
        ({"field": "summary"}, "no text in 'summary'"),
        ({"doc": "8"}, "has the id '8'"),
        ({"doc": None}, "no text to ask about"),
        ({"cases": [1]}, '"cases"'),
    ],
)
def test_a_faulty_row_is_named_by_its_line(tmp_path, change, complaint):
    good = {"doc": "7", **CASE}
    with pytest.raises(InputError, match=f"labels.jsonl, line 2: .*{complaint}"):
        probes(tmp_path, good, good | change)
