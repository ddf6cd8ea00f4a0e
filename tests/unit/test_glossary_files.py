import json
from pathlib import Path

import openpyxl
import pytest

from spellout.errors import InputError
from spellout.glossary.files import read_glossary
from spellout.model.decisions import Decision

PUBLISHED = Path(__file__).parents[3] / "shared" / "data" / "glossaries"
PAIRS = {"SP": "service pack", "P&L": "profit, and loss"}
CLEAN = [Decision(acronym, meaning, "approved") for acronym, meaning in PAIRS.items()]
OBJECTS = [{"abbreviation": acronym, "expansion": meaning, "id": 1} for acronym, meaning in PAIRS.items()]


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_bytes(text.encode())
        skipped = []
        return read_glossary(tmp_path / name, skipped.append), skipped

    return read


SAVED_FORMS = {
    "plain.csv": 'acronym,meaning\nSP,service pack\nP&L,"profit, and loss"\n',
    "excel.csv": "\ufeffOur terms;\r\n;\r\nMEANING;Acronyms\r\nservice pack;SP\r\n;\r\n"
    "profit, and loss;P&L\r\n",
    "bare.csv": 'SP,service pack\nP&L,"profit, and loss"\n',
    "bare-semicolons.csv": "SP;service pack;\nP&L;profit, and loss;\n",
    "terms.tsv": "Term\tDefinition\nSPs\t service  pack\nP&L\tprofit, and loss",
    "objects.json": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"count": 2, "acronyms": OBJECTS}, indent=1),
    "mapping.json": json.dumps(PAIRS),
    "lines.jsonl": "\n".join(map(json.dumps, OBJECTS)),
    "sections.md": "# S\n\n| Acronym | Meaning |\n|---|:-:|\n| **SP** | [service pack](a.md) |\n\n"
    "# P\n\nMeaning | Acronym\n--- | ---\nprofit, and loss | `P&L`\n",
    "mac.md": "| Acronym | Meaning |\r|-|-|\r| SP | service pack |\r| P&L | profit, and loss |\r",
    "wide-brackets.csv": "Acronym （Mandatory）;Stands for\nSP;service pack\nP&L;profit, and loss",
    "punctuated.tsv": "SP:\tservice pack.\nP&L:\tprofit, and loss\n",
    "page.html": "<table><tr><th>Acronym<th>Stands for<tr><td>SP<td>service pack"
    "<tr><td>P&amp;L<td><p>profit, and loss</table>",
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_every_saved_form_gives_the_same_decisions(read, name):
    assert read(name, SAVED_FORMS[name]) == (CLEAN, [])


def test_a_workbook_is_read_from_every_sheet_and_others_are_reported(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for acronym, meaning in PAIRS.items():
        sheet = book.create_sheet()
        for cells in (["Glossary"], [], [None, "Abbreviation", "Full name"], [None, acronym, meaning]):
            sheet.append(cells)
    book.save(tmp_path / "a.xlsx")
    skipped = []
    assert read_glossary(tmp_path / "a.xlsx", skipped.append) == CLEAN
    assert len(skipped) == 1
    assert "Read me first" in skipped[0]


def test_microsoft_search_states_descriptions_and_links(read):
    decisions, skipped = read(
        "a.csv",
        "Acronym (Mandatory),Stands for (Mandatory),Url,Description,State (Mandatory),Last Modified,Id\n"
        "SP,service pack,https://example.com/sp,Bundled fixes,Published,,1\n"
        "SP,story point,,,Draft,,2\nSP,SharePoint,,,Excluded,,3\nOK,,,,Excluded,,4\nAD,advert,,,Gone,,5\n",
    )
    assert decisions == [
        Decision("SP", "service pack", "approved", "Bundled fixes", "https://example.com/sp"),
        Decision("SP", "story point", "draft"),
        Decision("SP", "SharePoint", "rejected"),
        Decision("OK", "", "rejected"),
    ]
    assert len(skipped) == 1
    assert "line 6: the state 'gone'" in skipped[0]


def test_each_skipped_row_is_reported_with_its_line(read):
    text = "Kürzel,Bedeutung\nSP,service pack\nS,\nSP,Service Pack\nPL,profit, loss\nAD,advert\nQA,quality\n"
    decisions, skipped = read("a.csv", text)
    assert [decision.acronym for decision in decisions] == ["SP", "AD", "QA"]
    assert [sentence.split(", line ")[1][0] for sentence in skipped] == ["1", "5", "3", "4"]


def test_remarks_and_lists_in_a_meaning_are_taken_apart(read):
    text = "SP,service pack (old name)\nAD,Active Directory; access denied\nTU,Transfer (Undertakings)\n"
    assert read("a.csv", text)[0] == [
        Decision("SP", "service pack", "approved", "(old name)"),
        Decision("AD", "Active Directory", "approved"),
        Decision("AD", "access denied", "approved"),
        Decision("TU", "Transfer (Undertakings)", "approved"),
    ]


@pytest.mark.parametrize(
    ("acronym", "cell", "meanings"),
    [
        ("BO", "back office or branch office", ["back office", "branch office"]),
        ("BO", "back office/branch office", ["back office", "branch office"]),
        ("BO", '"back office\nbranch office"', ["back office", "branch office"]),
        ("BO", '"back office, branch office"', ["back office", "branch office"]),
        ("BO", "1. back office 2. branch office", ["back office", "branch office"]),
        ("BO", '"- back office\r\n- branch office"', ["back office", "branch office"]),
        ("BO", '"back\noffice"', ["back office"]),
        ("HSE", '"health, safety and environment"', ["health, safety and environment"]),
        ("SDN", '"smart data net (SD-LAN, SD-WAN)"', ["smart data net"]),
        ("AC", "Acme Corp.", ["Acme Corp."]),
        ("IO", "input/output", ["input/output"]),
        ("SME", "small or medium enterprise", ["small or medium enterprise"]),
        ("BO", "back office - do not use", ["back office"]),
        ("BO", "Back office. The team that pays invoices.", ["Back office"]),
        ("BOE", "back office - Europe", ["back office - Europe"]),
        ("HQ", "the main office", ["the main office"]),
    ],
)
def test_a_cell_is_split_only_where_the_letters_agree(read, acronym, cell, meanings):
    decisions, _ = read("a.csv", f"acronym,meaning\n{acronym},{cell}\n")
    assert [(each.meaning, each.state) for each in decisions] == [(each, "approved") for each in meanings]


@pytest.mark.parametrize(
    "cell", ["A contract that promises how quickly we answer", "See OLA", "An SLA binds us"]
)
def test_a_description_is_only_a_draft_unless_its_row_approves_it(read, cell):
    assert read("a.csv", f"Term,Definition\nSLA,{cell}\n")[0] == [Decision("SLA", cell, "draft")]
    assert read("a.csv", f"Term,Definition,State\nSLA,{cell},Published\n")[0][0].state == "approved"


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        *((f"PO,{cell}", f"has only {cell!r}") for cell in ("N/A", "-", "?", "TBD", "#REF!", "NULL")),
        ("purchase order,PO", "swap the two cells"),
        ("HSE,health, safety and environment,old", "a cell too many"),
    ],
)
def test_a_cell_that_is_not_the_meaning_is_never_approved(read, row, reason):
    decisions, [sentence] = read("a.csv", f"acronym,meaning,notes\n{row}\nSP,service pack,old, big\n")
    assert [(each.acronym, each.meaning) for each in decisions] == [("SP", "service pack")]
    assert "line 2" in sentence and reason in sentence


