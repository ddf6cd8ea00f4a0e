"""Text that a reader sees in a file reaches the document, or the file is refused by name."""

import base64
import zipfile

import docx
import openpyxl
import pypdf
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from spellout.corpus import tables
from spellout.corpus.files import read_documents
from spellout.errors import InputError
from tests.support.tokens import scan

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def body(path):
    [document] = list(read_documents([path]))
    return document.fields["body"]


def defined(path):
    found = scan(body(path))
    return {d.acronym: found.text[d.long_start : d.long_end] for d in found.definitions}


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def control(content):
    return f"<w:sdt><w:sdtPr/><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def write_docx(path, content, footnote=""):
    document = docx.Document()
    document.element.body[:0] = list(docx.oxml.parse_xml(f"<w:body {NAMESPACES}>{content}</w:body>"))
    if footnote:
        notes = f"<w:footnotes {NAMESPACES}><w:footnote>{paragraph(footnote)}</w:footnote></w:footnotes>"
        part = Part(PackURI("/word/footnotes.xml"), "application/xml", notes.encode(), document.part.package)
        document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(path)
    return path


def write_pdf(path, rows, **encryption):
    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(600, 300)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    fonts = DictionaryObject({NameObject("/F1"): font})
    page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
    content = ContentStream(None, writer)
    cells = ((20 + 180 * x, 200 - 16 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    content.set_data("\n".join(f"BT /F1 11 Tf {x} {y} Td ({cell}) Tj ET" for x, y, cell in cells).encode())
    page.replace_contents(content)
    if encryption:
        writer.encrypt(**encryption)
    writer.write(path)
    return path


def test_the_title_of_an_abbreviation_defines_it(tmp_path):
    (tmp_path / "a.html").write_text('<p>Ask <abbr title="tools &amp; jigs">T&amp;J</abbr> first.')
    assert defined(tmp_path / "a.html") == {"T&J": "tools & jigs"}


def test_a_text_box_comes_once_and_after_its_sentence(tmp_path):
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    choice = f"<mc:AlternateContent>{both}</mc:AlternateContent>"
    runs = f"<w:r><w:t>Be</w:t>{choice}</w:r><w:r><w:t>fore.</w:t></w:r>"
    assert body(write_docx(tmp_path / "a.docx", f"<w:p>{runs}</w:p>")) == "Before.\n\nBoxed."


def test_rows_and_cells_inside_content_controls_and_footnotes(tmp_path):
    cell = "<w:tc>{}</w:tc>".format
    first = f"<w:tr>{cell(paragraph('ZB'))}{control(cell(paragraph('zinc bolt')))}</w:tr>"
    second = control(f"<w:tr>{cell(paragraph('ZN'))}{cell(control(paragraph('zinc nut')))}</w:tr>")
    path = write_docx(tmp_path / "a.docx", f"<w:tbl>{first}{second}</w:tbl>", "ZW: zinc washer")
    assert body(path) == "| ZB | zinc bolt |\n| ZN | zinc nut |\n\nZW: zinc washer"


def rewritten(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            for old, new in replacements:
                content = content.replace(old, new)
            archive.writestr(name, content)
    return path


def test_a_word_file_in_strict_form(tmp_path):
    path = write_docx(tmp_path / "a.docx", paragraph("Main."), "Note.")
    names = (b"wordprocessingml/%smain", b"officeDocument/%srelationships")
    strict = [
        (b"schemas.openxmlformats.org/" + n % b"2006/", b"purl.oclc.org/ooxml/" + n % b"") for n in names
    ]
    assert body(rewritten(path, *strict)) == "Main.\n\nNote."


@pytest.mark.parametrize("kind", [b"image", b"endnotes"])
def test_a_word_file_with_a_link_to_nothing(tmp_path, kind):
    link = b'<Relationship Id="x" Type="http://example.com/%s" Target="../NULL"/></Relationships>' % kind
    path = write_docx(tmp_path / "a.docx", paragraph("Main."))
    assert body(rewritten(path, (b"</Relationships>", link))) == "Main."


def test_what_word_strikes_out_or_deletes_is_not_read(tmp_path):
    run = "<w:r><w:rPr>{}</w:rPr><w:t>{}</w:t><w:tab/></w:r>".format
    runs = run("<w:strike/>", "a") + run('<w:dstrike w:val="true"/>', "b") + f"<w:del>{run('', 'c')}</w:del>"
    runs += run('<w:strike w:val="0"/>', "d") + run("", "e")
    assert body(write_docx(tmp_path / "a.docx", f"<w:p>{runs}</w:p>")).split("\t")[:2] == ["d", "e"]


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gbk", "朱镕基"),
        ("windows-874", "cp874", "ท่าเรือ"),
        ("iso-8859-8-i", "iso8859-8", "נמל"),
        ("ks_c_5601-1987", "cp949", "똠방"),
        ("ISO-8859-1", "cp1252", "l’œuvre"),
        ("us-ascii", "cp1252", "it’s"),
        ("shift_jis", "cp932", "①番"),
        ("cp850", "cp850", "Öl"),
    ],
)
def test_mail_is_decoded_as_browsers_do(tmp_path, label, codec, text):
    encoded = base64.b64encode(text.encode(codec)).decode()
    headers = f"Subject: Re: =?{label}?B?{encoded}?=\nContent-Type: text/plain; charset={label}\n\n"
    (tmp_path / "a.eml").write_bytes(headers.encode() + text.encode(codec))
    [document] = read_documents([tmp_path / "a.eml"])
    assert document.fields == {"title": f"Re: {text}", "body": text}


@pytest.mark.parametrize(("delsp", "lines"), [("no", "> a \n> bc\nd \ne"), ("yes", "> a b \n> c\nd  \ne")])
def test_flowed_mail_is_unwrapped(tmp_path, delsp, lines):
    (tmp_path / "a.eml").write_text(f"Content-Type: text/plain; format=flowed; delsp={delsp}\n\n{lines}")
    assert body(tmp_path / "a.eml") == "> a bc\nd e"


def test_a_pdf_table_keeps_its_cells(tmp_path):
    rows = [["Parts"], ["zinc bolt", "ZB", "aisle four"], ["brass nut", "BN", "aisle nine"]]
    assert body(write_pdf(tmp_path / "a.pdf", rows)) == "\n".join(map("\t".join, rows))
    assert defined(tmp_path / "a.pdf") == {"ZB": "zinc bolt", "BN": "brass nut"}


def test_an_encrypted_pdf_that_needs_no_password(tmp_path):
    path = write_pdf(
        tmp_path / "a.pdf", [["Open"]], user_password="", owner_password="x", algorithm="AES-256"
    )
    assert body(path) == "Open"


def test_excels_carriage_returns_hide_no_acronym(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["body"])
    book.active.append(["Check the SLA_x000D_\nthen sign."])
    book.save(tmp_path / "a.xlsx")
    assert body(tmp_path / "a.xlsx") == "Check the SLA\r\nthen sign."


@pytest.mark.parametrize(
    ("message", "fault"),
    [
        (b"Content-Type: text/plain; charset=utf-8\n\nThe \xd6BB", "the body is not in utf-8"),
        (b"Subject: =?utf-8?q?=D6BB?=\n\nText", "the subject line is not"),
        (b"Subject: \xd6BB\n\nText", "the subject line is not"),
    ],
)
def test_mail_in_another_character_set_than_it_names_is_refused(tmp_path, message, fault):
    (tmp_path / "a.eml").write_bytes(message)
    with pytest.raises(InputError, match=rf"a\.eml: {fault}"):
        body(tmp_path / "a.eml")


@pytest.mark.parametrize("rows_above", [0, 40])
def test_an_oversized_cell_is_refused_with_its_line(tmp_path, monkeypatch, rows_above):
    monkeypatch.setattr(tables, "MAX_CELL_CHARACTERS", 1000)
    (tmp_path / "a.csv").write_text("body\n" + "short\n" * rows_above + "x" * 1001 + "\n")
    with pytest.raises(
        InputError, match=rf"a\.csv, line {rows_above + 2}: a cell is over the limit of 1,000"
    ):
        body(tmp_path / "a.csv")


def test_the_fence_around_a_pasted_table_is_no_document(tmp_path):
    (tmp_path / "rows.csv").write_text("```csv\nid,body\n1,Install the SP.\n```\n")
    assert body(tmp_path / "rows.csv") == "Install the SP."


@pytest.mark.parametrize("named", ["a.mbox", "."])
def test_a_faulty_message_costs_a_mailbox_no_other(tmp_path, named):
    messages = [b"Subject: 1\n\nOne", b"Subject: \xd6\n\n", b"Subject: 3\n\n\xd6", b"Subject: 4\n\nFour"]
    (tmp_path / "a.mbox").write_bytes(b"".join(b"From \n%s\n\n" % message for message in messages))
    faults = []
    documents = read_documents([tmp_path / named], on_unreadable=faults.append)
    assert [(each.id[-2:], each.fields["body"]) for each in documents] == [("#1", "One"), ("#2", "Four")]
    [fault] = map(str, faults)
    assert "a.mbox, message 2: the subject" in fault and "Messages left out: 2 of 4." in fault
    with pytest.raises(InputError, match="message 2"):
        list(read_documents([tmp_path / named]))
