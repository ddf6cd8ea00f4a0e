import csv
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.errors import InputError
from spellout.model.decisions import Decision, read_decisions, record_decisions

HEADER = "acronym,meaning,state,description,url,format\n"


def test_the_file_is_sorted_with_one_decision_a_line(tmp_path):
    record_decisions(tmp_path, [Decision("SP", "service\n pack", "approved", "Fixes,\r\nbundled")])
    record_decisions(tmp_path, [Decision("AD", "", "rejected")])
    assert (tmp_path / "glossary.csv").read_bytes().decode() == (
        HEADER + 'AD,,rejected,,,1\nSP,service pack,approved,"Fixes, bundled",,1\n'
    )


def test_a_later_decision_replaces_the_earlier_and_keeps_its_notes(tmp_path):
    record_decisions(tmp_path, [Decision("SP", "Service Pack", "draft", "Fixes", "https://example.com")])
    record_decisions(tmp_path, [Decision("SP", "service pack", "approved")])
    assert read_decisions(tmp_path) == [
        Decision("SP", "service pack", "approved", "Fixes", "https://example.com")
    ]


def test_the_later_of_an_approval_and_a_rejection_of_the_whole_acronym_holds(tmp_path):
    approval = Decision("SP", "service pack", "approved")
    record_decisions(tmp_path, [approval])
    record_decisions(tmp_path, [Decision("SP", "", "rejected")])
    assert {decision.state for decision in read_decisions(tmp_path)} == {"rejected"}
    record_decisions(tmp_path, [approval])
    assert read_decisions(tmp_path) == [approval]


def test_only_rows_that_need_the_second_format_have_it(tmp_path):
    decisions = [
        Decision("ACC", "Air Combat Command", "approved", section="air force"),
        Decision("AD", "advert", "approved"),
        Decision("SP", "service pack", "approved", always=True),
    ]
    record_decisions(tmp_path, decisions)
    assert (tmp_path / "glossary.csv").read_text().splitlines() == [
        "acronym,meaning,state,description,url,format,always,section,replaces",
        "ACC,Air Combat Command,approved,,,2,,air force,",
        "AD,advert,approved,,,1,,,",
        "SP,service pack,approved,,,2,yes,,",
    ]
    assert read_decisions(tmp_path) == decisions


def test_an_acronym_has_one_meaning_for_always_in_each_section(tmp_path):
    for meaning, section in (("first", ""), ("second", "sales"), ("third", "")):
        record_decisions(tmp_path, [Decision("SP", meaning, "approved", always=True, section=section)])
    assert [decision.always for decision in read_decisions(tmp_path)] == [False, True, True]


def test_a_header_alone_means_no_decisions(tmp_path):
    (tmp_path / "glossary.csv").write_text(HEADER)
    assert read_decisions(tmp_path) == []


def test_writers_at_the_same_time_lose_nothing(tmp_path):
    decisions = [Decision(f"A{number:02}", "meaning", "approved") for number in range(16)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda decision: record_decisions(tmp_path, [decision]), decisions))
    assert read_decisions(tmp_path) == decisions


def test_one_bad_decision_records_none(tmp_path):
    with pytest.raises(InputError, match="SP has no meaning"):
        record_decisions(tmp_path, [Decision("AD", "advert", "approved"), Decision("SP", " ", "approved")])
    assert read_decisions(tmp_path) == []


def test_the_file_may_be_saved_by_a_spreadsheet(tmp_path):
    (tmp_path / "glossary.csv").write_bytes(
        b"\xef\xbb\xbfAcronym;Meaning;State\r\n;;\r\nSP;a, b;Approved\r\n"
    )
    assert read_decisions(tmp_path) == [Decision("SP", "a, b", "approved")]


def test_the_format_may_be_saved_with_a_point(tmp_path):
    (tmp_path / "glossary.csv").write_text(HEADER + "SP,service pack,approved,,,1.0\n")
    assert read_decisions(tmp_path) == [Decision("SP", "service pack", "approved")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "SP,service pack,aproved\n", "line 2: the state 'aproved'"),
        (HEADER + "SP,service pack,approved,,,3\n", "line 2: this release reads formats 1 and 2"),
        ("", "is empty"),
        ("acronym,meaning,state,always\nSP,x,approved,often\n", "line 2: always is 'often'"),
        ("acronym,meaning,state,always\nSP,x,approved,yes\nSP,y,approved,yes\n", "line 3: an earlier line"),
        (HEADER + "SP,x,approved\nSP,X,rejected\n", "line 3: an earlier line"),
        (HEADER + "<<<<<<< HEAD\nSP,x,approved\n", "line 2"),
        ("acronym,meaning,state,owner\nSP,x,approved,ops\n", "'ops' is in none of the columns"),
        ("acronym,meaning\nSP,x\n", "glossary import"),
    ],
)
def test_a_broken_file_is_explained_and_never_overwritten(tmp_path, text, message):
    (tmp_path / "glossary.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        record_decisions(tmp_path, [Decision("AD", "advert", "approved")])
    assert (tmp_path / "glossary.csv").read_text() == text


cells = st.text("a é=+-@'\",;|\t\n", min_size=1, max_size=8).filter(str.strip)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(cells, cells, cells)
def test_any_text_comes_back_and_none_is_a_formula(acronym, meaning, description):
    decision = Decision(acronym, meaning, "approved", description)
    with tempfile.TemporaryDirectory() as folder:
        record_decisions(Path(folder), [decision])
        assert read_decisions(Path(folder)) == [decision.tidied()]
        [_, row] = csv.reader(Path(folder, "glossary.csv").read_text().splitlines())
    assert not any(cell.startswith(tuple("=+-@\t")) for cell in row)


def test_a_file_linked_from_a_repository_stays_linked(tmp_path):
    kept = tmp_path / "acronyms.csv"
    kept.write_text(HEADER)
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "glossary.csv").symlink_to(kept)
    record_decisions(tmp_path / "model", [Decision("SP", "service pack", "approved")])
    assert kept.read_text() == HEADER + "SP,service pack,approved,,,1\n"
    assert (tmp_path / "model" / "glossary.csv").is_symlink()


def test_two_lines_on_one_meaning_lose_nothing_to_the_next_change(tmp_path):
    lines = "SP,service pack,approved,Fixes,,\nSP,Service Pack,approved,,https://example.com,yes\n"
    (tmp_path / "glossary.csv").write_text("acronym,meaning,state,description,url,always\n" + lines)
    record_decisions(tmp_path, [Decision("ZB", "", "rejected")])
    merged = Decision("SP", "service pack", "approved", "Fixes", "https://example.com", always=True)
    assert read_decisions(tmp_path)[0] == merged
