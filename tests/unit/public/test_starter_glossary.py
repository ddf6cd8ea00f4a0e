from collections import Counter, defaultdict

import pytest

from spellout.model import starter
from spellout.model.starter import STARTER_FOLDER, read_rows, starter_meanings
from spellout.text.spellings import meaning_key
from tests.support.tokens import find_acronyms

FILES = sorted(STARTER_FOLDER.glob("*.tsv"))
LANGUAGES = {path.stem: path for path in sorted(STARTER_FOLDER.glob("languages/*.tsv"))}
ROWS = {"en": [row for path in FILES for row in read_rows(path)]}
ROWS |= {code: [*read_rows(path)] for code, path in LANGUAGES.items()}


def test_there_are_at_least_3000_meanings_and_many_rivals():
    acronyms = Counter(meaning.acronym for meaning in starter_meanings())
    assert acronyms.total() >= 3000
    assert sum(count > 1 for count in acronyms.values()) >= 300


@pytest.mark.parametrize("path", [*FILES, *LANGUAGES.values()], ids=lambda path: path.stem)
def test_a_file_says_who_wrote_it_and_has_well_formed_rows(path):
    assert "model-written" in path.read_text(encoding="utf-8").partition("\n")[0].lower()
    for row in read_rows(path):
        _, spellings, popularity, words = row
        assert all(part and part == part.strip() for part in [*row, *spellings.split("|")]), row
        assert 0 < float(popularity) <= 1, row
        assert words == words.lower() and len(set(words.split())) >= (5 if path in FILES else 3), row


def test_every_acronym_is_one_that_text_can_yield():
    def yielded(acronym):
        return [span.acronym for span in find_acronyms(f"about the {acronym} here")]

    assert [acronym for acronym, *_ in ROWS["en"] if yielded(acronym) != [acronym]] == []


@pytest.mark.parametrize("language", ROWS)
def test_no_two_rows_share_a_spelling(language):
    pairs = Counter(
        (acronym, key)
        for acronym, spellings, *_ in ROWS[language]
        for key in set(map(meaning_key, spellings.split("|")))
    )
    assert [pair for pair, count in pairs.items() if count > 1] == []


@pytest.mark.parametrize("language", ROWS)
def test_no_acronym_has_shares_that_sum_past_one(language):
    totals = defaultdict(float)
    for acronym, _, popularity, _ in ROWS[language]:
        totals[acronym] += float(popularity)
    assert {acronym: total for acronym, total in totals.items() if total > 1.0001} == {}


@pytest.mark.parametrize(
    ("acronym", "meaning"),
    [
        ("HTTP", "hypertext transfer protocol"),
        ("CEO", "chief executive officer"),
        ("VAT", "value-added tax"),
        ("EBITDA", "earnings before interest, taxes, depreciation and amortization"),
        ("IP", "internet protocol"),
    ],
)
def test_the_usual_meaning_is_the_most_popular(acronym, meaning):
    favourite = max((m for m in starter_meanings() if m.acronym == acronym), key=lambda m: m.popularity)
    assert meaning_key(favourite.meaning) == meaning_key(meaning)


def popularities(acronym, languages):
    return {m.meaning: m.popularity for m in starter_meanings(languages) if m.acronym == acronym}


def test_a_language_takes_its_share_of_an_acronym_and_leaves_english_the_rest(tmp_path, monkeypatch):
    (tmp_path / "languages").mkdir()
    (tmp_path / "a.tsv").write_text("# comment\nCA\tcertificate authority|certifier\t0.8\ttls key\n")
    (tmp_path / "languages/fr.tsv").write_text("CA\tchiffre\t0.5\tventes\n\nTVA\ttaxe\t0.9\tprix\n")
    monkeypatch.setattr(starter, "STARTER_FOLDER", tmp_path)
    [english] = starter_meanings({"en": 0.5, "ja": 0.5})
    assert (english.popularity, english.variants, english.context) == (
        0.8,
        ("certifier",),
        {"tls": 1, "key": 1},
    )
    assert popularities("CA", {"fr": 1}) == pytest.approx({"chiffre": 0.5, "certificate authority": 0.4})
    assert popularities("CA", {"fr": 0.5}) == pytest.approx({"chiffre": 0.25, "certificate authority": 0.6})
    assert popularities("TVA", {"fr": 0.1}) == pytest.approx({"taxe": 0.9})


@pytest.mark.parametrize("language", LANGUAGES)
def test_another_language_has_hundreds_of_meanings(language):
    assert len(starter_meanings({language: 1})) >= len(starter_meanings()) + 300
