"""Which definitions are one meaning, what it is called, and which stay in their own document."""

import pytest

import spellout
from spellout import Annotator, Document
from spellout.model.folder import load
from spellout.model.public import PublicMeaning, write_public
from tests.unit.core.corpora import filler, learned, meaning_in, meanings_of


def defining(acronym, *wordings):
    return [f"On day {day} we asked the {wording} ({acronym})." for day, wording in enumerate(wordings)]


@pytest.mark.parametrize(
    ("acronym", "usual", "other"),
    [
        ("USZB", "United States Zinc Board", "U.S. Zinc Board"),
        ("DoZI", "Department of Zinc Instruction", "DoZ Instruction"),
        ("ZBC", "Zinc or Brass Code", "Zinc Brass Code"),
        ("ZAL", "Zone Access List", "Zone-Level Access List"),
        ("ZAT", "Zinc Accessibility Test", "Zinc Accessible Test"),
        ("QFT", "Quartz Filter Trie", "Quartz Filter Tree"),
        ("ZOF", "ZVM Object Format", "Zinc Object Format"),
        ("MZV", "Maximal Zinc Value", "Maximum Zinc Value"),
    ],
)
def test_wordings_of_one_meaning_pool_their_definitions(tmp_path, acronym, usual, other):
    pages = [*defining(acronym, usual, usual, usual, other, other), *defining("US", "United States")]
    lexicon = learned(tmp_path, [*pages, *defining("DoZ", "Department of Zinc")])
    assert meanings_of(lexicon, acronym) == {usual}
    assert lexicon.facts.definitions[lexicon.sense_for(acronym, other)] == 5


@pytest.mark.parametrize(
    ("acronym", "usual", "other"),
    [
        ("PZO", "Project Zoning Office", "Program Zoning Office"),
        ("ZBS", "Zinc Bracket Store", "Zinc Bracket Survey"),
    ],
)
def test_another_word_makes_another_meaning(tmp_path, acronym, usual, other):
    assert meanings_of(learned(tmp_path, defining(acronym, usual, usual, usual, other)), acronym) == {
        usual,
        other,
    }


def test_near_wordings_are_two_meanings_where_their_contexts_differ(tmp_path):
    pages = [f"Rinse the zinc plate press (ZPP) in vinegar {n} times." for n in range(4)]
    pages += [f"Lawyers sued our zinc place press (ZPP) over {n + 9} pamphlets." for n in range(4)]
    assert meanings_of(learned(tmp_path, pages + filler(40)), "ZPP") == {
        "zinc plate press",
        "zinc place press",
    }


def test_a_shared_opening_does_not_make_two_words_one(tmp_path):
    wordings = ["translation quota system", "transportation quota system"]
    lexicon = learned(tmp_path, defining("TQS", *wordings * 3))
    assert {(s.meaning, s.common_variants) for s in lexicon.senses} == {(wording, ()) for wording in wordings}


def test_a_term_in_its_own_right_is_no_mistake_for_a_commoner_one(tmp_path):
    pages = defining("PZT", *["personal zinc token"] * 12, "project zinc token")
    pages += [f"On day {day} we asked the project zinc token." for day in range(20, 30)]
    assert meanings_of(learned(tmp_path, pages + filler(60)), "PZT") == {
        "personal zinc token",
        "project zinc token",
    }


def test_the_wording_that_gives_every_letter_leads_one_that_is_cut_short(tmp_path):
    pages = defining("ZBRA", *["Zinc Bracket Rack"] * 2, "Zinc Bracket Rack Audit")
    lexicon = learned(tmp_path, pages + filler(60))
    [sense] = (lexicon.senses[number] for number in lexicon.senses_of["ZBRA"])
    assert (sense.meaning, sense.common_variants) == ("Zinc Bracket Rack Audit", ())
    assert "zinc bracket rack" not in sense.spellings


