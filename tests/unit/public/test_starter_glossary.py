from collections import Counter, defaultdict

import pytest

from spellout.model import starter
from spellout.model.starter import STARTER_FOLDER, read_rows, starter_meanings
from spellout.text.spellings import meaning_key
from tests.support.tokens import find_acronyms

FILES = sorted(STARTER_FOLDER.glob("*.tsv"))
ROWS = [row for path in FILES for row in read_rows(path)]


def test_there_are_at_least_3000_meanings_and_many_rivals():
    acronyms = Counter(meaning.acronym for meaning in starter_meanings())
    assert acronyms.total() >= 3000
    assert sum(count > 1 for count in acronyms.values()) >= 300


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_says_who_wrote_it_and_has_well_formed_rows(path):
    assert "model-written" in path.read_text(encoding="utf-8").partition("\n")[0].lower()
    for row in read_rows(path):
        _, spellings, popularity, words = row
        assert all(part and part == part.strip() for part in [*row, *spellings.split("|")]), row
        assert 0 < float(popularity) <= 1, row
        assert words == words.lower() and len(set(words.split())) >= 5, row


def test_every_acronym_is_one_that_text_can_yield():
    def yielded(acronym):
        return [span.acronym for span in find_acronyms(f"about the {acronym} here")]

    assert [acronym for acronym, *_ in ROWS if yielded(acronym) != [acronym]] == []


def test_no_two_rows_share_a_spelling():
    pairs = Counter(
        (acronym, key)
        for acronym, spellings, *_ in ROWS
        for key in set(map(meaning_key, spellings.split("|")))
    )
    assert [pair for pair, count in pairs.items() if count > 1] == []


def test_no_acronym_has_shares_that_sum_past_one():
    totals = defaultdict(float)
    for acronym, _, popularity, _ in ROWS:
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


def test_shares_that_sum_past_one_are_scaled_across_files(tmp_path, monkeypatch):
    (tmp_path / "a.tsv").write_text("# comment\nSP\tservice pack|servicepack\t0.9\tupdate patch\n")
    (tmp_path / "b.tsv").write_text("SP\tSharePoint\t0.6\tsite\n\nPM\tproject manager\t0.4\tplan\n")
    monkeypatch.setattr(starter, "STARTER_FOLDER", tmp_path)
    meanings = starter_meanings()
    assert [meaning.popularity for meaning in meanings] == pytest.approx([0.6, 0.4, 0.4])
    assert (meanings[0].variants, meanings[0].context) == (("servicepack",), {"update": 1, "patch": 1})
