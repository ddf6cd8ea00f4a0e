import csv
import gzip
import io
import json
import sys
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from spellout.cli.console import Unreadable
from spellout.corpus import opening
from spellout.corpus.files import read_documents, read_sources
from spellout.corpus.formats import csv_rows
from spellout.errors import InputError
from spellout.inference.annotator import Annotator

ROWS = [
    {"id": "1", "title": "Patching", "body": "Install the SP, then reboot."},
    {"id": "2", "title": "Café", "body": "Track each KPI; report weekly."},
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
CSV = 'id,title,body\n1,Patching,"Install the SP, then reboot."\n2,Café,Track each KPI; report weekly.\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path, *fields):
    return [{"id": document.id, **document.fields} for document in read_documents([Path(path)], *fields)]


def ids(*paths):
    return [document.id for document in read_documents([Path(path) for path in paths])]


def pipe(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


def write_pdf(name, text, password=None):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 300)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    fonts = DictionaryObject({NameObject("/F1"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = ContentStream(None, writer)
    content.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password:
        writer.encrypt(password)
    writer.write(name)


def mail(subject, message_id):
    message = EmailMessage()
    message["Subject"], message["Message-ID"], message["From"] = subject, message_id, "ops@example.com"
    message["Date"] = "Tue, 03 Mar 2026 10:00:00 +0100"
    return message


SAVED_FORMS = {
    "plain.jsonl": LINES,
    "windows.JSONL": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "array.json": json.dumps(ROWS),
    "indented.json": "\ufeff\n" + json.dumps(ROWS, indent=2),
    "lines.json": LINES,
    "array.jsonl": json.dumps(ROWS, indent=2),
    "hits.ndjson": "".join(json.dumps({"_id": row["id"], "_source": row}) + "\n" for row in ROWS),
    "plain.csv": CSV,
    "mac.csv": CSV.replace("\n", "\r"),
    "joined.csv": CSV.replace("2,Café", "id,title,body\n2,Café"),
    "titled.csv": "Wiki export, March\n\n" + CSV + ",,\n",
    "excel.csv": "\ufeffsep=;\r\nID; Title ;BODY;\r\n1;Patching;Install the SP, then reboot.;\r\n;;;\r\n"
    '2;Café;"Track each KPI; report weekly.";\r\n',
    "tabs.tsv": "id\ttitle\tbody\n" + "".join("\t".join(row.values()) + "\n" for row in ROWS),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_every_saved_form_gives_the_same_documents(name):
    assert read(write(name, SAVED_FORMS[name])) == ROWS


FAULTS = {
    "cut.jsonl": (LINES + '\n{"id": "3", "bo\n', "cut.jsonl, line 4: not valid JSON"),
    "list.jsonl": (LINES + "[1]\n", "list.jsonl, line 3: not a JSON object"),
    "latin.jsonl": (LINES.encode() + b'{"body": "caf\xe9"}', "line 3: the text is not UTF-8"),
    "id.jsonl": ('{"id": [1], "body": "x"}', "line 1: the id is not"),
    "huge-id.jsonl": ('{"id": 1.5e30, "body": "x"}', "line 1: the id is not"),
    "nan.jsonl": (LINES + '{"body": "x", "n": NaN}', "from line 3: .*NaN is not a number"),
    "deep.jsonl": ('{"body": "x", "n": ' + "[" * 100_000, "from line 1: JSON that no engine takes"),
    "fields.jsonl": ('{"id": 1, "page": {"text": "x"}}', "its fields are 'id', 'page.text'.*--fields"),
    "cut.jsonl.gz": (gzip.compress(LINES.encode())[:-12], "not a complete gzip file"),
    "comma.json": ('[\n{"body": "x"}\n{"body": "y"}]', "comma.json, line 3: not valid JSON"),
    "wide.txt": ("text".encode("utf-16-le"), "UTF-16; save the file as UTF-8"),
    "latin.csv": (CSV.encode("cp1252"), "line 3: the text is not UTF-8"),
    "columns.csv": ("key;text\n1;x\n", "has the columns 'key', 'text'.*--fields"),
    "quote.csv": ('id,body\n1,"open\n2,next\n', "line 2: a quoted cell is not closed"),
    "spill.csv": ("id,body\n1,one, two\n", "line 2: the row has more cells"),
    "twice.csv": ("Body,body\na,b\n", "more than one column named 'body'"),
    "text.docx": ("not a zip", "not a readable DOCX"),
    "text.xlsx": ("not a zip", "not a readable XLSX"),
    "text.pdf": ("not a PDF", "not a readable PDF"),
    "note.eml": ("just words", "no e-mail headers"),
    "parts.eml": ("Content-Type: multipart/mixed; boundary=b\n\nText", "boundary between its parts"),
    "latin.eml": (b"Subject: Lunch\n\nAt the caf\xe9.", "body, line 1: the text is not UTF-8"),
    "slides.pptx": ("", "not a kind of file that spellout reads"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_named_with_its_place(name):
    content, message = FAULTS[name]
    with pytest.raises(InputError, match=message):
        read(write(name, content))


def test_a_missing_file_is_refused_before_anything_is_read():
    with pytest.raises(InputError, match=r"gone\.jsonl does not exist"):
        read_sources([write("good.jsonl", LINES), Path("gone.jsonl")])


def test_a_file_without_the_fields_gives_no_row_but_a_row_without_them_is_kept():
    with pytest.raises(InputError):
        next(read_sources([write("none.jsonl", '{"id": 1}\n{"id": 2}')]))
    assert ids(write("some.jsonl", '{"id": 1}\n{"id": 2, "body": "x"}')) == ["1", "2"]


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(opening, "MAX_WHOLE_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read(write("long.txt", "x" * 11))


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    with pytest.raises(InputError, match=r"pip install .*openpyxl"):
        read(write("a.pdf", ""))


def test_sources_keep_the_whole_row_without_empty_cells_or_engine_metadata():
    table = write("a.csv", "ID,Body,Team,date\n7,text,ops,\n")
    lines = write("a.jsonl", '{"_id": "x", "body": "text", "tags": [1]}')
    assert list(read_sources([table, lines])) == [
        ("7", {"id": "7", "body": "text", "Team": "ops"}),
        ("x", {"body": "text", "tags": [1]}),
    ]


def test_numeric_and_missing_ids(tmp_path):
    path = write("a.jsonl", '{"id": 0, "body": "a"}\n\n{"id": 7.0, "body": "b"}\n{"id": "", "body": "c"}')
    assert ids(path) == ["0", "7", f"{tmp_path.resolve()}/a.jsonl#3"]


def test_ids_differ_between_files_and_ignore_how_a_file_was_reached(tmp_path, monkeypatch):
    for year in ("2025", "2026"):
        write(f"{year}/docs/index.md", "same")
    both = ids("2025/docs", "2026/docs")
    assert len(set(both)) == 2
    assert ids(tmp_path) == both
    monkeypatch.chdir("2026/docs")
    assert ids("../../2025", "index.md") == both


def test_a_very_long_path_gives_an_id_that_an_engine_accepts():
    deep = "/".join(["é" * 100] * 3)
    first, second = ids(write(f"a/{deep}/page.txt", "x"), write(f"b/{deep}/page.txt", "x"))
    assert first != second
    assert len(first.encode()) <= 512


def test_a_folder_goes_on_past_an_unreadable_file_and_reports_it_once(capsys):
    for name in ("b/z.txt", "a.txt", ".git/x.txt", "~$lock.docx", "logo.png"):
        write(f"docs/{name}", "text")
    write("docs/b/broken.pdf", "text")
    unreadable = Unreadable()
    for _ in range(2):
        documents = read_documents([Path("docs")], on_unreadable=unreadable)
        assert [document.fields["title"] for document in documents] == ["a", "z"]
    assert capsys.readouterr().err.count("broken.pdf") == 1
    with pytest.raises(InputError, match="1 file could not be read"):
        unreadable.exit_if_any()
    with pytest.raises(InputError, match=r"broken\.pdf"):
        read("docs")


def test_a_document_of_a_kind_that_is_not_read_is_reported_but_an_image_is_not():
    for name in ("a.txt", "logo.png", "slides.PPTX"):
        write(f"docs/{name}", "text")
    errors = []
    assert len(list(read_documents([Path("docs")], on_unreadable=errors.append))) == 1
    assert [str(error).split()[0] for error in errors] == ["docs/slides.PPTX"]


def test_an_integer_id_keeps_all_its_digits_and_any_row_from_a_pipe_gets_an_id(monkeypatch):
    huge = 10**23
    assert ids(write("a.jsonl", f'{{"id": {huge + 1}, "body": "x"}}')) == [str(huge + 1)]
    rows = "".join(f'{{"body": "\\ud83d", "n": {huge + n}}}\n' for n in (1, 2))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rows.encode())))
    assert len(set(ids(Path("-")))) == 2


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\n"), ("\n", "\r\n"), ("\n", "\r"), (" queue", "\xa0queue")]
)
def test_line_ends_and_hard_spaces_change_no_title_or_meaning(old, new):
    text = "# Exports\n\nRun the zonal queue\nexport (ZQE) daily.\n\nThe ZQE is slow.\nYQ: yard queue\n"
    [row] = read(write("a.md", text.replace(old, new)))
    assert row["title"] == "Exports"
    assert [each.meaning for each in Annotator.load().annotate(row["body"]).mentions] == [
        "zonal queue export",
        "zonal queue export",
        "yard queue",
    ]


def test_a_folder_with_nothing_to_read_is_an_error():
    with pytest.raises(InputError, match="holds no file that spellout reads"):
        read(write("docs/logo.png", "").parent)


@pytest.mark.parametrize("text", [LINES, json.dumps(ROWS), json.dumps(ROWS, indent=1)])
def test_standard_input_holds_json(monkeypatch, text):
    pipe(monkeypatch, text)
    assert read("-") == ROWS


def test_plain_text_on_standard_input_is_identified_by_its_content(monkeypatch):
    found = []
    for text in ("[draft] The SP\nis out.", "[draft] The SP\nis out.", "Other"):
        pipe(monkeypatch, text)
        [row] = read("-")
        assert row["body"] == text
        found.append(row["id"])
    assert found[0] == found[1] != found[2]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("\r\n# Patch day\r\n\r\nThe **SP**.", "Patch day"),
        ('---\ntitle: "Patch day"\n---\n# Other', "Patch day"),
        ("---\nowner: ops\n---\nPatch day\n===\n", "Patch day"),
        ("Run:\n```\n# a comment\n```", "page.v2"),
    ],
)
def test_markdown_keeps_its_own_text_so_that_offsets_are_true(text, title):
    [row] = read(write("page.v2.md", "\ufeff" + text))
    assert (row["title"], row["body"]) == (title, text)


def test_html_gives_what_a_reader_sees():
    page = """<html><head><title>R&amp;D
      plan</title><style>P {}</style></head><body><nav>HOME</nav><script>var SP;</script>
      <p>The service
      pack (<b>S</b>P)<p>One<br>two<table><tr><td><p>KPI</p><td>key figure<tr><td>A<td>B</table>
      <dl><dt>SLA</dt><dd>a promise</dd></dl>"""
    [row] = read(write("a.html", page))
    assert row["title"] == "R&D plan"
    assert (
        row["body"]
        == "The service pack (SP)\n\nOne\ntwo\n\n| KPI | key figure |\n| A | B |\n\nSLA: a promise"
    )


def test_mail_is_decoded_as_it_declares_and_attachments_are_left_out():
    message = mail("Café SLA", "<1@example.com>")
    message.set_content("<p>Le <b>SP</b> est prêt</p>", subtype="html", charset="latin-1", cte="base64")
    message.add_attachment("ATTACHED", filename="a.txt")
    [(id, row)] = read_sources([write("a.eml", bytes(message))])
    assert (id, row["title"], row["body"]) == ("1@example.com", "Café SLA", "Le SP est prêt")
    assert row["date"] == "2026-03-03T10:00:00+01:00"


def test_a_mailbox_gives_each_message():
    box = b""
    for number in (1, 2):
        message = mail(f"Part {number}", f"<{number}@example.com>")
        message.set_content("Hello.\n\n>From now on, SP.")
        box += b"From ops@example.com Tue Mar  3 10:00:00 2026\n" + bytes(message) + b"\n"
    assert read(write("a.mbox", box)) == [
        {"id": f"{number}@example.com", "title": f"Part {number}", "body": "Hello.\n\nFrom now on, SP."}
        for number in (1, 2)
    ]


@pytest.mark.parametrize("gap", ["\n", ""])
@pytest.mark.parametrize("separator", ["From - Tue Mar 03 10:00:00 2026", "From "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_only_a_separator_divides_a_mailbox(separator, gap, line_end):
    body = "Hello.\n\nFrom now on we meet at 10:00.\nNote: bring the SLA."
    box = f"{separator}\nSubject: Plans\n\n{body}\n{gap}" * 2
    assert [row["body"] for row in read(write("a.mbox", box.replace("\n", line_end)))] == [body, body]


@pytest.mark.parametrize(
    ("kind", "parts", "body"),
    [
        ("mixed", [("text/plain", "One."), ("image/png", "xx"), ("text/plain", "Two.")], "One.\n\nTwo."),
        ("alternative", [("text/plain", " "), ("text/html", "<p>Rich.</p>")], "Rich."),
        ("alternative", [("text/plain", "Plain."), ("text/html", "<p>Rich.</p>")], "Plain."),
    ],
)
def test_mail_gives_all_the_text_that_a_mail_program_shows(kind, parts, body):
    content = "".join(f"--b\nContent-Type: {type}\n\n{text}\n" for type, text in parts)
    [row] = read(write("a.eml", f"\nContent-Type: multipart/{kind}; boundary=b\n\n{content}--b--\n"))
    assert row["body"] == body


def test_text_under_another_name_is_pointed_out_once(caplog):
    write("docs/a.csv", "title,Content\nPatching,Install the SP today.\n")
    write("docs/b.csv", "title,Content\nTargets,Track each KPI weekly.\n")
    write("docs/c.jsonl", '{"title": "Pay", "Body": "Raise a PO."}')
    write("docs/d.jsonl", '{"body": "Raise a PO first.", "team": "Order desk"}')
    write("docs/e.jsonl", '{"title": "Pay", "team": "Order desk"}\n{"body": "Raise a PO."}')
    assert len(read("docs")) == 6
    assert [message.partition(" was")[0] for message in caplog.messages] == [
        "Warning: docs/a.csv has no body, and the text in 'Content'",
        "Warning: docs/c.jsonl has no body, and the text in 'Body'",
    ]


def test_docx_gives_paragraphs_tracked_insertions_and_tables_in_order():
    document = docx.Document()
    document.add_heading("Terms", 0)
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "SP", "service pack"
    paragraph = document.add_paragraph("Install ")
    insertion = docx.oxml.OxmlElement("w:ins")
    insertion.append(paragraph.add_run("the SP.").element)
    paragraph._p.append(insertion)
    document.save("a.docx")
    [row] = read("a.docx")
    assert (row["title"], row["body"]) == ("Terms", "Terms\n\n| SP | service pack |\n\nInstall the SP.")


def test_a_workbook_gives_the_sheets_that_have_the_fields():
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("Pages")
    for cells in (
        ["Wiki"],
        [],
        ["Id", "Title", "Body"],
        *([int(r["id"]), r["title"], r["body"]] for r in ROWS),
    ):
        sheet.append(cells)
    book.save("a.xlsx")
    assert read("a.xlsx") == ROWS
    with pytest.raises(InputError, match="has the columns"):
        read("a.xlsx", ["text"])


def test_pdf_gives_its_text_or_says_why_not():
    write_pdf("guide.pdf", "Install the SP.")
    [row] = read("guide.pdf")
    assert (row["title"], row["body"]) == ("guide", "Install the SP.")
    write_pdf("scan.pdf", "")
    with pytest.raises(InputError, match="OCR"):
        read("scan.pdf")
    write_pdf("locked.pdf", "Secret", password="p")
    with pytest.raises(InputError, match="locked with a password"):
        read("locked.pdf")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text('aé ,;|\t"\r\n\u2028', min_size=1), min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_cell_survives_any_separator(bodies, separator, quoting):
    rows = [[str(number), body] for number, body in enumerate(bodies)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows([["id", "body"], *rows])
    found = csv_rows(io.BytesIO(out.getvalue().encode()), "a.csv", ["body"])
    assert [row.get("body", "").lstrip(" ") for _, row in found] == [body.lstrip(" ") for body in bodies]