def test_a_public_meaning_does_not_swallow_the_companys_near_miss(tmp_path):
    write_public(tmp_path / "public", [PublicMeaning("PZO", "project zoning office", 0.9, {})])
    pages = [*defining("PZO", "Program Zoning Office"), "On day 9 we asked the project zoning office."]
    lexicon = learned(tmp_path, pages, public=[tmp_path / "public"])
    assert meanings_of(lexicon, "PZO") == {"Program Zoning Office", "project zoning office"}


def test_the_company_chooses_among_a_public_meanings_wordings(tmp_path):
    write_public(tmp_path / "public", [PublicMeaning("FZT", "first zinc time", 0.9, {}, ("fast zinc time",))])
    lexicon = learned(tmp_path, defining("FZT", "Fast Zinc Time"), public=[tmp_path / "public"])
    assert meanings_of(lexicon, "FZT") == {"Fast Zinc Time"}


def test_a_name_is_singular_well_spelt_and_not_shouted(tmp_path):
    pages = [
        *defining("ZBRs", "zinc bracket racks"),
        *defining(
            "QFR",
            "quartz filter represenative",
            "quartz filter represenative",
            "quartz filter representative",
        ),
        *(f"The quartz filter representative came on day {day}." for day in range(3)),
        *defining("VKS", "VALVE KIT STORE", "VALVE KIT STORE", "Valve Kit Store"),
    ]
    names = {sense.meaning for sense in learned(tmp_path, pages).senses if len(sense.acronym) == 3}
    assert names == {"zinc bracket rack", "quartz filter representative", "Valve Kit Store"}


@pytest.mark.parametrize(
    ("written", "times", "name"),
    [
        ("Zinc Proejct", 20, "Zinc Project"),
        ("Zinc Projct", 20, "Zinc Project"),
        ("Zinc Proejct", 3, "Zinc Proejct"),
        ("Zinc Projecht", 20, "Zinc Projecht"),
        ("Zinc Protect", 20, "Zinc Protect"),
    ],
)
def test_a_typing_mistake_in_a_definition_does_not_spread(tmp_path, written, times, name):
    pages = [*defining("ZP", written), *(f"The project began on day {day}." for day in range(times))]
    assert meanings_of(learned(tmp_path, pages), "ZP") == {name}


def test_a_wording_that_people_also_write_elsewhere_is_no_misspelling(tmp_path):
    pages = defining("QFT", *["quartz filter trie"] * 4, *["quartz filter tree"] * 2)
    for wording, times in (("trie", 3), ("tree", 8)):
        pages += [f"The quartz filter {wording} grew on day {day}." for day in range(times)]
    assert meanings_of(learned(tmp_path, pages), "QFT") == {"quartz filter trie"}


@pytest.mark.parametrize(("use", "meanings"), [("", set()), (" in Zemblia", {"Zemblia"})])
def test_a_loose_definition_spreads_only_if_other_documents_confirm_it(tmp_path, use, meanings):
    listed = "We hire in Zemblia (ZE), and the ZE office is small."
    pages = [listed, *(f"Ask ZE{use} for a laptop on day {day}." for day in range(8)), *filler(40)]
    assert meanings_of(learned(tmp_path, pages), "ZE") == meanings
    own = Annotator.load(tmp_path / "model").annotate(listed)
    assert {mention.meaning for mention in own.mentions} == {"Zemblia"}


def test_one_sound_definition_spreads(tmp_path):
    pages = [
        "Bolt on the zinc bracket (ZB).",
        *(f"The ZB came on day {day}." for day in range(8)),
        *filler(40),
    ]
    learned(tmp_path, pages)
    assert meaning_in(Annotator.load(tmp_path / "model"), "Bolt on the ZB.") == "zinc bracket"


def test_a_thread_that_quotes_a_definition_has_given_one(tmp_path):
    quoted = [Document(str(n), {"body": f"Reply {n}: the zinc bracket (ZB)."}, thread="T") for n in range(5)]
    spellout.learn([*quoted, Document("5", {"body": "A zinc bracket (ZB)."})], tmp_path, starter=False)
    assert load(tmp_path)[1].lexicon.facts.definitions.tolist() == [2]