def test_a_file_that_is_not_utf_8_is_refused_with_the_cause(tmp_path):
    (tmp_path / "a.csv").write_text("acronym,meaning\nCM,café manager\n", encoding="cp1252")
    with pytest.raises(InputError, match="line 2: the text is not UTF-8"):
        read_glossary(tmp_path / "a.csv", print)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "city,people\nOslo,700000\n", "has the columns 'city', 'people'"),
        ("a.csv", "SP,service pack,Excluded\nAD,advert,Draft\n", "name its columns"),
        ("a.csv", "Acronym,Meaning,Acronym,Meaning\nSP,service pack,AD,advert\n", "more than one column"),
        ("a.csv", "", "holds no acronym"),
        ("a.json", '[{"a": "SP", "b": "service pack"}]', "has the keys 'a', 'b'"),
        ("a.md", "No table here.", "holds no acronym"),
        ("a.xls", "", "not a glossary format"),
    ],
)
def test_a_file_that_would_need_guessing_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(name, text)


@pytest.mark.skipif(not PUBLISHED.is_dir(), reason="the published glossaries are not beside the checkout")
@pytest.mark.parametrize(
    ("name", "at_least"),
    [("GSA_acronyms.csv", 1000), ("moj_acronyms.md", 1200), ("nasa_earthdata.json", 1800)],
)
def test_published_glossaries(name, at_least):
    skipped = []
    decisions = read_glossary(PUBLISHED / name, skipped.append)
    assert len(decisions) >= at_least
    assert 0 < len(skipped) < 40
    assert all(decision.meaning and decision.acronym != "Abbreviation" for decision in decisions)


@pytest.mark.parametrize("struck", ["~~sales plan~~", "<del>sales plan</del>"])
def test_what_markdown_strikes_out_is_not_approved(read, struck):
    table = f"Acronym | Meaning\n-|-\nSP | {struck} service pack\nP&amp;L | profit, and loss\n"
    assert read("a.md", table) == (CLEAN, [])


def test_a_row_that_a_workbook_strikes_out_is_not_approved(tmp_path):
    book = openpyxl.Workbook()
    for row in [("acronym", "meaning"), ("SP", "sales plan"), *PAIRS.items()]:
        book.active.append(row)
    for cell in book.active[2]:
        cell.font = openpyxl.styles.Font(strike=True)
    book.save(tmp_path / "a.xlsx")
    assert read_glossary(tmp_path / "a.xlsx", pytest.fail) == CLEAN


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.md", "Acronym | Meaning\n-|-\nBO | back office<br>Branch Office\n"),
        ("a.html", "<table><tr><td>BO<td><p>back office<p>Branch Office</table>"),
    ],
)
def test_each_line_of_a_cell_may_be_a_meaning(read, name, table):
    assert [decision.meaning for decision in read(name, table)[0]] == ["back office", "Branch Office"]
