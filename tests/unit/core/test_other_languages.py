import pytest

from spellout import Annotator
from spellout.model.folder import load
from spellout.model.public import PublicMeaning, write_public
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


ENGLISH = ["It is on the desk, as it was before, and all of us can see it."]
FRENCH_FILLER = [f"Le jour {day}, il y a de la soupe à la cantine." for day in range(60)]
GERMAN_FILLER = [f"Am Tag {day} gibt es in der Kantine eine Suppe." for day in range(60)]


@pytest.mark.parametrize(
    ("pages", "language", "codes"),
    [
        (GERMAN, None, ("de",)),
        (GERMAN + ENGLISH, None, ("de", "en")),
        (GERMAN, "en", ("en",)),
        (ENGLISH, "de, en", ("de", "en")),
    ],
)
def test_the_documents_tell_their_languages_unless_the_user_does(tmp_path, pages, language, codes):
    learned(tmp_path, pages, language=language)
    assert load(tmp_path / "model")[1].languages == codes


def test_a_compound_that_is_only_written_out_is_a_meaning(tmp_path):
    pages = [f"Am Tag {day} ist das Werkzeuglager voll, denn im WZL ist kein Platz." for day in range(6)]
    pages += [f"Das Werkzeug {day} ist noch nicht in dem Lager." for day in range(2)]
    assert meanings_of(learned(tmp_path, pages + GERMAN_FILLER), "WZL") == {"Werkzeuglager"}


def test_a_compound_that_is_defined_once_spreads_in_its_commonest_form(tmp_path):
    pages = [f"Das Werkzeuglager ist am Tag {day} nicht offen." for day in range(3)]
    pages += [f"Wir sind am Tag {day} in dem WZL." for day in range(8)]
    pages += ["Das ist die Tür des Werkzeuglagers (WZL), und sie ist zu."]
    assert meanings_of(learned(tmp_path, pages + GERMAN_FILLER), "WZL") == {"Werkzeuglager"}


def test_link_words_and_elision_belong_to_a_meaning(tmp_path):
    pages = [
        f"Le jour {day}, la commission d’achat d’outils se réunit, et la CAO décide." for day in range(6)
    ]
    pages += ["Le dossier d'analyse thermique (DAT) est dans la salle."]
    lexicon = learned(tmp_path, pages + FRENCH_FILLER)
    assert meanings_of(lexicon, "CAO") == {"commission d'achat d'outils"}
    assert meanings_of(lexicon, "DAT") == {"dossier d'analyse thermique"}


def test_examples_in_brackets_define_nothing(tmp_path):
    pages = [f"Le jour {day}, nous donnons des fichiers lisibles (QXV, ZSON) à tous." for day in range(4)]
    assert meanings_of(learned(tmp_path, pages + FRENCH_FILLER), "QXV") == set()


@pytest.mark.parametrize(
    ("use", "acronyms"),
    [("Il faut écrire à l'Urssaf le jour {}.", ["URSSAF"]), ("We wrote to Naics on day {}.", [])],
    ids=["French", "English, where it is a name"],
)
def test_an_acronym_may_have_one_capital(tmp_path, use, acronyms):
    learned(tmp_path, [use.format(day) for day in range(3)], starter=True)
    mentions = Annotator.load(tmp_path / "model").annotate(use.format(9)).mentions
    assert [mention.acronym for mention in mentions if mention.meaning] == acronyms


def test_a_well_known_acronym_is_borrowed_without_the_english_words_around_it(tmp_path):
    context = dict.fromkeys(["answers", "help", "support"], 1.0)
    write_public(tmp_path / "public", [PublicMeaning("QAZ", "question and answer zone", 0.97, context)])
    pages = [f"Am Tag {day} steht das auch in der QAZ." for day in range(30)]
    learned(tmp_path, pages + GERMAN_FILLER, public=[tmp_path / "public"])
    assert meaning_in(Annotator.load(tmp_path / "model"), pages[0]) == "question and answer zone"
