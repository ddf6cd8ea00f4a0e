"""DOCX, and through the libraries of the `files` extra, XLSX and PDF."""

import datetime
import importlib.util
import io
import logging
import posixpath
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import IO, Any
from xml.etree.ElementTree import Element, fromstring

from spellout.corpus.opening import MAX_WHOLE_FILE_BYTES, read_whole, too_large
from spellout.corpus.tables import Line
from spellout.errors import InputError
from spellout.extras import install_command
from spellout.records import well_formed

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
# Text that was deleted, or is stored twice: for older programs, or at the place that it was moved from.
_DOCX_UNSEEN = ("del", "Fallback", "moveFrom")
_DOCX_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CELL_GAP = re.compile(r"(?<=\S) {5,}(?=\S)")
_COLUMN_DRIFT = 2


def docx_text(stream: IO[bytes], name: str) -> tuple[str, str]:
    """The title and the body, with tracked changes accepted and notes last. Table rows become Markdown's.

    Only the parts with text are opened, by names without their namespace, which differs in Strict files.
    """
    with _reading("DOCX", name), zipfile.ZipFile(_archive(stream, name)) as archive:
        main = _docx_links(archive, "")["officeDocument"]
        paths = {"main": main} | _docx_links(archive, main)
        kinds = [kind for kind in ("main", "footnotes", "endnotes", "styles") if kind in paths]
        parts = {kind: fromstring(archive.read(paths[kind])) for kind in kinds}
        styles = parts.pop("styles", Element(""))
        body = "\n\n".join(filter(str.strip, (b for part in parts.values() for b in _docx_blocks(part))))
        # Word leaves the title property as the template had it, so the first line is the better guide.
        opening = next((p for p in parts["main"].iterfind("{*}body/{*}p") if _docx_line(p).strip()), None)
        names = {_value(style, "styleId"): _value(style.find("{*}name")) for style in styles}
        style = opening is not None and _value(opening.find("{*}pPr/{*}pStyle"))
        if opening is not None and style and names.get(style, "").lower() in ("title", "heading 1"):
            return _docx_line(opening).strip(), body
        return "", body


def pdf_text(stream: IO[bytes], name: str) -> tuple[str, str]:
    """The title and the body."""
    with _reading("PDF", name, "pypdf"):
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
    with _reading("XLSX", name, "openpyxl"), warnings.catch_warnings(action="ignore"):
        import openpyxl

        sheets = []
        for sheet in openpyxl.load_workbook(
            _archive(stream, name), read_only=True, data_only=True
        ).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # Some programs record too small a size.
                rows = enumerate(sheet.iter_rows(), 1)
                filled = [(line, list(map(_cell_text, cells))) for line, cells in rows if cells]
                sheets.append((f"{name}, sheet {sheet.title!r}", filled))
        return sheets


@contextmanager
def _reading(kind: str, name: str, library: str = "") -> Iterator[None]:
    if library and importlib.util.find_spec(library) is None:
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


def _docx_links(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    """The path of each kind of part that this one links to, if the archive has it."""
    folder, file = posixpath.split(part)
    listing, present = posixpath.join(folder, "_rels", f"{file}.rels"), set(archive.namelist())
    links = fromstring(archive.read(listing)) if listing in present else ()
    paths = ((link, posixpath.normpath(posixpath.join(folder, link.get("Target", "")))) for link in links)
    return {
        posixpath.basename(link.get("Type", "")): p.lstrip("/")
        for link, p in paths
        if p.lstrip("/") in present
    }


def _docx_blocks(parent: Element) -> Iterator[str]:
    for element in _nearest(parent, "p", "tbl"):
        if element.tag.endswith("}p"):
            yield _docx_line(element)
            # A text box follows its paragraph, or it would land in the middle of a sentence.
            yield from (block for run in _nearest(element, "r") for block in _docx_blocks(run))
        else:
            rows = (
                [" ".join(" ".join(_docx_blocks(cell)).split()) for cell in _nearest(row, "tc")]
                for row in _nearest(element, "tr")
            )
            yield "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _docx_line(paragraph: Element) -> str:
    pieces = []
    for run in _nearest(paragraph, "r"):
        strikes = (*run.iterfind("{*}rPr/{*}strike"), *run.iterfind("{*}rPr/{*}dstrike"))
        if all(_value(strike) in ("0", "false", "off") for strike in strikes):
            for piece in run:
                name = piece.tag.rpartition("}")[2]
                pieces.append(piece.text or "" if name == "t" else _DOCX_CHARACTERS.get(name, ""))
    return "".join(pieces)


def _nearest(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost of Word's elements with these names, whatever wraps them: content controls, links."""
    for child in parent:
        namespace, _, name = child.tag.rpartition("}")
        if name in names and "/wordprocessingml/" in namespace:
            yield child
        elif name not in _DOCX_UNSEEN:
            yield from _nearest(child, *names)


def _value(element: Element | None, attribute: str = "val") -> str:
    attributes = element.attrib.items() if element is not None else ()
    return next((value for key, value in attributes if key.endswith("}" + attribute)), "")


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


def _cell_text(cell: Any) -> str:
    if (value := cell.value) is None or (cell.has_style and cell.font.strike):
        return ""
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    from openpyxl.utils.escape import unescape

    # Excel writes a carriage return as _x000D_.
    return well_formed(unescape(str(value)))
