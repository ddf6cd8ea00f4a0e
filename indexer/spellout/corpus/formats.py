"""The rows of a file, by the ending of its name. A table's columns become fields."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from spellout.corpus.json_rows import first_line, json_file, json_lines_file, json_rows, starts_json
from spellout.corpus.mail import mbox_rows, message_row
from spellout.corpus.office import docx_text, pdf_text, workbook_sheets
from spellout.corpus.opening import Row, decode, format_of, read_whole
from spellout.corpus.tables import NoHeaderError, Table, csv_table, find_table, listing
from spellout.errors import InputError
from spellout.text.readable.html import page_text

# Formats with one document a file, whose id is the file's path.
PAGE_FORMATS = (".txt", ".md", ".markdown", ".html", ".htm", ".eml", ".docx", ".pdf")
ROW_FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".mbox")
FORMATS = ROW_FORMATS + PAGE_FORMATS
# Plainly documents, unlike images or code: passing over them in silence would leave a gap that nobody sees.
UNREAD_FORMATS = (".doc", ".odt", ".rtf", ".xls", ".ods", ".ppt", ".pptx", ".odp", ".msg")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*(?:#{1,6}[ \t](.*)|(\S.*)\n=+[ \t]*$)", re.MULTILINE)
_TITLE_WINDOW = 4000


def file_rows(stream: IO[bytes], path: Path, fields: Sequence[str]) -> Iterator[Row]:
    name = str(path)
    match format_of(path):
        case ".jsonl" | ".ndjson":
            return json_lines_file(stream, name)
        case ".json":
            return json_file(stream, name)
        case ".csv" | ".tsv":
            return csv_rows(stream, name, fields)
        case ".xlsx":
            return workbook_rows(stream, name, fields)
        case ".mbox":
            return mbox_rows(stream, name)
        case ".eml":
            return iter([("line 1", message_row(read_whole(stream, name), name))])
        case ending:
            title, body = _title_and_body(stream, name, ending)
            stem = printable(path.name)[: path.name.lower().rindex(ending) - len(path.name)]
            return iter([("line 1", {"title": title or stem, "body": body})])


def stream_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """A pipe has no name to go by: it holds JSON if it starts like JSON, and else one plain text."""
    head = first_line(stream)
    if starts_json(head):
        yield from json_rows(head, stream, name)
    elif (body := decode(head + read_whole(stream, name), name)).strip():
        yield "line 1", {"body": body}


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode("utf-8", "backslashreplace").decode()


def _title_and_body(stream: IO[bytes], name: str, ending: str) -> tuple[str, str]:
    if ending in (".docx", ".pdf"):
        return (docx_text if ending == ".docx" else pdf_text)(stream, name)
    # One character for one, so offsets hold. Definitions on lines of their own need a line feed.
    text = re.sub(r"\r(?!\n)", "\n", decode(read_whole(stream, name), name))
    if ending in (".html", ".htm"):
        return page_text(text)
    return "" if ending == ".txt" else _markdown_title(text), text


def _markdown_title(text: str) -> str:
    """From the front matter or a heading that opens the page; "" if there is neither."""
    top = "\n".join(text[:_TITLE_WINDOW].splitlines())
    if front := _FRONT_MATTER.match(top):
        if named := _FRONT_MATTER_TITLE.search(front[1]):
            return named[1].strip().strip("\"'")
        top = top[front.end() :]
    heading = _OPENING_HEADING.match(top)
    return (heading[1] or heading[2] or "").strip() if heading else ""


def csv_rows(stream: IO[bytes], name: str, fields: Sequence[str]) -> Iterator[Row]:
    columns = _Columns(fields)
    return columns.rows(csv_table(stream, name, columns.score, columns.remedy), name)


def workbook_rows(stream: IO[bytes], name: str, fields: Sequence[str]) -> Iterator[Row]:
    """The rows of every sheet that has one of the fields."""
    columns = _Columns(fields)
    refusals = []
    found = False
    for sheet, lines in workbook_sheets(stream, name):
        try:
            table = find_table(iter(lines), sheet, columns.score, columns.remedy)
        except NoHeaderError as refusal:
            refusals.append(refusal)
            continue
        found = found or bool(table.header)
        yield from columns.rows(table, sheet)
    if refusals and not found:
        raise refusals[0]


class _Columns:
    """Matches a header to the text fields and the id, whatever its case."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = {field.casefold(): field for field in fields}
        self._known = {"id": "id"} | self._fields
        self.remedy = f"none is named {' or '.join(fields)}, so name the text columns with --fields"

    def score(self, cells: list[str]) -> int:
        names = {cell.strip().casefold() for cell in cells}
        return 0 if names.isdisjoint(self._fields) else len(names & self._known.keys())

    def rows(self, table: Table, name: str) -> Iterator[Row]:
        header = [self._known.get(column.casefold(), column) for column in table.header]
        if repeated := [column for column, count in Counter(header).items() if column and count > 1]:
            raise InputError(f"{name} has more than one column named {listing(repeated)}; rename the others.")
        while header and not header[-1]:
            header.pop()
        for line, cells in table.rows:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise InputError(
                    f"{name}, line {line}: the row has more cells than the header has names; "
                    "name the column, or put quotes around a cell that holds the separator."
                )
            # An empty cell is left out, since an engine refuses "" as a date or a number.
            yield (
                f"line {line}",
                {column: cell for column, cell in zip(header, cells, strict=False) if column and cell},
            )
