"""DOCX, XLSX and PDF, through the libraries of the `files` extra."""

import datetime
import importlib.util
import io
import logging
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import IO, Any

from spellout.corpus.opening import MAX_WHOLE_FILE_BYTES, read_whole, too_large
from spellout.corpus.tables import Line
from spellout.errors import InputError
from spellout.extras import install_command
from spellout.records import well_formed

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
_WORD_NAMESPACE = "{http://schemas.openxmlformats.org/wordprocessingml/"
# Text that is stored twice: for older programs, or at the place that it was moved from.
_DOCX_COPIES = ("Fallback", "moveFrom")
_CELL_GAP = re.compile(r"(?<=\S) {5,}(?=\S)")
_COLUMN_DRIFT = 2


def docx_text(stream: IO[bytes], name: str) -> tuple[str, str]:
    """The title and the body, with tracked changes accepted and notes last. Table rows become Markdown's."""
    with _library("docx", "DOCX", name):
        import docx
        from docx.oxml import parse_xml

        document = docx.Document(_archive(stream, name))
        notes = (
            parse_xml(relation.target_part.blob)
            for relation in document.part.rels.values()
            if relation.reltype.endswith(("/footnotes", "/endnotes"))
        )
        blocks = (block for part in (document.element.body, *notes) for block in _docx_blocks(part))
        body = "\n\n".join(filter(str.strip, blocks))
        # Word leaves the title property as the template had it, so the first line is the better guide.
        opening = next((paragraph for paragraph in document.paragraphs if paragraph.text.strip()), None)
        if opening and opening.style and opening.style.name in ("Title", "Heading 1"):
            return opening.text.strip(), body
        return "", body


def pdf_text(stream: IO[bytes], name: str) -> tuple[str, str]:
    """The title and the body."""
    with _library("pypdf", "PDF", name):
        import pypdf

        # It logs each blemish that it repairs, without naming the file.
        logging.getLogger("pypdf").setLevel(logging.CRITICAL)
        reader = pypdf.PdfReader(io.BytesIO(read_whole(stream, name)))
        if reader.is_encrypted and not reader.decrypt(""):
            raise InputError(f"{name} is locked with a password; save a copy without one.")
        body = "\n\n".join(map(_pdf_page, reader.pages))
        title = str(reader.metadata.title or "") if reader.metadata else ""
    if not body.strip():
        raise InputError(f"{name} holds no text, as with a scan; run it through OCR first.")
    return title.strip(), body.translate(_LIGATURES)


def workbook_sheets(stream: IO[bytes], name: str) -> list[tuple[str, list[Line]]]:
    """Each visible sheet's rows, after a name for it in messages. Formulas give their saved values."""
    with _library("openpyxl", "XLSX", name), warnings.catch_warnings(action="ignore"):
        import openpyxl

        sheets = []
        for sheet in openpyxl.load_workbook(
            _archive(stream, name), read_only=True, data_only=True
        ).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs record too small a size.
                rows = enumerate(sheet.iter_rows(values_only=True), 1)
                filled = [(line, list(map(_cell_text, cells))) for line, cells in rows if cells]
                sheets.append((f"{name}, sheet {sheet.title!r}", filled))
        return sheets


@contextmanager
def _library(module: str, kind: str, name: str) -> Iterator[None]:
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{name} needs a library that is not installed; run `{install_command('files')}`.")
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # These libraries raise any built-in exception on a damaged file.
        raise InputError(
            f"{name} is not a readable {kind} file ({' '.join(str(error).split())[:120]}); "
            f"open it and save it again as {kind}, without a password."
        ) from error


def _archive(stream: IO[bytes], name: str) -> IO[bytes]:
    content = io.BytesIO(read_whole(stream, name))
    if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_WHOLE_FILE_BYTES:
        raise too_large(f"{name}, once unpacked,")
    return content


def _docx_blocks(parent: Any) -> Iterator[str]:
    for element in _nearest(parent, "p", "tbl"):
        if element.tag.endswith("}p"):
            runs = list(_nearest(element, "r"))
            yield "".join(run.text for run in runs)
            # A text box follows its paragraph, or it would land in the middle of a sentence.
            yield from (block for run in runs for block in _docx_blocks(run))
        else:
            rows = (
                [" ".join(" ".join(_docx_blocks(cell)).split()) for cell in _nearest(row, "tc")]
                for row in _nearest(element, "tr")
            )
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _nearest(parent: Any, *names: str) -> Iterator[Any]:
    """The outermost of Word's elements with these names, whatever wraps them: content controls, links."""
    for child in parent.iterchildren("{*}*"):
        name = child.tag.rpartition("}")[2]
        if name in names and child.tag.startswith(_WORD_NAMESPACE):
            yield child
        elif name not in _DOCX_COPIES:
            yield from _nearest(child, *names)


def _pdf_page(page: Any) -> str:
    """Its text in reading order, with tabs between the cells of a table's rows.

    Only the layout shows the cells, but it also runs columns of prose together, so it is a guide and no more.
    """
    text: str = page.extract_text().strip()
    layout: list[str] = []
    with suppress(Exception):
        layout = list(filter(str.strip, page.extract_text(extraction_mode="layout").split("\n")))
    rows: dict[str, str] = {}
    for pair in pairwise(layout):
        first, second = ([gap.end() for gap in _CELL_GAP.finditer(line)] for line in pair)
        # Justified prose has wide gaps too, but they do not line up.
        if any(abs(one - other) <= _COLUMN_DRIFT for one in first for other in second):
            rows |= {"".join(line.split()): _CELL_GAP.sub("\t", line.strip()) for line in pair}
    return "\n".join(rows.get("".join(line.split()), line) for line in text.split("\n"))


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    from openpyxl.utils.escape import unescape

    # Excel writes a carriage return as _x000D_.
    return "" if value is None else well_formed(unescape(str(value)))
