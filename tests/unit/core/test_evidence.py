"""What `learn` keeps for curators."""

import stat

import pytest

import spellout
from spellout import Document, ModelError
from spellout.model.evidence import Phrase
from spellout.model.folder import load, read_evidence
from tests.unit.core.corpora import filler, learned

PAGES = [
    "It is Monday. Rinse the quartz filter (QF) in vinegar. Then rest.",
    "Rinse the QF in vinegar, and dry the QF well.",
    "Who has the ZB?\nThe zinc bracket is full.",
    f"{'Long ago ' * 40}the ZB stood by the zinc bracket {'and so on ' * 40}",
    *filler(3),
]


def marked(sentence):
    text, start, end = sentence.text, sentence.start, sentence.end
    return f"{text[:start]}[{text[start:end]}]{text[end:]}"


@pytest.fixture
def folder(tmp_path):
    learned(tmp_path, PAGES)
    return tmp_path / "model"


def test_a_meaning_has_its_definition_and_a_use(folder):
    usage = read_evidence(folder).acronyms["QF"]
    assert (usage.documents, usage.mentions, usage.unresolved) == (2, 3, 0)
    assert [(marked(each), each.document_id, each.meaning) for each in usage.sentences] == [
        ("Rinse the QF in vinegar, and dry the [QF] well.", "1", None),
        ("Rinse the [quartz filter] (QF) in vinegar.", "0", "quartz filter"),
    ]


def test_an_undefined_acronym_has_sentences_and_phrases_that_could_spell_it(folder):
    usage = read_evidence(folder).acronyms["ZB"]
    assert (usage.documents, usage.mentions, usage.unresolved) == (2, 2, 2)
    assert usage.phrases == [Phrase("zinc bracket", 2)]
    short, cut = sorted(map(marked, usage.sentences), key=len)
    assert short == "Who has the [ZB]?"
    assert cut[0] == cut[-1] == "…" and "the [ZB] stood" in cut and len(cut) < 240


def test_it_counts_what_tells_an_acronym_from_a_code(tmp_path):
    learned(tmp_path, ["Ask the HKQ, or 別のHKQ.", "Windows HKQ\nx = HKQ;\nCall hkq, then Hkq."])
    usage = read_evidence(tmp_path / "model").acronyms["HKQ"]
    assert (usage.mentions, usage.outside_prose, usage.as_word) == (4, 2, 2)


def test_a_thread_is_quoted_once(tmp_path):
    documents = [Document(str(n), {"title": "Help", "body": f"ZBR {n}"}, "it", f"T{n % 2}") for n in range(6)]
    spellout.learn(documents, tmp_path, starter=False)
    sentences = read_evidence(tmp_path).acronyms["ZBR"].sentences
    assert [(sentence.title, sentence.section) for sentence in sentences] == [("Help", "it")] * 2


def test_annotators_do_without_it_and_other_users_may_not_read_it(folder):
    [file] = folder.rglob("evidence.jsonl")
    id, _ = load(folder)
    assert not file.stat().st_mode & stat.S_IRWXO
    file.write_text("{")
    with pytest.raises(ModelError, match="damaged"):
        read_evidence(folder)
    file.unlink()
    assert (load(folder)[0], read_evidence(folder)) == (id, None)


@pytest.mark.parametrize(
    ("sentence", "acronym"),
    [
        ("Ask [Zinc, Brass & Quartz] (ZBQ) first.", "ZBQ"),
        ("Order the [zinc bracket racks] (ZBRs) today.", "ZBR"),
        ("Die [Zentralen Einkaufs] (ZE) Regeln.", "ZE"),
    ],
)
def test_a_meaning_remembers_where_it_was_defined(tmp_path, sentence, acronym):
    body = "It is Monday. " + sentence.replace("[", "").replace("]", "")
    spellout.learn([Document("page-7", {"title": "Stores", "body": body})], tmp_path, starter=False)
    [quoted] = read_evidence(tmp_path).acronyms[acronym].sentences
    assert (marked(quoted), quoted.document_id, quoted.title) == (sentence, "page-7", "Stores")
