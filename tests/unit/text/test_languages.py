import pytest

from spellout.text.glosses import find_glosses, shared_ending
from spellout.text.language import detect_languages, load_language
from spellout.text.spellings import both_numbers, singular, spelling_of
from spellout.text.words import split_words
from tests.support.tokens import scan


@pytest.mark.parametrize(
    ("code", "forms", "other"),
    [
        ("de", ["Zentrale Einkauf", "Zentralen Einkauf", "Zentralen Einkaufs"], "Zentrale Einheit"),
        ("de", ["Technischer Außendienst", "des Technischen Außendienstes"], "Technische Abnahme"),
        ("fr", ["comité social", "comités sociaux"], "comité stratégique"),
        ("ja", ["仮想ネットワーク", "仮想 ネットワーク"], "仮想マシン"),
    ],
)
def test_inflected_forms_are_one_meaning(code, forms, other):
    assert len({load_language(code).key(form) for form in forms}) == 1
    assert load_language(code).distance(forms[0], other) >= 1


def test_english_plurals_are_not_looked_for_in_other_languages():
    assert load_language("de").lemma("prüfstatus") == "prüfstatus"
    assert load_language("de").lemma("zutrittsausweis") == "zutrittsausweis"
    assert load_language("ja").lemma("windows") == "windows"


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("index", "indices"),
        ("matrix", "matrices"),
        ("shelf", "shelves"),
        ("crisis", "crises"),
        ("price", "prices"),
    ],
)
def test_irregular_plurals(one, many):
    assert singular(many) == singular(one) == one
    assert f"the {many}" in both_numbers(f"the {one}")


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Der Antrag wird von der Leitung geprüft, und danach ist er für alle sichtbar.", "de"),
        ("この申請は上司が確認してから、経理に送られます。", "ja"),
        ("The request is checked by the lead, and then all can see it.", "en"),
        ("invoice ledger export failed", "en"),
    ],
)
def test_tells_the_language(text, code):
    assert detect_languages([text]) == {code: 1.0}


def test_a_few_odd_texts_do_not_decide_the_language_of_a_log():
    lines = [f"export of ledger {n} failed quickly, retrying batch job" for n in range(60)]
    assert detect_languages([*lines, "la de para"]) == {"en": 1.0}


def test_a_japanese_phrase_is_found_inside_a_sentence():
    assert f" {spelling_of('仮想ネットワーク')} " in " ".join(
        split_words("まず仮想ネットワークをAPIで作ります")
    )


def agreed(code, *texts):
    clauses = [s.text[g.start : g.end] for s in map(scan, texts) for g in find_glosses(s.text, s.definitions)]
    return shared_ending(clauses, 3, load_language(code))


@pytest.mark.parametrize(
    ("code", "name", "frames"),
    [
        (
            "ja",
            "仮想専用ネットワーク",
            ["自宅では{}（VPN）を使う", "会社の{} (VPN) は", "新しい{}(以下「VPN」)"],
        ),
        ("ja", "仮想専用ネットワーク", ["自宅では{}（VPN）を使う"] * 3),
        ("zh", "虚拟专用网络", ["请使用{}（VPN）", "连接到{}（VPN）", "{}（VPN）很慢"]),
        ("de", "Fernwartungszugang", ["Nutze den {} (VPN).", "Der {} (VPN) ruht.", "Wegen des {}s (VPN)"]),
    ],
)
def test_documents_that_agree_show_a_long_form_whose_letters_do_not_match(code, name, frames):
    assert agreed(code, *(frame.format(name) for frame in frames)) == name


@pytest.mark.parametrize(
    "texts",
    [
        ["Get the guide (PDF).", "Read the guide (PDF).", "Our guide (PDF)"],
        ["The annual summary (PDF)", "An annual summary (PDF)"],
        ["The annual summary (PDF)"] * 3 + ["A price list (PDF)", "The floor plan (PDF)", "Our menu (PDF)"],
    ],
)
def test_what_an_acronym_merely_describes_is_no_long_form(texts):
    assert agreed("en", *texts) is None
