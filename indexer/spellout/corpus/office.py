"""DOCX, XLSX and PDF, through the libraries of the `files` extra."""

import datetime
import importlib.util
import io
import logging
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from spellout.corpus.opening import MAX_WHOLE_FILE_BYTES, read_whole, too_large
from spellout.corpus.tables import Line
from spellout.errors import InputError
from spellout.extras import install_command

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}


def docx_text(stream: IO[bytes], name: str) -> tuple[str, str]:
    """The title and the body, with tracked changes accepted. Table rows become Markdown's."""
    with _library("docx", "DOCX", name):
        import docx

        document = docx.Document(_archive(stream, name))
        body = "\n\n".join(filter(str.strip, _docx_blocks(document.element.body)))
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
        body = "\n\n".join(page.extract_text().strip() for page in reader.pages)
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
    for element in parent.iterchildren("{*}p", "{*}tbl", "{*}sdt", "{*}sdtContent"):
        if element.tag.endswith("}p"):
            # A text box is stored twice, and would land in the middle of a sentence.
            runs = element.xpath(".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]")
            yield "".join(run.text for run in runs)
        elif element.tag.endswith("}tbl"):
            rows = (
                [" ".join(" ".join(_docx_blocks(cell)).split()) for cell in row.tc_lst]
                for row in element.tr_lst
            )
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        else:
            yield from _docx_blocks(element)


def _cell_text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
