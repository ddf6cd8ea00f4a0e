import pytest

from spellout import Annotator
from spellout.corpus.file_corpus import FileCorpus
from spellout.learning.learn import Settings, mine_corpus
from spellout.progress import Progress
from tests.support.wiki import write_rows
from tests.unit.core.corpora import learned, meaning_in, meanings_of

JAPANESE = [
    "新しいデータベース可用性グループ (DAG) を作成します。サーバーを DAG に追加します。",
    "障害に備えてデータベース可用性グループ (DAG) を構成します。",
    "サーバーはデータベース可用性グループ(DAG)のメンバーです。",
]
GERMAN = [
    "Wir erstellen eine Spiegelservergruppe (DAG) für die Server, und sie ist dann auch bereit.",
    "Jeder der Server ist in der Spiegelservergruppe (DAG) und hat eine Kopie von den Daten.",
    "Für die Wartung wird der Server aus seiner Spiegelservergruppe (DAG) genommen.",
]


def own_meanings(lexicon, acronym):
    return {s.meaning for s in lexicon.senses if s.acronym == acronym and s.source == "corpus"}


@pytest.mark.parametrize(
    ("pages", "language", "name", "use"),
    [
        (JAPANESE, "en", "データベース可用性グループ", "サーバーを DAG に追加します。"),
        (JAPANESE, "ja", "データベース可用性グループ", "サーバーを DAG に追加します。"),
        (GERMAN, None, "Spiegelservergruppe", "Der Server ist in der DAG."),
    ],
)
def test_words_that_three_documents_put_before_an_acronym_are_its_meaning(
    tmp_path, pages, language, name, use
):
    assert own_meanings(learned(tmp_path, pages, language=language, starter=True), "DAG") == {name}
    assert meaning_in(Annotator.load(tmp_path / "model"), use) == name


def test_two_documents_are_too_few_to_agree(tmp_path):
    assert meanings_of(learned(tmp_path, JAPANESE[:2]), "DAG") == set()


def test_in_english_they_are_what_a_known_acronym_describes(tmp_path):
    pages = [f"On day {day} we had a talk with Jo Zemblan (CEO) about it." for day in range(4)]
    assert own_meanings(learned(tmp_path, pages, starter=True), "CEO") == set()


def test_inflected_forms_are_one_meaning(tmp_path):
    forms = ["Der Zentrale Einkauf", "Frag den Zentralen Einkauf", "Die Regeln des Zentralen Einkaufs"]
    lexicon = learned(tmp_path, [f"{form} (ZE) hilft." for form in forms], language="de")
    assert {"zentrale einkauf", "zentralen einkauf", "zentralen einkaufs"} <= set(lexicon.senses[0].spellings)
    assert lexicon.facts.definitions.tolist() == [3]


@pytest.mark.parametrize(("pages", "warns"), [(GERMAN, True), (["It is on the desk, as it was."], False)])
def test_learn_says_when_the_documents_look_like_another_language(tmp_path, monkeypatch, pages, warns):
    progress, notes = Progress(), []
    monkeypatch.setattr(progress, "note", notes.append)
    corpus = FileCorpus([write_rows(tmp_path / "rows.jsonl", [{"body": page} for page in pages])])
    mine_corpus(corpus, Settings(starter=False), progress)
    assert ["--language de" in note for note in notes] == [True] * warns
